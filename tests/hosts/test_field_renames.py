"""A field that both sides share is renamed from either side. `@` marks each place that must change."""

import re

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.editing.asking import rename, text_of
from tests.hosts.test_refactoring import HOSTS, needs_pocl, project
from tests.hosts.test_running import KERNEL, PRINTED, printed

pytestmark = pytest.mark.asyncio(loop_scope="session")

STRUCTURE = """import ctypes as c
class Mix(c.Structure):
    _fields_ = [("sign", c.c_byte), ("@", c.c_double), ("unused", c.c_int), ("table", c.c_float * 4),
                ("offset", c.c_int64)]
class Options:
    def __init__(self, gain):
        self.gain = gain
def doubled(mix):
    mix.@ *= 2
    return mix
how = doubled(Mix(sign=-1, @=Options(gain=1.25).gain, table=(1, 2, 3, 4), offset=7))
"""
DTYPE = """import json
MIX = np.dtype({"names": ["sign", "@", "unused", "table", "offset"],
                "formats": ["i1", "f8", "i4", ("f4", 4), "i8"]}, align=True)
OTHER = np.dtype([("gain", "f4"), ("bias", "f4")])
settings, other = json.loads('{"gain": 2.5}'), np.zeros(1, OTHER)
how = np.array((-1, 0, 0, (1, 2, 3, 4), 7), MIX)
how["@"] = settings["gain"] + other["gain"][0]
"""


def python_host(record):
    return re.sub(r"(?m)^how = .*\n", record, re.sub(r"(?m)^MIX = .*\n", "", HOSTS["host.py"]))


async def open_host(editor, name, text, kernel=KERNEL, **others):
    for path, content in {"cl-lsp.toml": "", "mix.cl": kernel, **others}.items():
        editor.write(path, content)
    return await editor.open(name, text)


async def can_rename(buffer, place):
    params = types.PrepareRenameParams(buffer.identifier, buffer.at(place))
    return bool(await buffer.editor.client.text_document_prepare_rename_async(params))


async def test_a_field_is_renamed_from_each_host(vscode):
    (await project(vscode)).close()
    vscode.write("mix.cl", KERNEL)
    for name, place, new in (
        ("host.c", ".g|ain =", "a1"),
        ("host.cpp", "double a|1", "b2"),
        ("host.py", '"b|2"', "c3"),
    ):
        await rename(host := await vscode.open(name), place, new)
        vscode.write(name, host.text)
    assert {name: text_of(vscode, name) for name in ("mix.cl", *HOSTS)} == {
        name: text.replace("gain", "c3") for name, text in {"mix.cl": KERNEL, **HOSTS}.items()
    }


@needs_pocl
@pytest.mark.parametrize(
    ("record", "place"), [(STRUCTURE, "mix.g|ain"), (DTYPE, 'how["g|ain')], ids=["ctypes", "dtype"]
)
async def test_python_keeps_the_same_name_in_other_things(vscode, tmp_path, record, place):
    marked = python_host(record)
    host = await open_host(vscode, "host.py", marked.replace("@", "gain"))
    assert not await can_rename(host, "self.g|ain" if record == STRUCTURE else 'settings["g|ain')
    await rename(host, place, "level")
    assert (host.text, text_of(vscode, "mix.cl")) == (marked.replace("@", "level"), KERNEL.replace("gain", "level"))
    assert printed(tmp_path / ".run", "host.py", {"host.py": host.text, "mix.cl": text_of(vscode, "mix.cl")}) == PRINTED


async def test_a_dtype_in_another_module_is_renamed_with_its_uses(vscode):
    declared = "import numpy as np\n" + re.search(r"MIX = .*\n", HOSTS["host.py"])[0]
    marked = python_host('from records import MIX as KIND\nhow = np.zeros((), KIND)\nhow["@"] = 1\n')
    host = await open_host(vscode, "host.py", marked.replace("@", "gain"), **{"records.py": declared})
    await rename(host, 'how["g|ain', "level")
    assert (host.text, text_of(vscode, "records.py")) == (
        marked.replace("@", "level"),
        declared.replace("gain", "level"),
    )


@pytest.mark.parametrize(
    ("doubt", "name"),
    [
        ('for key in ("sign", "gain"):\n    how[key] = 1\n', "level"),
        ('def tune(given):\n    given["gain"] = 1\n', "level"),
        ('kept = {}\nkept["a"] = how\nkept["a"]["gain"] = 1\n', "level"),
        ("", "lambda"),
    ],
)
async def test_python_is_left_whole_where_a_use_is_in_doubt(vscode, doubt, name):
    host = await open_host(vscode, "host.py", HOSTS["host.py"] + doubt)
    with pytest.raises(JsonRpcException, match=r"'gain' cannot be changed here"):
        await rename(host, '("g|ain", "f8")', name)


async def test_a_copy_of_the_struct_follows_though_its_way_to_the_kernel_is_not_seen(vscode):
    header = "struct Ray { float from, @, to; };\nstruct Wave { float gain, phase; };\n"
    marked = """#include <CL/cl.h>
#include "rays.h"
cl_kernel make(cl_program program) { return clCreateKernel(program, "trace", 0); }
float sum(struct Ray *ray, struct Wave wave) { return ray->@ + wave.gain; }
"""
    kernel = "typedef struct { float from, @, to; } ray_t;\nkernel void trace(global ray_t *rays) { rays->@ = 1; }\n"
    texts = [marked, kernel, header]
    before = [text.replace("@", "gain") for text in texts]
    host = await open_host(vscode, "main.c", *before[:2], **{"rays.h": before[2]})
    assert not await can_rename(host, "wave.g|ain")
    await rename(host, "ray->g|ain", "level")
    assert [text_of(vscode, name) for name in ("main.c", "mix.cl", "rays.h")] == [
        t.replace("@", "level") for t in texts
    ]


async def test_a_field_in_a_shared_header_is_renamed_from_the_host(vscode):
    kernel = '#include "shared.h"\nkernel void k(global float *v, Knobs n) { *v = n.gain; }\n'
    text = '#include "shared.h"\nfloat f(Knobs *k) { return k->gain; }\n'
    host = await open_host(vscode, "main.c", text, kernel, **{"shared.h": "typedef struct { float gain; } Knobs;\n"})
    await rename(host, "k->g|ain", "level")
    assert ["level" in text_of(vscode, name) for name in ("main.c", "mix.cl", "shared.h")] == [True] * 3


async def test_a_header_is_not_taken_for_one_that_another_programs_kernel_includes(vscode):
    kernel = "typedef struct { float gain; } Knobs;\nkernel void k(global float *v, Knobs n) { *v = n.gain; }\n"
    text = '#include "main.h"\nfloat f(cl_program p, Knobs *k) { clCreateKernel(p, "k", 0); return k->gain; }\n'
    files = {"a/k.cl": kernel, "a/main.h": "typedef struct { float gain; } Knobs;\n"}
    host = await open_host(vscode, "a/main.c", text, '#include "main.h"\n', **files)
    await rename(host, "k->g|ain", "level")
    assert ["gain" in text_of(vscode, name) for name in ("a/main.c", *files)] == [False] * 3


async def test_a_struct_of_the_same_name_follows_though_one_field_is_spelt_differently(vscode):
    kernel = "typedef struct { int a, b, gain; float4 all; } Knobs;\nkernel void k(global int *raw) {}\n"
    text = 'typedef struct { int a, b, gain; float each[4]; } Knobs;\nvoid f() { clCreateKernel(0, "k", 0); }\n'
    await rename(await project(vscode, {"main.c": text}, kernel), "g|ain", "level")
    assert text_of(vscode, "main.c") == text.replace("gain", "level")


async def test_a_field_of_a_kernel_in_a_string_is_renamed_from_the_host(vscode):
    text = HOSTS["host.py"].replace("file.read()", f'"""{KERNEL}"""')
    host = await open_host(vscode, "host.py", text, kernel="")
    await rename(host, '("g|ain", "f8")', "level")
    assert host.text == text.replace("gain", "level")
