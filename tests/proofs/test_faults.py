"""Races, overruns and unset reads in OpenCL C, under known and guessed launches."""

from dataclasses import replace

import pytest

from cl_lsp.analysis.model import Severity
from cl_lsp.analysis.proofs import runner
from cl_lsp.project.settings import LaunchTable
from tests.proofs.kernels import LAUNCH, OVERRUNS, RACES, RACES_BETWEEN_GROUPS, SOUND, UNSET_READS, kernel
from tests.summaries.support import check
from tests.support import codes, marked

REDUCTION = "tile[lid] = gid; LOCAL for (int s = {};s;s /= 2) if (lid < s) tile[lid] += tile[lid + s];"


def known(folder, body, launch=LAUNCH, **options):
    return check(folder, kernel(body), launches=(launch,), **options)


def guessed(folder, body, **options):
    return check(folder, kernel(body), **options)


@pytest.mark.parametrize("body", RACES + RACES_BETWEEN_GROUPS)
def test_a_race_under_a_known_launch_is_an_error_unless_it_needs_certain_data(tmp_path, body):
    found = known(tmp_path, body)
    assert set(codes(found)) == {"data-race"}
    assert found[0].severity is (Severity.WARNING if "for some data" in found[0].message else Severity.ERROR)


@pytest.mark.parametrize("body", RACES)
def test_a_race_under_a_guess_is_a_warning_that_names_it(tmp_path, body):
    (finding,) = guessed(tmp_path, body)
    assert (finding.code, finding.severity) == ("data-race", Severity.WARNING)
    assert f"assuming a group of {256 if '(local char *)' in body else 64}" in finding.message  # what fills `tile`


@pytest.mark.parametrize("body", OVERRUNS)
def test_an_overrun_is_an_error(tmp_path, body):
    assert [(finding.code, finding.severity) for finding in known(tmp_path, body)] == [("out-of-bounds", "error")]


@pytest.mark.parametrize("body", RACES_BETWEEN_GROUPS + OVERRUNS)
def test_without_a_launch_only_what_holds_under_every_launch_is_reported(tmp_path, body):
    expected = ["out-of-bounds"] if "own[4]" in body else ["not-checked"] if "lid % 5" in body else []
    assert codes(guessed(tmp_path, body)) == expected


@pytest.mark.parametrize("body", UNSET_READS)
def test_an_unset_read(tmp_path, body):
    found = known(tmp_path, body) + guessed(tmp_path, body)
    assert [(finding.code, finding.severity) for finding in found] == [
        ("uninitialized-read", "error"),
        ("uninitialized-read", "warning"),
    ]


@pytest.mark.parametrize("body", SOUND)
def test_sound_code_is_quiet_with_and_without_a_launch(tmp_path, body):
    assert known(tmp_path, body) + guessed(tmp_path, body) == []


@pytest.mark.parametrize(
    "body",
    [
        "out[in[gid]] = gid;",
        "if (in[gid] == n) out[0] = gid;",
        "int rank = 0; for (int i = 0;i < size;i++) if (in[i] < in[lid]) rank++; tile[rank] = lid;",
        "if (in[gid]) out[gid] = in[gid - 1];",
        "int own[4]; for (int i = 0;in[i];i++) own[i] = 0;",
        "tile[lid] = 0; given[lid] = 0; if (lid < 32) tile[lid + (in[gid] & 1) * 0] = 1;",
        "int old; do old = out[0]; while (atomic_cmpxchg(out, old, old + gid) != old);",
        "while (atomic_xchg(out, 1)) {} out[1] += gid; atomic_xchg(out, 0);",
        "if (lid == 0) { out[1 + group] = gid; if (atomic_inc(out) == 3) out[9] = out[1] + out[2]; }",
        "tile[lid] = out[gid]; LOCAL out[gid ^ 32] = tile[lid];",
        "tile[lid] = gid; meet(); out[gid] = tile[63 - lid];",
    ],
    ids=[
        "scatter",
        "search",
        "ranking",
        "flag at the edge",
        "terminated list",
        "own element",
        "compare-and-swap loop",
        "lock",
        "last group",
        "in place",
        "function without a body",
    ],
)
def test_code_that_is_right_for_the_data_that_it_is_meant_for_is_quiet(tmp_path, body):
    source = "void meet(void);\n" + kernel(body)
    found = check(tmp_path, source, launches=(LAUNCH,)) + check(tmp_path, source)
    assert [finding.message for finding in found if finding.code != "compile"] == []


@pytest.mark.parametrize(
    "source",
    [
        "kernel void k(global int *x) { for (int i = get_local_id(0); i < 1024; i += 16) x[i] += 1; }",
        "kernel void k(global int *x) { x[get_group_id(0)] += 1; }",
        "kernel void k(global int *x, int a, int b) { x[get_global_id(0) * a + get_global_id(1) * b] += 1; }",
        "kernel void k(global int *x, int from, int to) { x[to + get_global_id(0)] = x[from + get_global_id(0) + 1]; }",
        """kernel void k(global int *x) { local int t[96]; int l = get_local_id(0);
           t[l] = l; barrier(CLK_LOCAL_MEM_FENCE); x[l] = t[95 - l]; }""",
        """kernel void k(global int *x, local int *t) { int l = get_local_id(0);
           t[l] = x[get_local_id(1)]; barrier(CLK_LOCAL_MEM_FENCE); x[64 + get_global_id(1) * 4096 + l] = t[l]; }""",
        """kernel void k(global float *x, local float *t) { int l = get_local_id(1); t[l] = 0;
           barrier(CLK_LOCAL_MEM_FENCE); t[l] += 1; x[get_local_id(0) * 4096 + l] = t[l]; }""",
    ],
    ids=["fixed stride", "one item a group", "strides", "offsets", "odd size", "flat group", "one column"],
)
def test_a_guess_that_the_kernel_was_not_written_for_shows_nothing(tmp_path, source):
    assert check(tmp_path, source) == []


def test_a_witness_names_two_work_items_the_element_and_the_launch_and_links_both_places(tmp_path):
    source = kernel("if (lid == 5) put(tile, 7, n); if (lid == 40) out[gid] = tile[7];")
    (finding,) = check(tmp_path, source, launches=(LAUNCH,))
    assert finding.message.startswith(
        "work-item 5 writes 'tile[7]' and work-item 40 reads it, and no barrier stands between them, "
        "with a group of 64, a global size of 256 and n = 200."
    )
    assert [marked(source, place.span) for place in (finding, *finding.related[:2])] == ["tile[7]", "to[at]", "put"]


def test_one_missing_barrier_is_one_finding(tmp_path):
    body = "tile[lid] = gid; out[gid] = tile[lid ^ 32] + tile[lid ^ 33] + tile[lid ^ 34];"
    (finding,) = known(tmp_path, body)
    assert sum(note.message == "this races too" for note in finding.related) == 2


@pytest.mark.parametrize(
    ("device", "severity"),
    [({}, "warning"), ({"sub_group_sizes": (8, 16, 32)}, "warning"), ({"sub_group_sizes": (32,)}, "information")],
)
def test_lock_step_code(tmp_path, device, severity):
    found = known(tmp_path, REDUCTION.format(16), device=device)
    assert [(finding.code, finding.severity) for finding in found] == [("lock-step", severity)]


def test_a_race_beyond_neighbours_is_no_lock_step(tmp_path):
    assert codes(known(tmp_path, REDUCTION.format(32).replace("LOCAL", ""))) == ["data-race"]


@pytest.mark.parametrize(("partner", "expected"), [("lid ^ 8", []), ("lid ^ 32", ["data-race"])])
def test_a_sub_group_barrier_orders_only_its_sub_group(tmp_path, partner, expected):
    body = f"tile[lid] = gid; sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[gid] = tile[{partner}];"
    assert codes(known(tmp_path, body, std="CL2.0", device={"sub_group_sizes": (16,)})) == expected


@pytest.mark.parametrize(
    ("body", "item"),
    [
        ("out[gid] = 0;", "work-item 1000000999"),
        ("if (gid < n) out[gid + 1] = 0;", "work-item 1000000998"),
    ],
)
@pytest.mark.parametrize("items", [1_000_001_024, 2_000_000_000])
def test_the_end_of_a_large_launch_is_found_without_running_it_all(tmp_path, body, item, items):
    count = 1_000_000_999
    (finding,) = known(tmp_path, body, LaunchTable("k", (64,), (items,), (("n", count), ("out", 4 * count))))
    assert finding.code == "out-of-bounds"
    assert item in finding.message or (items == 2_000_000_000 and "if" not in body)


def test_the_last_iteration_of_a_long_loop_is_run(tmp_path):
    launch = LaunchTable("k", (1,), (1,), (("n", 10**8), ("out", 4 * 10**8)))
    assert known(tmp_path, "for (int i = 0;i < n;i++) out[i] = 0;", launch) == []
    (finding,) = known(tmp_path, "for (int i = 0;i <= n;i++) out[i] = 0;", launch)
    assert "'out[100000000]'" in finding.message


@pytest.mark.parametrize(("room", "expected"), [(64, []), (16, [("out-of-bounds", "warning")])])
def test_a_list_that_work_items_append_to(tmp_path, room, expected):
    body = "if (lid == 0) tile[0] = 0; LOCAL if (in[gid] > 0) given[atomic_inc(tile)] = gid;"
    found = known(tmp_path, body, LaunchTable("k", (64,), (64,), (("given", 4 * room),)))
    assert [(finding.code, finding.severity) for finding in found] == expected


@pytest.mark.parametrize(
    ("body", "overflows"),
    [
        ("out[gid * n] = 0;", True),
        ("uint row = gid, width = 4 * n; out[row * width] = 0;", True),
        ("int at = get_global_id(0) * n; out[at + 1] = 0;", True),
        ("out[(long)gid * n] = 0;", False),
        ("int seed = gid * n; if (seed < 0) seed = -seed; out[gid] = seed;", False),
        ("int at = gid * n; if (gid < 1024) out[at] = 0;", False),
    ],
)
def test_index_overflow(tmp_path, body, overflows):
    launch = LaunchTable("k", (64,), (1 << 16,), (("n", 1 << 16),))
    assert codes(known(tmp_path, body, launch)) == ["index-overflow"] * overflows
    assert guessed(tmp_path, body) == []


def test_the_required_size_is_a_known_launch(tmp_path):
    source = kernel("tile[lid] = 0;").replace(
        "kernel void", "kernel __attribute__((reqd_work_group_size(128, 1, 1))) void"
    )
    (finding,) = check(tmp_path, source)
    assert "work-item 64 writes 'tile[64]', but 'tile' has 64 elements, with a group of 128" in finding.message


def test_a_scalar_that_the_launch_leaves_open_grounds_no_overrun(tmp_path):
    launch = replace(LAUNCH, arguments=(("out", 400),))
    assert known(tmp_path, "if (gid < n) out[gid] = 0;", launch) == []


def test_half_typed_code_draws_only_the_compilers_errors(tmp_path):
    found = known(tmp_path, "tile[lid] = gid; barrier(CLK_LOCAL_MEM_F); out[gid] = tile[63 - lid];")
    assert len(found) == 1 and found[0].code in ("compile", "missing-define")


def test_running_out_of_steps_is_said(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "RUN_STEPS", 200)
    (finding,) = known(tmp_path, "for (int i = 0;i < 99;i++) { tile[lid] = i; LOCAL }")
    assert (finding.code, "too many steps" in finding.message) == ("not-checked", True)


def test_a_guess_gets_past_a_margin(tmp_path):
    source = """kernel void k(global int *out, local int *tile, int width, int margin) {
  int x = get_global_id(0), lid = get_local_id(0);
  tile[lid] = x;
  if (x < margin || x >= width - margin) return;
  out[x] = tile[lid ^ 32];
}"""
    assert codes(check(tmp_path, source)) == ["data-race"]


def test_a_long_helper_that_gets_a_buffer_is_run(tmp_path):
    helper = f"void mix(global int *p, int x) {{ {'x = x * 3 + 1; ' * 600} p[0] = x; }}\n"
    source = helper + "kernel void k(global int *out) { mix(out, get_global_id(0)); }"
    assert codes(check(tmp_path, source, launches=(LaunchTable("k", (8,), (8,)),))) == ["data-race"]


def test_a_kernel_that_no_guess_suits_is_not_passed(tmp_path):
    source = """kernel void k(global int *out) {
      local int tile[8];
      int lid = get_local_id(0);
      tile[lid + get_local_size(0) * 8] = lid;
      out[get_global_id(0)] = tile[lid];
    }"""
    assert [(found.code, found.subject) for found in check(tmp_path, source)] == [("not-checked", "no launch suits")]
