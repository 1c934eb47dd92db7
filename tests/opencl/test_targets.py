"""A kernel is read with its devices' macros and built-ins, in the language that its host and its devices allow."""

import random
import re
from dataclasses import replace

import pytest

from cl_lsp.analysis.clang.kinds import Kind
from cl_lsp.analysis.editing.builtins import Dialect, builtins
from cl_lsp.analysis.session.session import Session
from cl_lsp.base.span import Span
from cl_lsp.devices.detection import detect
from cl_lsp.devices.profiles import DeviceError, blank_profile, built_in_profiles
from tests.hosts.hosting import c_host, python_host
from tests.support import check, codes, marked, request_for

HALF = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
ATOMIC = "(volatile global atomic_uint *)out"


def kernel(body, before="", more=""):
    return f"{before}\nkernel void k(global uint *out{more}) {{ {body} }}\n"


USES = {
    "ctz": kernel("*out = ctz(*out);"),
    "linear id": kernel("out[get_global_linear_id()] = 1;"),
    "work-group": kernel("*out = work_group_reduce_add(1u);"),
    "sub-group": kernel("out[get_global_id(0)] = get_sub_group_id();"),
    "rotate": kernel("out[get_global_id(0)] = sub_group_rotate(1u, 1);"),
    "intel": kernel("out[get_global_id(0)] = intel_sub_group_shuffle(1u, 1);"),
    "amd": kernel("*out = amd_bfe(*out, 1u, 2u);"),
    "generic": kernel("uint *plain = out; *plain = 1;"),
    "global": kernel("*out = total;", "global uint total;"),
    "atomic": kernel(f"atomic_store({ATOMIC}, 1u);"),
    "pipe": kernel("uint value; read_pipe(in, &value); *out = value;", more=", read_only pipe uint in"),
    "half": kernel("half value = *out; *out = value * value;", HALF),
}


def named(*ids):
    return tuple(built_in_profiles()[device_id].device for device_id in ids)


def plain_host(options=""):
    return {"host.py": python_host("program.k(queue, (1,), None, data)").replace("build()", f"build({options})")}


def errors(findings):
    return [finding for finding in findings if finding.severity == "error"]


def refused(folder, devices, std, uses=USES):
    options = {"std": std} if std else {"files": plain_host()}
    return {name for name, text in uses.items() if errors(check(folder, text, "k.cl", devices=devices, **options))}


# What ocloc 22.43 for dg2, and NVIDIA's driver 580.178.04 on an H100, refused to build.
@pytest.mark.parametrize(
    ("device_id", "std", "expected"),
    [
        ("intel-arc-a770", None, {"linear id", "work-group", "rotate", "amd", "generic", "global", "atomic", "pipe"}),
        ("intel-arc-a770", "CL2.0", {"rotate", "amd"}),
        ("intel-arc-a770", "CL3.0", {"rotate", "amd", "pipe"}),
        ("nvidia-h100", None, {"sub-group"}),
        ("nvidia-h100", "CL2.0", {"sub-group"}),
        ("nvidia-h100", "CL3.0", {"sub-group"}),
    ],
)
def test_errors_are_those_of_the_vendors_compilers(tmp_path, device_id, std, expected):
    untried = ("rotate", "intel", "amd", "pipe") if "nvidia" in device_id else ()
    uses = {name: text for name, text in USES.items() if name not in untried}
    assert refused(tmp_path, named(device_id), std, uses) == expected


def test_errors_are_those_of_the_installed_driver(tmp_path):
    cl = pytest.importorskip("pyopencl")
    try:
        device = detect().profiles[0].device
    except DeviceError:
        pytest.skip("needs an OpenCL driver")
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])

    def builds(text):
        try:
            cl.Program(context, text).build(cache_dir=False)
        except cl.Error:
            return False
        return True

    assert refused(tmp_path, (device,), None) == {name for name, text in USES.items() if not builds(text)}


@pytest.mark.parametrize("std", ["CL1.2", "CL3.0"])
@pytest.mark.parametrize("device_id", ["nvidia-h200", "intel-max-1550", "arm-mali-g610"])
def test_no_macro_is_defined_that_the_device_does_not_report(tmp_path, device_id, std):
    (device,) = named(device_id)
    (part,) = Session().analyse(request_for(tmp_path, "", devices=(device,), std=std)).parts
    macros = {
        cursor.name
        for cursor in part.reader.translation_unit().cursor.children()
        if cursor.kind == Kind.MACRO_DEFINITION
    }
    candidates = sorted(
        name for name in macros if re.match(r"cl(es)?_(?!clang)|__opencl_c_(?!named)|__SPIR|__IMAGE", name)
    )
    probe = "".join(f"#ifdef {name}\nkernel void has_{name}(void) {{}}\n#endif\n" for name in candidates)
    (part,) = Session().analyse(request_for(tmp_path, probe, devices=(device,), std=std)).parts
    defined = {found.name.removeprefix("has_") for found in part.context.unit.kernels}
    images = {"__IMAGE_SUPPORT__"} if device.max_read_image_args else set()
    reported = {*device.extensions, *device.features, *images, *(macro for macro in device.macros if "SPIR" in macro)}
    if "cl_khr_integer_dot_product" in reported:  # the extension requires it
        reported.add("__opencl_c_integer_dot_product_input_4x8bit_packed")
    assert defined == reported if std == "CL3.0" else images <= defined <= reported


@pytest.mark.parametrize(
    ("device_id", "macro"),
    [("nvidia-a100", "__NV_CL_C_VERSION"), ("amd-mi250", "__gfx90a__"), ("embedded", "__EMBEDDED_PROFILE__")],
)
def test_a_compilers_own_macros(tmp_path, device_id, macro):
    text = f"#if !{macro}\n#error no\n#endif\n"
    assert check(tmp_path, text, devices=named(device_id)) == ()
    assert check(tmp_path, text, devices=named("intel-cpu")) != ()


def test_what_a_driver_builds_without_reporting_it_is_a_warning(tmp_path):
    (finding,) = check(tmp_path, USES["half"], devices=named("nvidia-h200"))
    assert finding.severity == "warning" and "cl_khr_fp16, which NVIDIA H200 lacks" in finding.message


def test_a_half_argument_names_the_device_that_lacks_it(tmp_path):
    (finding,) = check(tmp_path, kernel("", HALF, ", half gain"), devices=named("apple-m4-pro"))
    assert (finding.code, "Apple M4 Pro lacks" in finding.message) == ("argument-type", True)


def test_many_uses_of_one_missing_extension_are_one_finding(tmp_path):
    text = kernel("half a = 1; half b = 2; half4 c; *out = convert_half(3) + (half)4;", HALF)
    (finding,) = errors(check(tmp_path, text, devices=named("apple-m4-pro")))
    assert len(finding.related) >= 4


def test_a_built_in_that_a_device_lacks_gets_no_other_spelling(tmp_path):
    text = kernel("*out = sub_group_reduce_add(1u);")
    (finding,) = check(tmp_path, text, devices=named("nvidia-h200"), std="CL3.0", with_fixes=True)
    assert "NVIDIA H200 lacks" in finding.message and finding.fixes == ()


def test_long_is_optional_in_the_embedded_profile(tmp_path):
    text = kernel("ulong2 wide = (ulong2)(*out); *out = wide.x;", "#ifdef cles_khr_int64\nlong unread(void);\n#endif")
    findings = check(tmp_path, text, devices=(replace(named("embedded")[0], extensions=()),))
    assert [marked(text, finding.span) for finding in errors(findings)] == ["ulong2", "ulong2"]
    assert check(tmp_path, kernel("out[get_global_id(0)] = sizeof(size_t);"), devices=named("embedded")) == ()


@pytest.mark.parametrize(
    "extension",
    ["cl_khr_extended_async_copies", "cl_khr_async_work_group_copy_fence", "cl_khr_work_group_uniform_arithmetic"],
)
def test_the_built_ins_of_extensions_that_clang_lacks(tmp_path, extension):
    pointers = {"void *dst": "tile", "const void *src": "out"}
    calls = [
        f"{entry.name}({', '.join(pointers.get(parameter, '0') for parameter in entry.forms[0].parameters)});"
        for entry in builtins().values()
        if entry.exists_in(Dialect(300, frozenset({extension}))) and not entry.exists_in(Dialect(300, frozenset()))
    ]
    text = kernel("\n".join(calls), more=", local uint *tile")
    assert calls and check(tmp_path, text, std="CL3.0", device={"extensions": (extension,)}) == ()
    refusals = errors(check(tmp_path, text, std="CL3.0", device={"extensions": ()}))
    assert refusals and all(extension in finding.message for finding in refusals)


def test_a_listed_extension_has_its_built_ins_in_1_2_too(tmp_path):
    text = kernel("\n#ifdef cl_khr_integer_dot_product\n*out = dot_4x8packed_uu_uint(1u, 2u);\n#else\n#error\n#endif\n")
    assert check(tmp_path, text, devices=named("arm-mali-g610")) == ()


class TestVersion:
    def test_it_is_raised_only_as_far_as_the_device_goes(self, tmp_path):
        assert check(tmp_path, USES["work-group"], devices=named("amd-mi250")) == ()
        (finding,) = check(tmp_path, USES["work-group"], devices=named("apple-m4-pro"))
        assert "OpenCL C 2.0 or later, which Apple M4 Pro lacks" in finding.message

    def test_it_is_not_raised_under_a_host_that_names_none(self, tmp_path):
        text = kernel("uint *plain = out; *plain = ctz(1u);")
        found = check(tmp_path, text, "k.cl", files=plain_host())
        assert ["no -cl-std" in finding.message for finding in errors(found)] == [True, True]

    @pytest.mark.parametrize("options", ["'-cl-std=CL2.0'", "sys.argv[1]", "'-cl-std=CL2.0' if sys.argv else ''"])
    def test_it_is_where_the_host_may_name_one(self, tmp_path, options):
        assert errors(check(tmp_path, USES["ctz"], "k.cl", files=plain_host(options))) == []

    def test_one_that_a_device_lacks_fails_the_build(self, tmp_path):
        devices = named("apple-m4-pro", "nvidia-h200", "pocl-cpu")
        (finding,) = check(tmp_path, kernel(""), "k.cl", devices=devices, files=plain_host("'-cl-std=CL2.0'"))
        assert finding.severity == "error" and "Apple M4 Pro and PoCL CPU (Cortex-A55) lack" in finding.message

    def test_3_1(self, tmp_path):
        before = "#if __OPENCL_C_VERSION__ != CL_VERSION_3_1 || __OPENCL_VERSION__ < 310\n#error\n#endif"
        text = kernel("uint *plain = out + get_global_id(0); *plain = sub_group_rotate(bit_reverse(1u), 1);", before)
        device = {"opencl_version": "3.1", "extensions": (), "features": ("__opencl_c_generic_address_space",)}
        assert check(tmp_path, text, "k.cl", device=device, files=plain_host("'-cl-std=CL3.1'")) == ()

    def test_local_memory_may_be_empty_from_3_1(self, tmp_path):
        host = c_host('clSetKernelArg(clCreateKernel(program, "k", NULL), 1, 0, NULL);')
        files = {"k.cl": kernel("", more=", local int *scratch")}
        assert codes(check(tmp_path, host, "host.c", files=files)) == ["set-arg"]
        assert check(tmp_path, host, "host.c", files=files, device={"opencl_version": "3.1"}) == ()


def test_a_profile_that_does_not_say_is_noted_where_the_code_asks(tmp_path):
    devices = (blank_profile("lab").device,)
    assert check(tmp_path, kernel("*out = 1;"), devices=devices) == ()
    (note,) = check(tmp_path, kernel("", "#ifdef cl_khr_subgroups\n#endif"), devices=devices)
    assert (note.code, "cl_khr_subgroups" in note.message) == ("not-checked", True)


class TestSharing:
    DEVICES = ("intel-arc-a770", "nvidia-h200", "amd-mi250", "apple-m4-pro")

    def groups(self, folder, text, **options):
        parts = Session().analyse(request_for(folder, text, devices=named(*self.DEVICES), **options)).parts
        return [[device.vendor for device in part.program.devices] for part in parts]

    @pytest.mark.parametrize(
        ("before", "expected"),
        [
            ("// half of a double", [["intel", "nvidia", "amd", "apple"]]),
            ("#ifdef cl_khr_byte_addressable_store\n#endif", [["intel", "nvidia", "amd", "apple"]]),
            ("#ifdef cl_khr_fp64\n#endif", [["intel", "apple"], ["nvidia", "amd"]]),
            ("constant float third = 1.0 / 3;", [["intel", "apple"], ["nvidia", "amd"]]),
            ("#ifdef __AMDGCN__\n#endif", [["intel", "nvidia", "apple"], ["amd"]]),
            ("#if __OPENCL_VERSION__ > 200\n#endif", [["intel", "nvidia"], ["amd"], ["apple"]]),
            ("uint lane(void) { return get_sub_group_local_id(); }", [["intel", "amd"], ["nvidia", "apple"]]),
            ('#include "deep/real.h"', [["intel", "apple"], ["nvidia", "amd"]]),
            ('#define HEADER "deep/real.h"\n#include HEADER', [["intel"], ["nvidia"], ["amd"], ["apple"]]),
        ],
    )
    def test_devices_share_a_parse_unless_the_text_tells_them_apart(self, tmp_path, before, expected):
        files = {"deep/real.h": "#ifdef cl_khr_fp64\n#endif\n"}
        assert self.groups(tmp_path, kernel("*out = 1;", before), files=files) == expected

    def test_separate_parses_give_one_finding_with_each_devices_figure(self, tmp_path):
        real = "#ifdef cl_khr_fp64\ntypedef double real;\n#else\ntypedef float real;\n#endif\n"
        text = kernel("", real + "typedef struct { real w[600]; } F;", ", F f")
        (finding,) = check(tmp_path, text, devices=named("amd-mi250", "intel-arc-a770"), with_fixes=True)
        assert finding.severity == "error" and finding.fixes
        assert (
            "2408 bytes of arguments; Intel Arc A770 allows 2048, AMD Instinct MI250 allows 1024 and counts 4808."
            in finding.message
        )


def test_edits_between_such_uses_give_what_a_fresh_analysis_gives(tmp_path):
    bodies = ["", "*out = ctz(1u);", "uint *plain = out;", "half h = 1;", "*out = get_sub_group_id();", "ulong2 l;"]
    start = request_for(
        tmp_path, "", devices=named("nvidia-h200", "amd-mi250", "embedded"), built_without_std=Span("host.c", 0, 0)
    )
    rng, session, chosen = random.Random(1), Session(), ["", ""]
    for _ in range(16):
        chosen[rng.randrange(2)] = rng.choice(bodies)
        request = replace(start, text=kernel(chosen[0], HALF) + kernel(chosen[1]).replace(" k(", " other("))
        assert session.analyse(request).findings == Session().analyse(request).findings, request.text


def test_only_an_fpga_has_channels(tmp_path):
    source = kernel("mem_fence(CLK_CHANNEL_MEM_FENCE); *out = read_channel_intel(line);", "channel uint line;")
    (gpu,) = named("intel-arc-a770")
    (error,) = check(tmp_path, source, devices=(gpu,))
    assert (error.code, marked(source, error.span)) == ("compile", "channel")
    assert "cl_intel_channels, which Intel Arc A770 lacks" in error.message
    assert check(tmp_path, source, devices=(replace(gpu, name="Intel FPGA Emulation Device"),)) == ()
