"""Which of the shipped declarations stands in for a header, and which standard headers come with SYCL's."""

import os
import re
from functools import cache

from cl_lsp.analysis.clang.library import native_folder

INCLUDE = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "include")

_SYCL_HEADER = re.compile(r"(?:CL/|SYCL/)?sycl\.hpp|(?:CL/)?sycl/(?:sycl\.hpp|(?:ext|backend|khr|detail)/.*)")
_STAND_INS = (
    (re.compile(r"sycl/ext/intel/(?:experimental/)?esimd.*"), "extensions/esimd.hpp"),
    (re.compile(r"(?:CL/|SYCL/)?sycl\.hpp|(?:CL/|hipSYCL/|AdaptiveCpp/)?sycl/.*\.(?:hpp|def)"), "sycl.hpp"),
    (re.compile(r"dpct/.*"), "libraries/dpct.hpp"),
    (re.compile(r"syclcompat(?:\.hpp|/.*)"), "libraries/syclcompat.hpp"),
    (re.compile(r"oneapi/dpl/.*"), "libraries/dpl.hpp"),
)
# These do not make a file SYCL, and stand in only where the real header is missing.
_SUBSTITUTES = (
    (re.compile(r"(?:catch2|gtest|doctest|boost/test)/.*|catch\.hpp|doctest\.h"), "libraries/testing.hpp"),
    (re.compile(r"oneapi/mkl(?:/rng(?:/device)?)?\.hpp"), "libraries/mkl.hpp"),
)

# core/base.hpp includes these among others. Leaving them out of a prelude lets more files share it.
ALWAYS_INCLUDED = frozenset(
    {
        "algorithm",
        "array",
        "cassert",
        "cmath",
        "cstdint",
        "cstdio",
        "cstdlib",
        "cstring",
        "iostream",
        "string",
        "vector",
    }
)
# DPC++'s sycl.hpp brings these in, and programs come to rely on it. Ours waits until a program names something of one.
_IMPLIED = {
    "atomic": r"atomic\w*|memory_order\w*",
    "bitset": "bitset",
    "chrono": "chrono",
    "complex": "complex",
    "ctime": "clock(?:_t)?|time(?:_t)?",
    "filesystem": "filesystem",
    "fstream": "[io]?fstream",
    "iomanip": "set(?:w|precision|fill)|quoted",
    "iterator": r"[io]stream_iterator|\w*inserter",
    "map": "map",
    "mutex": "mutex|lock_guard|unique_lock|call_once",
    "numeric": "iota|accumulate|reduce|inner_product|partial_sum|gcd|lcm|\\w*clusive_scan|transform_reduce",
    "optional": "optional|nullopt",
    "ratio": "ratio|milli|micro|nano",
    "set": "set",
    "sstream": "[io]?stringstream",
    "unordered_map": "unordered_map",
    "variant": "variant|visit",
}
_IMPLIED_NAME = re.compile("|".join(f"(?P<{header}>{names})" for header, names in _IMPLIED.items()))


def shipped_file(header: str) -> str | None:
    return _file_among(_STAND_INS, header)


def substitute_for(missing_header: str) -> str | None:
    return _file_among(_SUBSTITUTES, missing_header)


def _file_among(choices: tuple[tuple[re.Pattern[str], str], ...], header: str) -> str | None:
    return next((os.path.join(INCLUDE, name) for pattern, name in choices if pattern.fullmatch(header)), None)


def is_sycl_header(header: str) -> bool:
    """Whether it is the SYCL implementation's beyond doubt. Projects have `sycl/` folders of their own."""
    return bool(_SYCL_HEADER.fullmatch(header))


def is_standard_header(header: str) -> bool:
    return header in _standard_headers()


def implied_headers(standard_names: set[str]) -> set[str]:
    return {match.lastgroup for name in standard_names if (match := _IMPLIED_NAME.fullmatch(name)) and match.lastgroup}


@cache
def _standard_headers() -> frozenset[str]:
    folder = os.path.join(native_folder() or os.devnull, "libcxx")
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return frozenset(name for name in names if re.fullmatch(r"[a-z][a-z_]*", name)) - {"ext", "experimental"}
