"""The compiler arguments that read a file as its host would build it."""

import os
from dataclasses import dataclass

from cl_lsp.analysis.clang.library import resource_include
from cl_lsp.analysis.frontend.device_macros import FP64_MACROS, Target, target_of
from cl_lsp.analysis.frontend.reader import Program
from cl_lsp.analysis.model.unit import opencl_c_version
from cl_lsp.base.lexer import macro_name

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
_VENDOR_EXTENSIONS = {
    "amd": ("cl_amd_media_ops", "cl_amd_media_ops2"),
    "intel": (
        "cl_intel_subgroups",
        "cl_intel_subgroups_char",
        "cl_intel_subgroups_short",
        "cl_intel_subgroups_long",
        "cl_intel_device_side_avc_motion_estimation",
    ),
}
# Only this, which is slow to read, declares Intel's built-ins; those on images need the macro before 2.0.
_FULL_HEADER = ("-cl-no-stdinc", "-D__opencl_c_images=1", "-include", "opencl-c.h")
# Only an FPGA compiler has channels. To the rest of the program, one is a variable of its type.
_CHANNELS = (
    "channel=extern __constant",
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


@dataclass(frozen=True, slots=True)
class Assumptions:
    """What the source itself has shown about how it is built."""

    std: str
    folders: tuple[str, ...] = ()  # found in the workspace
    vendors: tuple[str, ...] = ()  # whose built-ins it calls unguarded; "channels" for an FPGA's


def compiler_arguments(program: Program, assumptions: Assumptions, in_front: tuple[str, ...]) -> tuple[str, ...]:
    target = target_of(program.devices[0])
    settings = program.settings
    folders = (*settings.include, os.path.dirname(program.path), *assumptions.folders)
    return (
        *("-x", "clcpp" if "++" in assumptions.std else "cl", f"-cl-std={assumptions.std}"),
        *("-target", "spir" if target.address_bits == 32 else "spir64"),
        "-fgnu-keywords",  # NVIDIA's and AMD's compilers take `asm`
        *("-nostdinc", "-isystem", resource_include()),
        *(_FULL_HEADER if "intel" in assumptions.vendors else ()),
        *_WARNINGS,
        f"-D__OPENCL_VERSION__={max(target.version, opencl_c_version(assumptions.std))}",
        *_extension_arguments(target, assumptions),
        *(f"-D{macro}" for macro in _CHANNELS if "channels" in assumptions.vendors),
        *(f"-D{define}" for define in _last_definitions(settings.defines)),
        *(f"-I{folder}" for folder in folders if folder),
        *(argument for path in in_front for argument in ("-include", path)),
    )


def _extension_arguments(target: Target, assumptions: Assumptions) -> list[str]:
    """`double` stays a legal type everywhere, so that the fp64 rule can say what uses it."""
    vendors = {target.vendor, *assumptions.vendors}
    offered = {name: vendor in vendors for vendor, names in _VENDOR_EXTENSIONS.items() for name in names}
    offered["cl_khr_fp16"] = target.fp16
    listed = [name for name in target.extensions or () if name.isidentifier()]
    if target.extensions is not None:
        offered = {name: is_on or name in listed for name, is_on in offered.items()} | {"cl_khr_fp16": target.fp16}
    switches = ",".join(f"{'+' if is_on else '-'}{name}" for name, is_on in offered.items())
    undefined = [] if target.fp64 else FP64_MACROS
    return ["-Xclang", f"-cl-ext={switches}", *(f"-D{name}=1" for name in listed), *(f"-U{name}" for name in undefined)]


def _last_definitions(defines: tuple[str, ...]) -> list[str]:
    return list({macro_name(define) or define: define for define in defines if define}.values())
