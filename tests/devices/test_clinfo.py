import json
import random
import re
import shutil
import subprocess
import tomllib
from dataclasses import replace

import pytest

from cl_lsp.base.encoding import decode, valid_unicode
from cl_lsp.devices import detection, query_drivers, store
from cl_lsp.devices.clinfo import read_clinfo
from cl_lsp.devices.device import Device
from cl_lsp.devices.profiles import DeviceError
from cl_lsp.project.resolver import Resolver
from tests.projects import isolated, mutated, resolve, write  # noqa: F401

PLAIN = """\
Number of platforms                               2
  Platform Name                                   Intel(R) OpenCL Graphics
  Platform Extensions                             cl_khr_fp64

  Platform Name                                   Intel(R) OpenCL Graphics
Number of devices                                 1
  Device Name                                     Intel(R) Arc(TM) B1 Graphics
  Device Vendor                                   Intel(R) Corporation
  Device Vendor ID                                0x8086
  Device Version                                  OpenCL 3.0 NEO
  Device Type                                     GPU
  Max work group size                             512
  Double-precision Floating-point support         (n/a)
  Address bits                                    32, Little-Endian
  Shared Virtual Memory (SVM) capabilities        (core)
    Coarse-grained buffer sharing                 Yes
  Local memory size                               65536 (64KiB)
  Local memory size per CU (AMD)                  1 (1B)
  Max number of constant args                     <printDeviceInfo:9: get CL_DEVICE_MAX_CONSTANT_ARGS : error -30>
  Max size of kernel argument                     2048 (2KiB)
  Device Extensions                               cl_khr_icd cl_khr_fp16
  Device Extensions with Version                  cl_khr_icd                     0x400000 (1.0.0)
                                                  cl_khr_fp16                    0x400000 (1.0.0)
  Device OpenCL C all versions                    OpenCL C                       0x402000 (1.2.0)
                                                  OpenCL C                       0xc00000 (3.0.0)
  Device OpenCL C features                        __opencl_c_int64               0xc00000 (3.0.0)
                                                  __opencl_c_subgroups           0xc00000 (3.0.0)
  Device IP (Intel)                               0x30dc008 (12.220.8)
  Max work item sizes                             512x512x64
  Sub-group sizes (Intel)                         16, 32
  Image support                                   No
    Non-uniform work-groups                       Yes

  Platform Name                                   Portable Computing Language
Number of devices                                 1
  Device Name                                     cpu-AMD Ryzen
  Device Vendor                                   AuthenticAMD
  Max size of kernel argument                     1024

NULL platform behavior
    Platform Name                                 Intel(R) OpenCL Graphics
    Device Name                                   Intel(R) Arc(TM) B1 Graphics
"""
GPU = {
    "CL_DEVICE_NAME": "Intel(R) Arc(TM) B1 Graphics",
    "CL_DEVICE_VERSION": "OpenCL 3.0 NEO ",
    "CL_DEVICE_TYPE": {"raw": 4, "type": ["CL_DEVICE_TYPE_GPU"]},
    "CL_DEVICE_MAX_WORK_GROUP_SIZE": 512,
    "CL_DEVICE_ADDRESS_BITS": 32,
    "CL_DEVICE_DOUBLE_FP_CONFIG": {"raw": 0, "config": []},
    "CL_DEVICE_SVM_CAPABILITIES": {"raw": 1, "capabilities": ["CL_DEVICE_SVM_COARSE_GRAIN_BUFFER"]},
    "CL_DEVICE_LOCAL_MEM_SIZE": 65536,
    "CL_DEVICE_MAX_PARAMETER_SIZE": 2048,
    "CL_DEVICE_EXTENSIONS": "cl_khr_icd cl_khr_fp16",
    "CL_DEVICE_OPENCL_C_ALL_VERSIONS": {"first": {"raw": 0x402000}, "second": {"raw": 0xC00000}},
    "CL_DEVICE_OPENCL_C_FEATURES": {"__opencl_c_int64": {"raw": 0xC00000}, "__opencl_c_subgroups": {"raw": 0xC00000}},
    "CL_DEVICE_IP_VERSION_INTEL": {"raw": 0x30DC008, "version": "12.220.8"},
    "CL_DEVICE_MAX_WORK_ITEM_SIZES": [512, 512, 64],
    "CL_DEVICE_SUB_GROUP_SIZES_INTEL": [16, 32],
    "CL_DEVICE_IMAGE_SUPPORT": False,
    "CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT": True,
}
CPU = {"CL_DEVICE_NAME": "cpu-AMD Ryzen", "CL_DEVICE_VENDOR": "AuthenticAMD", "CL_DEVICE_MAX_PARAMETER_SIZE": 1024}
PLATFORMS = [{"CL_PLATFORM_NAME": "Intel(R) OpenCL Graphics"}, {"CL_PLATFORM_NAME": "Portable Computing Language"}]
JSON = json.dumps({"platforms": PLATFORMS, "devices": [{"online": [GPU]}, {"online": [CPU]}]})
JSON = re.sub("first|second", "OpenCL C", JSON)  # clinfo repeats that key
RAW = """\
#PLATFORMS                                        2
[INTEL/*]   CL_PLATFORM_NAME                      Intel(R) OpenCL Graphics
[INTEL/0]   CL_DEVICE_NAME                        Intel(R) Arc(TM) B1 Graphics
[INTEL/0]   CL_DEVICE_VERSION                     OpenCL 3.0 NEO
[INTEL/0]   CL_DEVICE_TYPE                        CL_DEVICE_TYPE_GPU
[INTEL/0]   CL_DEVICE_MAX_WORK_GROUP_SIZE         512
[INTEL/0]   CL_DEVICE_DOUBLE_FP_CONFIG
[INTEL/0]   CL_DEVICE_ADDRESS_BITS                32
[INTEL/0]   CL_DEVICE_SVM_CAPABILITIES            CL_DEVICE_SVM_COARSE_GRAIN_BUFFER
[INTEL/0]   CL_DEVICE_LOCAL_MEM_SIZE              65536
[INTEL/0]   CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD  1
[INTEL/0]   CL_DEVICE_MAX_PARAMETER_SIZE          2048
[INTEL/0]   CL_DEVICE_EXTENSIONS                  cl_khr_icd cl_khr_fp16
[INTEL/0]   CL_DEVICE_EXTENSIONS_WITH_VERSION     cl_khr_icd:0x400000 cl_khr_fp16:0x400000
[INTEL/0]   CL_DEVICE_OPENCL_C_ALL_VERSIONS       OpenCL C:0x402000 OpenCL C:0xc00000
[INTEL/0]   CL_DEVICE_OPENCL_C_FEATURES           __opencl_c_int64:0xc00000 __opencl_c_subgroups:0xc00000
[INTEL/0]   CL_DEVICE_IP_VERSION_INTEL            0x30dc008
[INTEL/0]   CL_DEVICE_MAX_WORK_ITEM_SIZES         512 512 64
[INTEL/0]   CL_DEVICE_SUB_GROUP_SIZES_INTEL       16 32
[INTEL/0]   CL_DEVICE_IMAGE_SUPPORT               CL_FALSE
[INTEL/0]   CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT  CL_TRUE
[POCL/*]    CL_PLATFORM_NAME                      Portable Computing Language
[POCL/0]    CL_DEVICE_NAME                        cpu-AMD Ryzen
[POCL/0]    CL_DEVICE_VENDOR                      AuthenticAMD
[POCL/0]    CL_DEVICE_MAX_PARAMETER_SIZE          1024
"""
AMD_DEVICE = """\
  Device Type:\t\t\t\t\t CL_DEVICE_TYPE_GPU
  Board name:\t\t\t\t\t AMD Radeon X1
  Max size of kernel argument:\t\t\t 1024
  Constant buffer size:\t\t\t\t {}
    Max work items[0]:\t\t\t\t 1024
    Max work items[1]:\t\t\t\t 512
    Max work items[2]:\t\t\t\t 256
  Name:\t\t\t\t\t\t gfx1030
  Extensions:\t\t\t\t\t cl_khr_fp64
"""
ARC = Device(
    id="intel-arc-b1-graphics",
    name="Intel Arc B1 Graphics",
    vendor="intel",
    opencl_version="3.0",
    address_bits=32,
    counting="sum",
    max_parameter_size=2048,
    local_mem_size=65536,
    max_work_group_size=512,
    fp64=False,
    fp16=True,
    svm=True,
    extensions=("cl_khr_icd", "cl_khr_fp16"),
    architecture="12.55.8",
    max_work_item_sizes=(512, 512, 64),
    sub_group_sizes=(16, 32),
    non_uniform_work_groups=True,
    opencl_c_versions=("1.2", "3.0"),
    features=("__opencl_c_int64", "__opencl_c_subgroups"),
    unreported=("CL2.0", "ctz"),
    macros=("__SPIR__", "__SPIR", "__SPIR64__", "__SPIR64"),
    assume_optional=False,
    enforced=frozenset({"max_parameter_size", "local_mem_size", "max_work_group_size", "max_work_item_sizes"}),
    **dict.fromkeys(("max_constant_buffer_size", "max_constant_args", "printf_buffer_size")),
    **dict.fromkeys(("max_samplers", "max_read_image_args", "max_write_image_args", "max_read_write_image_args"), 0),
)
# As commit 8db3e17 saved PLAIN's GPU, with max_parameter_size changed by hand.
EARLIER = """\
[device.intel-arc-b1-graphics]
name = "Intel Arc B1 Graphics"
source = "clinfo; counting and enforced go by the vendor"
vendor = "intel"
opencl_version = "3.0"
address_bits = 32
counting = "sum"
max_parameter_size = 1000
local_mem_size = 65536
max_constant_buffer_size = "unknown"
max_constant_args = "unknown"
max_work_group_size = 512
printf_buffer_size = "unknown"
max_samplers = "unknown"
max_read_image_args = "unknown"
max_write_image_args = "unknown"
max_read_write_image_args = "unknown"
fp64 = false
fp16 = true
svm = true
extensions = [
    "cl_khr_icd",
    "cl_khr_fp16",
]
enforced = ["local_mem_size", "max_parameter_size", "max_work_group_size"]
"""


def devices(text):
    return [profile.device for profile in read_clinfo(text, "clinfo")]


@pytest.mark.parametrize("text", [PLAIN, RAW, JSON], ids=["plain", "raw", "json"])
def test_each_format_gives_each_device(text):
    gpu, cpu = devices(text)
    assert gpu == ARC
    assert (cpu.id, cpu.vendor, cpu.max_parameter_size, cpu.fp64) == ("pocl-cpu-amd-ryzen", "pocl", 1024, None)


@pytest.mark.parametrize(
    "pasted",
    [
        PLAIN.replace("\n", "\r\n"),
        re.sub(r" +", " ", PLAIN),
        re.sub(r"  +", "\t", PLAIN),
        PLAIN.replace(" ", "\xa0"),
        JSON.replace(" ", "\xa0"),
        re.sub(r"(?m)^", "> ", PLAIN),
        PLAIN.replace("cl_khr_icd cl_khr_fp16", "cl_khr_icd\ncl_khr_fp16"),
        f"$ clinfo\n```\n{PLAIN}```",
        f"a driver's warning\n{JSON}\n$ ",
    ],
)
def test_output_as_people_paste_it(pasted):
    assert devices(pasted) == devices(PLAIN)


def test_amd_s_own_clinfo_with_twins_and_namesakes():
    text = "  Platform Name:\t AMD Accelerated Parallel Processing\n" + "".join(map(AMD_DEVICE.format, (100, 100, 200)))
    found = [(device.id, device.max_constant_buffer_size, device.fp64) for device in devices(text)]
    assert found == [("amd-radeon-x1", 100, True), ("amd-radeon-x1-2", 200, True)]
    assert (devices(text)[0].architecture, devices(text)[0].max_work_item_sizes) == ("gfx1030", (1024, 512, 256))


@pytest.mark.parametrize(
    ("version", "expected"), [("1.2", (False, False, ())), ("2.0", (True, True, ())), ("3.0", (None, None, None))]
)
def test_what_a_version_settles_and_what_it_leaves_unknown(version, expected):
    (device,) = devices(f"Device Version OpenCL {version}\nLocal memory size 1\nDevice Extensions cl_khr_icd\n")
    assert (device.svm, device.non_uniform_work_groups, device.sub_group_sizes) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no device's limits"),
        ("Number of platforms   0", "no device's limits"),
        (JSON[:-40], "not valid JSON"),
        (PLAIN.replace("65536 (64KiB)", "64 KiB"), "line 17: CL_DEVICE_LOCAL_MEM_SIZE should be a plain number"),
        (PLAIN.replace("2048 (2KiB)", "2,048"), "line 20"),
    ],
)
def test_what_is_not_a_dump_is_refused_with_the_cause(text, words):
    with pytest.raises(DeviceError, match=words):
        devices(text)


def test_mutated_dumps_are_refused_or_give_valid_configuration(tmp_path):
    generator, read = random.Random(3), 0
    splinters = [b"\n", b'"', b"{", b"[]", b"-1", b"9" * 40, b"\\ud800", b"\x1b", b"null", "²".encode()]
    for _ in range(300):
        data = mutated(generator, generator.choice((PLAIN, RAW, JSON)).encode(), splinters)
        try:
            profiles = read_clinfo(valid_unicode(decode(data)), "clinfo")
        except DeviceError:
            continue
        read += 1
        ids = [profile.device.id for profile in profiles]
        resolution = resolve(tmp_path, {"cl-lsp.toml": store.as_toml(profiles)}, editor={"devices": ids})
        assert resolution.problems == (), data
        assert list(resolution.settings.devices) == [profile.device for profile in profiles], data
    assert read > 100


class TestStore:
    def test_a_running_resolver_knows_a_saved_device_at_once(self, tmp_path):
        resolver, path = Resolver(editor={"devices": [ARC.id]}), str(tmp_path / "k.cl")
        assert resolver.resolve(path).problems
        store.save(read_clinfo(PLAIN, "clinfo"))
        assert resolver.resolve(path).settings.devices == (ARC,)

    def test_saving_replaces_namesakes_and_keeps_the_rest(self, tmp_path, monkeypatch):
        monkeypatch.setenv("CL_LSP_DEVICES", str(tmp_path / "saved.toml"))
        own = b"# mine\r\n[device.own]\r\nsvm = true\r\n"
        write(tmp_path, {"saved.toml": own})
        store.save(read_clinfo(PLAIN, "clinfo"))
        store.save(read_clinfo(PLAIN.replace("2048 (2KiB)", "4096"), "clinfo"))
        assert (tmp_path / "saved.toml").read_bytes().startswith(own)
        assert replace(ARC, max_parameter_size=4096) in Resolver().available_devices(str(tmp_path / "k.cl"))

    def test_what_was_written_by_hand_stays(self, tmp_path, monkeypatch):
        saved = tmp_path / "saved.toml"
        monkeypatch.setenv("CL_LSP_DEVICES", str(saved))
        store.save(read_clinfo(PLAIN, "clinfo"))
        text = saved.read_text().replace("local_mem_size = 65536", "# measured\nlocal_mem_size = 60000")
        text = text.replace("= 2048", "= 2048  # see the log\nprivate_mem_limit = 4321")
        saved.write_text(text.replace("svm = true\n", ""))
        newer = PLAIN.replace("2048 (2KiB)", "4096").replace("65536 (64KiB)", "131072")
        assert store.save(read_clinfo(newer, "clinfo")).kept[ARC.id] == ["local_mem_size", "svm"]
        expected = replace(ARC, max_parameter_size=4096, local_mem_size=60000, private_mem_limit=4321, svm=None)
        assert expected in Resolver().available_devices(str(tmp_path / "k.cl"))
        assert "# measured" in saved.read_text() and "4096  # see the log" in saved.read_text()

    def test_a_file_of_an_earlier_release_opens_whole_and_only_gains(self, tmp_path, monkeypatch):
        monkeypatch.setenv("CL_LSP_DEVICES", str(tmp_path / "saved.toml"))
        write(tmp_path, {"saved.toml": EARLIER})
        resolution = resolve(tmp_path, {}, editor={"devices": [ARC.id]})
        (device,) = resolution.settings.devices
        assert resolution.problems == ()
        for key, value in tomllib.loads(EARLIER)["device"][ARC.id].items():
            if key == "enforced":
                assert device.enforced >= set(value)
            elif key != "source":
                assert getattr(device, key) == (
                    None if value == "unknown" else tuple(value) if key == "extensions" else value
                )
        assert store.save(read_clinfo(PLAIN, "clinfo")).kept[ARC.id] == ["max_parameter_size"]
        assert replace(ARC, max_parameter_size=1000) in Resolver().available_devices(str(tmp_path / "k.cl"))

    def test_a_table_of_another_device_is_not_mixed_into(self, tmp_path, monkeypatch):
        monkeypatch.setenv("CL_LSP_DEVICES", str(tmp_path / "saved.toml"))
        other = EARLIER.replace("Intel Arc B1 Graphics", "The old card")
        write(tmp_path, {"saved.toml": other})
        with pytest.raises(DeviceError, match="is The old card there"):
            store.save(read_clinfo(PLAIN, "clinfo"))
        assert (tmp_path / "saved.toml").read_text() == other

    @pytest.mark.parametrize("broken", ["[device", "device = 3", "device = []"])
    def test_a_broken_file_is_left_as_it_is(self, tmp_path, monkeypatch, broken):
        monkeypatch.setenv("CL_LSP_DEVICES", str(tmp_path / "saved.toml"))
        write(tmp_path, {"saved.toml": broken})
        with pytest.raises(DeviceError, match="left as it is"):
            store.save(read_clinfo(PLAIN, "clinfo"))
        assert (tmp_path / "saved.toml").read_text() == broken


class TestDetection:
    @pytest.fixture
    def driver(self, tmp_path, monkeypatch):
        """Stands a script in for the one that asks the drivers."""
        monkeypatch.setattr(query_drivers, "__file__", str(tmp_path / "driver.py"))
        return lambda code: write(tmp_path, {"driver.py": f"import os, time\n{code}"})

    @pytest.mark.parametrize("flags", [[], ["--raw"], ["--json"]])
    def test_it_agrees_with_the_real_clinfo(self, flags):
        output = shutil.which("clinfo") and subprocess.run(["clinfo", *flags], capture_output=True, text=True).stdout
        if not output or not re.search("Device Name|CL_DEVICE_NAME", output):
            pytest.skip("needs clinfo and an OpenCL driver")
        assert [profile.device for profile in detection.detect().profiles] == devices(output)

    def test_a_driver_that_hangs_is_given_up(self, driver):
        driver("time.sleep(60)")
        with pytest.raises(DeviceError, match=r"did not answer within 0\.3 s"):
            detection.detect(deadline=0.3)

    def test_devices_found_before_a_crash_are_kept(self, driver):
        driver('print(\'{"CL_DEVICE_NAME": "One"}\\n{"CL_DEV\', end="", flush=True); os._exit(70)')
        profiles, warning = detection.detect()
        assert ([profile.device.name for profile in profiles], warning) == (
            ["One"],
            "a driver crashed (exit status 70)",
        )
