"""The addresses that a run computes, against those of a C++ compiler."""

import random
import shutil
import subprocess

import pytest

from cl_lsp.analysis.model import Span
from cl_lsp.analysis.proofs.patterns import addresses_at
from cl_lsp.analysis.proofs.verdict import prove
from cl_lsp.analysis.session.session import Session
from cl_lsp.project.settings import LaunchTable
from tests.support import request_for

LANES = 16
TYPES = ("char", "uchar", "ushort", "long", "ulong")


def expression(chance, depth, names):
    """Sums and products have narrow operands, since a run takes a value that has overflowed as unknown."""
    if not depth:
        return chance.choice([*names, str(chance.randrange(-9, 300))])
    left, right, third = (expression(chance, depth - 1, names) for _ in range(3))
    return chance.choice(
        [
            f"((char){left} {chance.choice('+-*')} (uchar){right})",
            f"({left} {chance.choice(['&', '|', '^', '<', '>=', '==', '&&', '||'])} {right})",
            f"({left} {chance.choice('/%')} (({right} & 7) + 1))",
            f"({left} >> ({right} & 15))",
            f"((uint)(char){left} - {chance.randrange(40)}u)",
            f"({left} ? {right} : {third})",
            f"({chance.choice(TYPES)}){left}",
            f"({chance.choice('~!')} {left})",
        ]
    )


def statements(chance):
    names = ["lid", "a", "b", "own[1]"]
    for _ in range(60):
        first, second = (expression(chance, 2, names) for _ in range(2))
        yield chance.choice(
            [
                f"a = {first};",
                f"b {chance.choice('+-*^')}= (uchar){first};",
                f"if ({first}) a = {second}; else if (lid & 1) b++; else own[1] = --b;",
                f"for (int i = 0; i < (lid & 3); i++) {{ if (i == ({first} & 3)) continue; if (++b & 8) break; }}",
                f"switch ({first} & 3) {{ case 0: a = lid; case 1: b ^= 5; break; default: own[1] = {second}; }}",
            ]
        )
        yield f"REACH({expression(chance, 2, names)});"


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
@pytest.mark.parametrize("seed", range(3))
def test_random_code_reaches_what_the_compilers_does(tmp_path, seed):
    body = "long a = lid; uchar b = 3; ushort own[2] = {1};\n" + "\n".join(statements(random.Random(seed)))
    (tmp_path / "truth.cpp").write_text(f"""#include <cstdio>
typedef unsigned uint; typedef unsigned short ushort; typedef unsigned char uchar; typedef unsigned long ulong;
#define REACH(index) std::printf("%d ", (ushort)(index))
int main() {{ for (int lid = 0; lid < {LANES}; lid++) {{ {body} std::puts(""); }} }}""")
    subprocess.run(["g++", "-w", "-fsigned-char", "truth.cpp", "-o", "truth"], cwd=tmp_path, check=True)
    rows = subprocess.run([tmp_path / "truth"], capture_output=True, text=True, check=True).stdout.splitlines()
    expected = [list(map(int, column)) for column in zip(*map(str.split, rows), strict=True)]

    lines = [f"out[(ushort){line[5:-1]}] = 0;" if line.startswith("REACH") else line for line in body.splitlines()]
    source = "kernel void k(global char *out) { int lid = get_local_id(0);\n" + "\n".join(lines) + "}"
    request = request_for(tmp_path, source, launches=(LaunchTable("k", (LANES,), (LANES,)),))
    (part,) = Session().analyse(request).parts
    verdict, found, start = prove(part.context.unit.kernels[0], part.context), [], 0
    for line in (line for line in lines if line.startswith("out[")):
        start = source.index("\n" + line, start) + 1
        found.append(addresses_at(verdict, Span(request.path, start, start + len(line) - len(" = 0;"))))
    assert [list(addresses.offsets.values()) for addresses in found] == expected


def test_neighbours_in_a_row_and_in_a_column(tmp_path):
    source = """kernel void k(global float *to, global const float *from, int width) {
  int x = get_global_id(0), y = get_global_id(1); to[x * width + y] = from[y * width + x]; }"""
    request = request_for(tmp_path, source, launches=(LaunchTable("k", (4, 2), (8, 8), (("width", 8),)),))
    (part,) = Session().analyse(request).parts
    verdict = prove(part.context.unit.kernels[0], part.context)
    row, column = (
        addresses_at(verdict, Span(request.path, source.index(text), source.index(text) + len(text)))
        for text in ("from[y * width + x]", "to[x * width + y]")
    )
    assert (row.width, list(row.offsets.values())) == (4, [0, 4, 8, 12, 32, 36, 40, 44])
    assert list(column.offsets.values()) == [0, 32, 64, 96, 4, 36, 68, 100]
