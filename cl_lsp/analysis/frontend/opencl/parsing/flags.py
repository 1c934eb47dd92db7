"""The compiler arguments that read a file as its host would build it."""

import os
from dataclasses import dataclass

from cl_lsp.analysis.clang.library import resource_include
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.frontend.targets.macros import is_absent, predefined
from cl_lsp.analysis.frontend.targets.needs import GENERIC, INT64
from cl_lsp.analysis.model.unit import opencl_c_version
from cl_lsp.base.cache import Cache
from cl_lsp.base.lexer import macro_name
from cl_lsp.devices.device import Device
from cl_lsp.devices.language import FEATURES_OF_2_0, FP64_MACROS, refuses

_WARNINGS = (
    "-ferror-limit=0",
    "-fno-spell-checking",  # a guessed name would feed wrong sizes into the analysis; fixes ask for guesses apart
    "-Wunused-variable",
    "-Wuninitialized",
    # Recent clang made these errors, but the compilers in drivers build such code.
    "-Wno-error=incompatible-pointer-types",
    "-Wno-error=int-conversion",
    "-Wno-error=implicit-int",
    "-Wno-error=parentheses",
    # These say nothing about a kernel, or hold only for the stand-in target.
    "-Wno-ignored-pragmas",
    "-Wno-unknown-attributes",
    "-Wno-ignored-attributes",
    "-Wno-pragma-once-outside-header",
    "-Wno-undefined-internal",
    "-Wno-undefined-inline",
    "-Wno-static-in-inline",
    "-Wno-unused-const-variable",
    "-Wno-duplicate-decl-specifier",
    "-Wno-invalid-source-encoding",
    "-Wno-builtin-macro-redefined",
    "-Wno-backslash-newline-escape",
    "-Wno-c23-extensions",
    "-Wno-parentheses-equality",
    "-Wno-implicit-const-int-float-conversion",
)
# The optional parts that clang has for its stand-in target, unless they are switched off.
_OFFERED = (
    *FEATURES_OF_2_0,
    *[
        "cl_amd_media_ops",
        "cl_amd_media_ops2",
        "cl_ext_float_atomics",
        "cl_intel_bfloat16_conversions",
        "cl_intel_device_side_avc_motion_estimation",
        "cl_intel_required_subgroup_size",
        "cl_intel_subgroup_buffer_prefetch",
        "cl_intel_subgroup_local_block_io",
        "cl_intel_subgroups",
        "cl_intel_subgroups_char",
        "cl_intel_subgroups_long",
        "cl_intel_subgroups_short",
        "cl_khr_3d_image_writes",
        "cl_khr_depth_images",
        "cl_khr_extended_bit_ops",
        "cl_khr_fp16",
        "cl_khr_gl_msaa_sharing",
        "cl_khr_int64_base_atomics",
        "cl_khr_int64_extended_atomics",
        "cl_khr_integer_dot_product",
        "cl_khr_kernel_clock",
        "cl_khr_mipmap_image",
        "cl_khr_mipmap_image_writes",
        "cl_khr_srgb_image_writes",
        "cl_khr_subgroup_ballot",
        "cl_khr_subgroup_clustered_reduce",
        "cl_khr_subgroup_extended_types",
        "cl_khr_subgroup_named_barrier",
        "cl_khr_subgroup_non_uniform_arithmetic",
        "cl_khr_subgroup_non_uniform_vote",
        "cl_khr_subgroup_rotate",
        "cl_khr_subgroup_shuffle",
        "cl_khr_subgroup_shuffle_relative",
        "cl_khr_subgroups",
        "cles_khr_int64",
        "__opencl_c_3d_image_writes",
        "__opencl_c_subgroups",
        "__opencl_c_ext_image_raw10_raw12",
        "__opencl_c_ext_image_unorm_int_2_101010",
        "__opencl_c_ext_image_unsigned_10x6_12x4_14x2",
        "__opencl_c_integer_dot_product_input_4x8bit",
        "__opencl_c_integer_dot_product_input_4x8bit_packed",
    ],
    *(f"__opencl_c_kernel_clock_scope_{scope}" for scope in ("device", "work_group", "sub_group")),
    *(
        f"__opencl_c_ext_fp{bits}_{space}_atomic_{operation}"
        for bits in (16, 32, 64)
        for space in ("global", "local")
        for operation in ("add", "min_max", "load_store")
    ),
)
# Only the macros of these go. Their types stay legal, so that the rules can say what uses them.
_TYPES = (*FP64_MACROS, INT64, "__IMAGE_SUPPORT__", "__opencl_c_images")
_STAND_IN_MACROS = ("__SPIR", "__SPIR__", "__SPIR32", "__SPIR32__", "__SPIR64", "__SPIR64__")
# clang refuses a set of features in which one lacks another that it builds on.
_BUILDS_ON = (
    ("__opencl_c_pipes", GENERIC),
    ("__opencl_c_device_enqueue", GENERIC),
    ("__opencl_c_device_enqueue", "__opencl_c_program_scope_global_variables"),
    ("__opencl_c_3d_image_writes", "cl_khr_3d_image_writes"),
    ("cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"),
)
# What else the built-ins of an extension hang on in clang.
_COMPANIONS = {
    "cl_intel_subgroups": tuple(f"cl_intel_subgroups_{size}" for size in ("char", "short", "long")),
    "cl_khr_integer_dot_product": tuple(name for name in _OFFERED if name.startswith("__opencl_c_integer_dot")),
    "cl_khr_kernel_clock": tuple(name for name in _OFFERED if name.startswith("__opencl_c_kernel_clock")),
}
_OWN_HEADERS = os.path.join(os.path.dirname(__file__), "include")
WIDE_VECTORS = "cl_qcom_extra_vector_types"
_IN_OWN_HEADER = {
    WIDE_VECTORS,
    "cl_khr_extended_async_copies",
    "cl_khr_async_work_group_copy_fence",
    "cl_khr_work_group_uniform_arithmetic",
}
CHANNELS = "cl_intel_channels"
# Only this, which is slow to read, declares Intel's built-ins; those on images need the macro before 2.0.
_FULL_HEADER = ("-cl-no-stdinc", "-D__opencl_c_images=1", "-include", "opencl-c.h")
# clang does not know OpenCL C 3.1, which is 3.0 with some extensions made core.
_AS_3_1 = ("-cl-std=CL3.0", "-U__OPENCL_C_VERSION__", "-D__OPENCL_C_VERSION__=310")
# Only an FPGA compiler has channels. To the rest of the program, one is a variable of its type.
_CHANNEL_MACROS = (
    "channel=extern __constant",
    "CLK_CHANNEL_MEM_FENCE=8",
    *(
        macro.replace("VENDOR", vendor)
        for vendor in ("intel", "altera")
        for macro in (
            "read_channel_VENDOR(c)=(c)",
            "read_channel_nb_VENDOR(c,done)=(*(done)=true,(c))",
            "write_channel_VENDOR(c,...)=((void)(c),(void)(__VA_ARGS__))",
            "write_channel_nb_VENDOR(c,...)=((void)(c),(void)(__VA_ARGS__),true)",
        )
    ),
)
_macros = Cache[tuple[tuple[str, ...], str, tuple[str, ...]], list[str]]()


@dataclass(frozen=True, slots=True)
class Assumptions:
    """What the source itself has shown about how it is built."""

    std: str
    folders: tuple[str, ...] = ()  # found in the workspace
    used: tuple[str, ...] = ()  # the extensions and features that it uses, and that were not at hand at first


def compiler_arguments(program: Program, assumptions: Assumptions, in_front: tuple[str, ...]) -> tuple[str, ...]:
    settings, std = program.settings, assumptions.std
    folders = (*settings.include, os.path.dirname(program.path), *assumptions.folders)
    return (
        *("-x", "clcpp" if "++" in std else "cl"),
        *(_AS_3_1 if std == "CL3.1" else (f"-cl-std={std}",)),
        *("-target", "spir" if program.devices[0].address_bits == 32 else "spir64"),
        "-fgnu-keywords",  # NVIDIA's and AMD's compilers take `asm`
        *("-nostdinc", "-isystem", resource_include(), "-isystem", _OWN_HEADERS),
        *_WARNINGS,
        *_kept_macro_arguments(program.devices, assumptions),
        *_declarations(program.devices, assumptions.used),
        *(f"-D{define}" for define in _last_definitions(settings.defines)),
        *(f"-I{folder}" for folder in folders if folder),
        *(argument for path in in_front for argument in ("-include", path)),
    )


def _kept_macro_arguments(devices: tuple[Device, ...], assumptions: Assumptions) -> list[str]:
    key = tuple(device.name for device in devices), assumptions.std, assumptions.used
    return _macros.get(key, devices) or _macros.put(key, _macro_arguments(devices, assumptions), devices, size=10_000)


def _macro_arguments(devices: tuple[Device, ...], assumptions: Assumptions) -> list[str]:
    std = assumptions.std
    used = [name for name in assumptions.used if name != CHANNELS]
    used += [
        companion
        for name in used
        for companion in _COMPANIONS.get(name, ())
        if not any(refuses(device, companion) for device in devices)
    ]
    off = {name for name in _OFFERED if name not in used and is_absent(name, devices, std)}
    if opencl_c_version(std) >= 300:
        off.update([name for name, base in _BUILDS_ON if base in off])
    defined = [macro for macro in predefined(devices, std) if macro_name(macro) not in off]
    undefined = (*_STAND_IN_MACROS, *(name for name in _TYPES if is_absent(name, devices, std)))
    return [
        *(("-Xclang", "-cl-ext=" + ",".join(f"-{name}" for name in sorted(off))) if off else ()),
        *(f"-U{name}" for name in undefined),
        *(f"-D{macro}" for macro in dict.fromkeys((*defined, *(f"{name}=1" for name in used)))),
    ]


def _declarations(devices: tuple[Device, ...], used: tuple[str, ...]) -> list[str]:
    """Returns the arguments that bring in what clang's own tables lack."""
    arguments: list[str] = []
    if any(name.startswith("cl_intel_") and name != CHANNELS for name in used):
        arguments += _FULL_HEADER
    if not _IN_OWN_HEADER.isdisjoint(used):
        arguments += ("-include", "cl_lsp_extensions.h")
    if any(device.int64 is False for device in devices):
        arguments += ("-include", "cl_lsp_without_int64.h")
    if CHANNELS in used:
        arguments += (f"-D{macro}" for macro in _CHANNEL_MACROS)
    return arguments


def _last_definitions(defines: tuple[str, ...]) -> list[str]:
    return list({macro_name(define) or define: define for define in defines if define}.values())
