"""The tables against clang's own declarations."""

import re
from collections import defaultdict
from functools import cache

import pytest

from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.clang.library import loading_fault, resource_include
from cl_lsp.analysis.clang.translation_unit import KEEP_GOING, MACRO_RECORD, TranslationUnit
from cl_lsp.analysis.editing.builtins import Dialect, builtin, builtins

pytestmark = pytest.mark.skipif(bool(loading_fault()), reason="libclang has no build for this platform")

VERSIONS = [120, 200, 300]
# Defined by a driver or an option, or made by the preprocessor itself.
NOT_IN_HEADERS = {"__OPENCL_VERSION__", "__FAST_RELAXED_MATH__", "__FILE__", "__LINE__", "true", "false"}
# Clang declares some of their forms under other conditions than the specifications give.
CONDITIONAL = re.compile(r"(read|write)_image(f|i|ui)$|sub_group_barrier$|intel_sub_group_block_")


def parse(version, text, *arguments):
    standard = f"-cl-std=CL{version / 100:.1f}"
    flags = ["-x", "cl", "-target", "spir64", standard, "-ferror-limit=0", "-isystem", resource_include(), *arguments]
    return TranslationUnit("table.cl", flags, {"table.cl": text}, MACRO_RECORD | KEEP_GOING)


@cache
def declared(version):
    """Clang's functions with their arities, its constants, and the dialect that its macros make."""
    unit = parse(version, "", "-cl-no-stdinc", "-include", "opencl-c.h")
    arities, macros, enumerators = defaultdict(set), set(), set()
    for cursor in unit.cursor.children():
        if cursor.kind == Kind.FUNCTION_DECL:
            arities[cursor.name].add(len(cursor.arguments()))
        elif cursor.kind == Kind.MACRO_DEFINITION:
            macros.add(cursor.name)
        elif cursor.kind == Kind.ENUM_DECL:
            enumerators.update(child.name for child in cursor.children())
    return dict(arities), macros | enumerators, Dialect(version, frozenset(macros))


def ours(kind, dialect):
    return {name: entry for name, entry in builtins().items() if entry.kind == kind and entry.exists_in(dialect)}


def declares(version, probes):
    """The names whose probe makes clang declare `found_<name>`, validly."""
    unit = parse(version, "\n".join(probes))
    valid = [cursor.name for cursor in unit.cursor.children() if cursor.kind < 100 and not cursor.is_invalid]
    return {name.removeprefix("found_") for name in valid if name.startswith("found_")}


@pytest.mark.parametrize("version", VERSIONS)
def test_functions_have_clangs_arities(version):
    arities, _, dialect = declared(version)
    functions = ours("function", dialect)
    assert len(functions.keys() & arities.keys()) > 800
    for name in functions.keys() & arities.keys():
        counts = {len(form.parameters) - form.parameters.count("...") for form in functions[name].forms_in(dialect)}
        assert counts == arities[name] or (version < 200 and CONDITIONAL.match(name) and counts & arities[name]), name


@pytest.mark.parametrize("version", VERSIONS)
def test_functions_outside_clangs_header_are_its_macros_or_intrinsics(version):
    arities, macros, dialect = declared(version)
    rest = ours("function", dialect).keys() - arities.keys() - macros
    probes = [f"#if __has_builtin({name})\ntypedef int found_{name};\n#endif" for name in rest]
    assert declares(version, probes) == rest


@pytest.mark.parametrize("version", VERSIONS)
def test_no_function_of_clangs_is_missing_but_for_intels(version):
    arities, _, dialect = declared(version)
    # The header also has conversions to half with _sat, which the language does not.
    expected = {name for name in arities if not re.match(r"intel_|convert_half\d*_sat", name)}
    assert expected - ours("function", dialect).keys() == set()


@pytest.mark.parametrize("version", VERSIONS)
def test_constants_and_types_are_clangs(version):
    _, constants, dialect = declared(version)
    assert ours("constant", dialect).keys() - constants - NOT_IN_HEADERS == set()
    types = set(ours("type", dialect))
    assert declares(version, [f"typedef {name} found_{name};" for name in [*types, "float5"]]) == types


@pytest.mark.parametrize("version", VERSIONS)
def test_keywords_cannot_name_a_variable(version):
    keywords = ours("keyword", declared(version)[2])
    probes = [f"#if !__is_identifier({name})\ntypedef int found_{name};\n#endif" for name in [*keywords, "plain"]]
    assert declares(version, probes) == set(keywords)


def test_attributes_are_clangs():
    names = set(builtins("attribute"))
    probes = [f"#if __has_attribute({name})\ntypedef int found_{name};\n#endif" for name in names]
    assert names - declares(200, probes) == {"endian"}  # in the specification, but clang ignores it


def test_every_function_is_described_and_names_its_parameters():
    for entry in builtins().values():
        if entry.kind == "function":
            assert entry.description.endswith("."), entry.name
            for parameter in (parameter for form in entry.forms for parameter in form.parameters):
                assert re.fullmatch(r"\.\.\.|[\w ]+ \*?\w+", parameter), entry.name


def test_families_and_optional_parameters_are_spelled_out():
    assert builtin("convert_uchar4_sat_rte").description == (
        "Converts a value to uchar4, clamping to its range, rounding to the nearest even."
    )
    assert [len(form.parameters) for form in builtin("work_group_broadcast").forms] == [2, 3, 4]
    assert not builtin("ctz").exists_in(Dialect(120))
