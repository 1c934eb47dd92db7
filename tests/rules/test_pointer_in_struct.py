import pytest

from cl_lsp.analysis.model import Severity
from tests.support import check, codes, marked

CLIP = "typedef struct { global float *samples; int count; } Clip;\n"
NODE = "typedef struct Node { global struct Node *next; int value; } Node;\n"


@pytest.mark.parametrize(
    ("parameter", "std", "severity"),
    [
        ("Clip clip", "CL1.2", Severity.ERROR),
        ("Clip clip", "CL2.0", Severity.WARNING),
        ("global Clip *clip", "CL1.2", Severity.WARNING),
        ("constant Clip *clip", "CL3.0", Severity.WARNING),
    ],
)
def test_one_finding_that_links_the_field(tmp_path, parameter, std, severity):
    text = f"{CLIP}kernel void k({parameter}) {{}}"
    (finding,) = check(tmp_path, text, std=std)
    assert (finding.code, finding.severity, marked(text, finding.span)) == ("pointer-in-struct", severity, "clip")
    assert marked(text, finding.related[0].span) == "samples"


def test_names_a_nested_pointer_by_its_path(tmp_path):
    text = CLIP + "typedef struct { Clip track[2]; global int *rows[3]; } Song; kernel void k(global Song *s) {}"
    assert "'track[].samples', 'rows'" in check(tmp_path, text)[0].message


@pytest.mark.parametrize("parameter", ["Clip clip", "global Clip *clip"])
def test_quiet_with_shared_virtual_memory(tmp_path, parameter):
    assert check(tmp_path, f"{CLIP}kernel void k({parameter}) {{}}", std="CL2.0", device={"svm": True}) == ()


@pytest.mark.parametrize(
    "text",
    [
        CLIP + "kernel void k(global float *p) { Clip clip = {p, 1}; *clip.samples = 0; }",
        CLIP + "kernel void k(local Clip *scratch) {}",
        CLIP + "float first(Clip clip) { return *clip.samples; }",
        NODE + "void link(global Node *n) { n[0].next = &n[1]; }\nkernel void k(global Node *n) { link(n); }",
    ],
)
def test_quiet_where_the_pointer_never_comes_from_the_host(tmp_path, text):
    assert check(tmp_path, text) == ()


@pytest.mark.parametrize("body", ["n->next = n->next->next;", "n->next = 0;", "n->next->value = n->next == 0;"])
def test_moving_the_hosts_pointers_around_is_no_excuse(tmp_path, body):
    assert codes(check(tmp_path, f"{NODE}kernel void k(global Node *n) {{ {body} }}")) == ["pointer-in-struct"]


@pytest.mark.parametrize(
    ("field", "statement", "expected"),
    [
        ("*rows", "s->rows[0] = 1;", ["pointer-in-struct"]),
        ("*rows[4]", "s->rows[0][1] = 1;", ["pointer-in-struct"]),
        ("*rows[4]", "s->rows[0] = cells;", []),
    ],
)
def test_writing_through_a_pointer_does_not_set_it(tmp_path, field, statement, expected):
    text = f"typedef struct {{ global float {field}; }} S;"
    text += f"kernel void k(global S *s, global float *cells) {{ {statement} }}"
    assert codes(check(tmp_path, text)) == expected


@pytest.mark.parametrize(("memory", "expected"), [("clSVMAlloc(c, 0, 64, 0)", []), ("given", ["pointer-in-struct"])])
def test_quiet_where_the_host_shares_virtual_memory(tmp_path, memory, expected):
    host = f"""void f(cl_context c, cl_program p, void *given) {{
      void *nodes = {memory}; clSetKernelArg(clCreateKernel(p, "walk", NULL), 0, sizeof nodes, &nodes); }}"""
    assert codes(check(tmp_path, NODE + "kernel void walk(global Node *n) {}", files={"host.c": host})) == expected


@pytest.mark.parametrize(("use", "expected"), [("bodies->index", []), ("*bodies->original", ["pointer-in-struct"])])
def test_a_pointer_that_shares_a_union_matters_only_if_it_is_used(tmp_path, use, expected):
    source = f"""typedef struct {{ float mass; union {{ global int *original; int index; }}; }} Body;
kernel void k(global Body *bodies) {{ bodies->mass = {use}; }}"""
    assert [finding.code for finding in check(tmp_path, source)] == expected


def test_unknown_shared_memory_is_not_called_absent(tmp_path):
    text = "struct N { global struct N *next; };\nkernel void k(global struct N *n, global int *o) { *o = !n->next; }"
    assert [finding.code for finding in check(tmp_path, text, device={"svm": None})] == ["not-checked"]
