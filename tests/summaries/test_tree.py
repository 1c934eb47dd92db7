from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.translation_unit import TranslationUnit
from cl_lsp.analysis.clang.tree import tree


def test_what_follows_a_capture_keeps_its_parents(tmp_path):
    path = str(tmp_path / "a.cpp")
    source = "void f(int *p, int n) { auto g = [=] { int inner = p[n]; }; int later; }"
    unit = TranslationUnit(path, ("-x", "c++"), {path: source}, 0)
    variables = {node.cursor.name: node for node in tree(unit.cursor).walk() if node.kind == Kind.VAR_DECL}
    assert variables["inner"].parent.parent.parent.kind == Kind.LAMBDA_EXPR
    assert variables["later"].parent.parent is variables["g"].parent.parent
