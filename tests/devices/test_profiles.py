from dataclasses import fields

import pytest

from cl_lsp.devices.device import Device
from cl_lsp.devices.profiles import built_in_profiles
from cl_lsp.project.config import options
from tests.projects import isolated, resolve  # noqa: F401

PROFILES = built_in_profiles()


def test_portable_is_the_default_device():
    assert PROFILES["portable"].device == Device()


@pytest.mark.parametrize("device_id", PROFILES)
def test_each_known_value_has_a_source(device_id):
    device, sources, _ = PROFILES[device_id]
    known = {field.name for field in fields(Device) if getattr(device, field.name) not in (None, "", (), frozenset())}
    assert known - {"id", "assume_optional"} <= {name for name, source in sources.items() if source}


def test_the_vendors_are_covered():
    vendors = {profile.device.vendor for profile in PROFILES.values()}
    assert vendors >= {"intel", "nvidia", "amd", "apple", "arm", "qualcomm", "pocl"}


REAL = [profile.device for profile in PROFILES.values() if profile.device.vendor]


def test_there_are_two_dozen_real_devices():
    assert len(REAL) >= 24


@pytest.mark.parametrize("device", REAL, ids=lambda device: device.id)
def test_a_real_device_is_complete_and_agrees_with_itself(device):
    unknown = {field.name for field in fields(Device) if getattr(device, field.name) is None}
    has_no_printf = device.opencl_version < "1.2"
    assert unknown <= {"max_required_work_group_size", *(["printf_buffer_size"] if has_no_printf else [])}
    assert device.architecture or device.id in ("intel-cpu", "apple-m4-pro", "qualcomm-adreno-650")
    assert (device.fp64, device.fp16) == ("cl_khr_fp64" in device.extensions, "cl_khr_fp16" in device.extensions)
    assert len(set(device.extensions)) == len(device.extensions)
    assert device.max_work_group_size >= 256 and min(device.max_work_item_sizes) >= 64


def test_a_larger_work_group_raises_the_dimensions_that_were_as_large(tmp_path):
    config = 'devices = ["big"]\n[device.big]\nbase = "nvidia-h200"\nmax_work_group_size = 2048\n'
    (device,) = resolve(tmp_path, {"cl-lsp.toml": config}).settings.devices
    assert device.max_work_item_sizes == (2048, 2048, 64)


@pytest.mark.parametrize(
    ("device_id", "limit", "counting", "enforced"),
    [
        ("embedded", 256, "aligned", False),
        ("intel-arc-a770", 2048, "sum", True),
        ("nvidia-h200", 32764, "aligned", True),
        ("amd-radeon-vii", 1024, "aligned", False),
        ("pocl-cpu", 1024, "aligned", False),
    ],
)
def test_how_drivers_treat_the_parameter_size(device_id, limit, counting, enforced):
    device = PROFILES[device_id].device
    assert (device.max_parameter_size, device.counting) == (limit, counting)
    assert ("max_parameter_size" in device.enforced) == enforced


def test_every_field_of_a_device_can_be_configured():
    assert {field.name for field in fields(Device)} - {"id"} == set(options.DEVICE) - {"base", "source"}
