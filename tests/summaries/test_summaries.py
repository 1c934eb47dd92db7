import pickle
from dataclasses import replace

import pytest

from cl_lsp.analysis.model.summary import Trait
from cl_lsp.analysis.session.session import Session
from tests.summaries.support import check
from tests.support import codes, marked, request_for

SYNC = "barrier(CLK_LOCAL_MEM_FENCE);"
PROGRAM = f"""
typedef union {{ float real; ulong bits; }} Word;
__constant int TABLE[4] = {{1, 2, 3, 4}};
__constant int UNUSED[4] = {{1, 2, 3, 4}};
int plain(int x) {{ int scratch[8]; scratch[x] = TABLE[x]; return scratch[0]; }}
int lane(void) {{ return get_local_id(0); }}
void wait(void) {{ {SYNC} }}
ulong bits_of(const Word *word) {{ return word->bits; }}
ulong keeps_union(float x) {{ Word word; word.bits = 0; word.real = x; return bits_of(&word); }}
__kernel void idle(__global int *out) {{ out[lane()] = plain(1) + plain(2) + keeps_union(1); }}
__kernel void busy(__global int *out, int n) {{
  __local float4 tile[16];
  if (lane() < n) wait();
  tile[0] = 1;
  for (int i = 0; i < 4; i++) printf("%d", i);
  out[0] = tile[1].x;
}}
"""


def summaries(folder, text, name="kernel.cl"):
    (part,) = Session().analyse(request_for(folder, text, name)).parts
    return {summary.name: summary for summary in part.context.unit.functions.values()}


def described(variables):
    return [(one.name, one.layout.size, one.space) for one in variables]


def test_variables_globals_and_calls(tmp_path):
    found = summaries(tmp_path, PROGRAM)
    assert described(found["plain"].variables) == [("scratch", 32, "private")]
    assert described(found["plain"].globals) == [("TABLE", 16, "constant")]
    assert described(found["busy"].variables) == [("tile", 256, "local"), ("i", 4, "private")]
    assert [marked(PROGRAM, call.span) for call in found["idle"].calls] == ["lane", "plain", "keeps_union"]


def test_traits_spread_only_as_far_as_they_matter(tmp_path):
    found = summaries(tmp_path, PROGRAM)
    assert {name: (one.traits, one.code is not None) for name, one in found.items()} == {
        "plain": (Trait.NONE, False),
        "lane": (Trait.GIVES_IDS, True),
        "wait": (Trait.SYNCHRONISES, True),
        "bits_of": (Trait.SHARES_UNIONS, True),
        "keeps_union": (Trait.NONE, True),
        "idle": (Trait.NONE, False),
        "busy": (Trait.SYNCHRONISES | Trait.PRINTS, True),
    }


def test_summaries_are_plain_data(tmp_path):
    found = summaries(tmp_path, PROGRAM)
    assert pickle.loads(pickle.dumps(found)) == found


def test_lambdas_methods_and_instances_are_functions(tmp_path):
    source = """#include <sycl/sycl.hpp>
struct Box { int size; Box(int n) : size(n) { char in_constructor[2]; } int get() const { return size; } };
template <int N> int fill() { int in_instance[N]; return in_instance[0]; }
void host_only() { int on_host[9]; }
void run(sycl::queue q, int *out) {
  q.single_task([=] {
    auto inner = [&] { short in_lambda[3]; return in_lambda[0]; };
    int &first = out[0];
    first = inner() + fill<5>() + Box(*out).get();
  });
}"""
    (part,) = Session().analyse(request_for(tmp_path, source, "main.cpp")).parts
    unit = part.context.unit
    found = [{one.name: one.layout.size for one in f.variables} for f in unit.reachable(unit.kernels[0].function)]
    assert sorted(found, key=list) == [{}, {"in_constructor": 2}, {"in_instance": 20}, {"in_lambda": 6}, {"inner": 1}]


def test_edits_give_what_a_fresh_analysis_gives(tmp_path):
    session, request = Session(), request_for(tmp_path, PROGRAM)
    session.analyse(request)
    seen = set()
    for old, new in [
        ("scratch[0];", "scratch[0] + 1;"),
        ("return get_local_id(0);", "return get_group_id(0);"),
        ("return get_group_id(0);", "return 3;"),
        ("return 3;", "return get_global_id(0) ;"),
        ("word.bits = 0; ", ""),
        (SYNC, ""),
        ("i < 4", "i < 40"),
        ("return word->bits;", "return bits_of(word);"),
    ]:
        request = replace(request, text=request.text.replace(old, new))
        edited, fresh = session.analyse(request), Session().analyse(request)
        assert edited.findings == fresh.findings
        assert dict(edited.parts[0].context.unit.functions) == dict(fresh.parts[0].context.unit.functions)
        seen.update(codes(edited.findings))
    assert seen >= {"divergent-barrier", "printf-buffer", "union-punning", "recursion"}


@pytest.mark.parametrize(
    "filler",
    [
        "out[0] = " + " + ".join(["n"] * 3000) + ";",
        "int table[] = {" + "1, " * 20000 + "}; out[0] = table[n];",
        "".join(f"for (int i{depth} = 0; i{depth} < n; i{depth}++) " for depth in range(20)) + "out[0]++;",
        "int x = 2;" + "x *= x;" * 40 + "out[0] = x << 63 >> 70;",
        "int y = missing(n) + ; out[y] = undefined;",
    ],
    ids=["long sum", "table", "nested loops", "huge constants", "errors"],
)
def test_sees_past_awkward_code(tmp_path, filler):
    source = f"__kernel void k(__global int *out, int n) {{ {filler} if (get_local_id(0)) {SYNC} }}"
    assert "divergent-barrier" in codes(check(tmp_path, source))


def test_calls_that_are_too_many_to_follow_are_named_and_earlier_findings_stay(tmp_path):
    doubling = "".join(f"void f{level + 1}(void) {{ f{level}(); f{level}(); }}" for level in range(22))
    source = f"void f0(void) {{ {SYNC} }} {doubling} __kernel void a(void) {{ if (get_local_id(0)) {SYNC} f22(); }}"
    assert codes(check(tmp_path, source)) == ["not-checked", "divergent-barrier"]
