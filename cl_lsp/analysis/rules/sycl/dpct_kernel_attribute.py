"""Code migrated from CUDA reads a kernel attribute that is only a placeholder.

## Why

SYCLomatic turns `cuFuncGetAttribute` and `cudaFuncGetAttributes` into a helper that ignores the kernel, and leaves the
note DPCT1132. `shared_size_bytes`, `local_size_bytes`, `const_size_bytes` and `num_regs` are always 0 (fixed numbers in
some releases), so whatever is tuned by them is silently wrong. CUDA's "shared" is SYCL's local memory, and CUDA's
"local" is private memory.

## Example

```cpp
#include <sycl/sycl.hpp>
#include <dpct/dpct.hpp>

int spill(dpct::kernel_function kernel) { return dpct::get_kernel_function_info(kernel).local_size_bytes; }
```

## Remedy

Put in the kernel's own value. The fix does so for the three sizes, with one action for each kernel of the file where
the handle names none. For `num_regs` it needs [the device's compiler](registers.md).

```cpp
#include <sycl/sycl.hpp>
#include <dpct/dpct.hpp>

int spill() { return 256 /* bytes of private arrays per work-item in 'smooth' */; }
```
"""

import re
from collections.abc import Iterator
from pathlib import PurePath

from cl_lsp.analysis.budgets.memory import constant_memory, local_memory, private_memory
from cl_lsp.analysis.model import Edit, Finding, Fix, Kernel, Severity, Span
from cl_lsp.analysis.model.context import Context
from cl_lsp.analysis.model.sycl import AttributeRead
from cl_lsp.analysis.rules.rule import Rule
from cl_lsp.base.lexer import COMMENT_OR_LITERAL, code_only
from cl_lsp.base.lines import line_end, line_start

CODE = "dpct-kernel-attribute"

# By the first word of the member's name.
_MEANINGS = {
    "shared": ("bytes of static local memory per work-group", local_memory),
    "local": ("bytes of private arrays per work-item", private_memory),
    "const": ("bytes of constant data", constant_memory),
}
_REGISTERS = "Only the device's compiler knows: with one installed, the editor and `check --compile` offer its count."
_TRAILING_COMMENT = re.compile(r"\s*/\*(?:(?!\*/).){0,120}\*/", re.DOTALL)
_ANY_MEMBER = re.compile(r"\w+_size_bytes|\w+_mem_size|num_regs")


def check(context: Context) -> Iterator[Finding]:
    by_place: dict[Span, list[AttributeRead]] = {}
    for fact in context.unit.facts:
        if isinstance(fact, AttributeRead):
            by_place.setdefault(fact.name, []).append(fact)
    for reads in by_place.values():
        read = reads[0]
        meaning = _MEANINGS.get(read.member.partition("_")[0])
        remedy = f"Put in the kernel's {meaning[0]}." if meaning else _REGISTERS
        message = (
            f"'{read.member}' is a placeholder: dpct's helper gives 0, or a fixed number, for any kernel. {remedy}"
        )
        yield Finding(
            CODE, Severity.WARNING, read.expression or read.name, message, fixes=_shared_fixes(reads, context)
        )


def _shared_fixes(reads: list[AttributeRead], context: Context) -> tuple[Fix, ...]:
    """A read in a template may name another kernel in each instance, and one value must serve them all."""
    named = {read.kernel_key: read for read in reads if read.kernel_key} or {"": reads[0]}
    first, *others = (tuple(_fixes(read, context)) for read in named.values())
    values = {tuple(fix.title.partition(":")[0] for fix in fixes) for fixes in (first, *others)}
    return first if len(values) == 1 else ()


def _fixes(read: AttributeRead, context: Context) -> Iterator[Fix]:
    if read.expression is None:
        return
    path, start, end = read.expression
    text = context.sources.text(path) or ""
    comment = _TRAILING_COMMENT.match(text, end)
    candidates = _candidates(read, context)
    for kernel, name in candidates:
        if found := _value(read.member, kernel, name, text, context):
            number, described = found
            value = Edit(Span(path, start, comment.end() if comment else end), f"{number} /* {described} */")
            edits = (*_without_note(read, text), value)
            # Among several kernels only a person can choose.
            yield Fix("put-attribute-value", f"Use {number}: the {described}", edits, complete=len(candidates) == 1)


def _value(member: str, kernel: Kernel, name: str, text: str, context: Context) -> tuple[int, str] | None:
    """Returns the attribute's value for a kernel, and what it is."""
    if member == "num_regs":
        counts = (known for known in context.settings.registers if kernel in context.unit.kernels[known[0] :][:1])
        return next(((count, f"registers of {name} {where.replace('*/', '')}") for _, count, where in counts), None)
    if (meaning := _MEANINGS.get(member.partition("_")[0])) is None:
        return None
    what, measure = meaning
    memory = measure(kernel, context)
    # What was CUDA's __constant__ reaches the kernel as a plain pointer.
    is_open = memory.at_least or (measure is constant_memory and "constant_memory<" in text)
    return None if memory.bytes is None else (memory.bytes, f"{what} in {name}{', at least' if is_open else ''}")


def _candidates(read: AttributeRead, context: Context) -> list[tuple[Kernel, str]]:
    """A migrated kernel is a lambda that calls what was the CUDA kernel, and goes by that function's name."""
    named, exact = [], []
    for kernel in context.unit.kernels:
        if "dpct" in PurePath(kernel.span.path).parts[-3:-1] and kernel.span.path != context.unit.path:
            continue  # the helper library's own
        root = context.unit.functions.get(kernel.function)
        calls = root.calls if root else ()
        called = [call.name for call in calls]
        instance = f" from {kernel.closure.instance}" if kernel.closure and kernel.closure.instance else ""
        if not read.kernel_name:
            named.append((kernel, f"'{called[0] if len(called) == 1 else kernel.name}'{instance}"))
        elif {read.kernel_name, read.kernel_name.removesuffix("_wrapper")} & {kernel.name, *called}:
            named.append((kernel, f"'{read.kernel_name}'{instance}"))
            exact += named[-1:] if any(call.callee == read.kernel_key for call in calls) else []
    return exact or named


def _without_note(read: AttributeRead, text: str) -> list[Edit]:
    """The note stands before the statement, and names the member. A statement may have several."""
    path, start, _ = read.expression or read.name
    code = code_only(text[:start])
    for comment in COMMENT_OR_LITERAL.finditer(text, max(map(code.rfind, ";{}")) + 1, start):
        members = _ANY_MEMBER.findall(comment.group())
        if (
            comment.group().startswith("/*")
            and "DPCT1132" in comment.group()
            and read.member in (members or [read.member])
        ):
            first, last = line_start(text, comment.start()), line_end(text, comment.end())
            if text[first : comment.start()].strip() or text[comment.end() : last].strip():
                return [Edit(Span(path, *comment.span()), "")]
            return [Edit(Span(path, first, last + (2 if text.startswith("\r\n", last) else 1)), "")]
    return []


RULE = Rule(CODE, unit=check)
