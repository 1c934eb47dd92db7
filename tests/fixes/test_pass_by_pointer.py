import pytest

from tests.fixes.harness import apply_fix, assert_declined, offered

TABLE = "typedef struct { float4 row[100]; int count; } Table;\n"


def kernel(body, prelude=""):
    return f"{TABLE}{prelude}\nkernel void k(global float *out, const Table t) {{ {body} }}\n"


@pytest.mark.parametrize(("memory", "qualifier"), [("device", "__global const"), ("constant", "__constant")])
def test_opencl_follows_the_pointer(tmp_path, memory, qualifier):
    prelude = "kernel void k(global float *, Table);\nint f(Table t) { return t.count; }"
    text = kernel("*out = t . row[t.count].x + f(t) + sizeof t;", prelude)
    applied = apply_fix(tmp_path, text, "pass-by-pointer", title=memory)
    assert f"{qualifier} Table *t) {{ *out = t -> row[t->count].x + f((*t)) + sizeof (*t); }}" in applied.text
    assert "(1632 → 16 B, fits)" in applied.fix.title and applied.findings == ()


@pytest.mark.parametrize("device", [{"max_constant_buffer_size": 1000}, {"max_constant_args": 0}])
def test_constant_memory_only_where_there_is_room(tmp_path, device):
    titles = [
        fix.title for fix in offered(tmp_path, kernel("*out = t.count;"), device=device) if fix.id == "pass-by-pointer"
    ]
    assert len(titles) == 1 and "device memory" in titles[0]


@pytest.mark.parametrize(
    ("prelude", "body"),
    [
        ("", "t.count = 1; *out = t.count;"),
        ("", "t.row[0].xy += 1; *out = t.count;"),
        ("", "*out = t.count++;"),
        ("#define CLEAR(v) v.x = 0", "CLEAR(t.row[0]);"),
        ("int f(const Table *t) { return t->count; }", "*out = f(&t);"),
        ("", "const float4 *row = t.row; *out = row->x;"),
        ("", "const float4 *row = &t.row[1]; *out = row->x;"),
        ("#define COUNT t.count", "*out = COUNT;"),
    ],
)
def test_a_kernel_that_needs_the_value_itself_copies_it(tmp_path, prelude, body):
    text = kernel(f"\n  {body}", prelude).replace("const Table t", "Table t").replace("{ \n", "{\n")
    applied = apply_fix(tmp_path, text, "pass-by-pointer")
    assert f"__global const Table *t_in) {{\n  Table t = *t_in;\n  {body}" in applied.text
    assert "with a private copy" in applied.fix.title and applied.findings == ()


def test_declines_for_a_kernel_that_another_calls(tmp_path):
    caller = "kernel void k(global float *, Table);\nkernel void j(global float *o) { Table t = {0}; k(o, t); }"
    assert_declined(tmp_path, kernel("", caller), "pass-by-pointer")


def test_the_fewest_arguments_that_make_it_fit_move_together(tmp_path):
    source = (
        f"{TABLE}typedef struct {{ float v[9]; }} Few;\n"
        "kernel void k(global int *out, Table a, Few few, Table b) { *out = a.count + b.count + few.v[0]; }"
    )
    applied = apply_fix(tmp_path, source, "pass-by-pointer")
    assert applied.fix.title.startswith("Pass `a`, `b` in device memory") and applied.findings == ()
