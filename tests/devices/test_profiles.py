from dataclasses import fields

import pytest

from cl_lsp.devices.device import Device
from cl_lsp.devices.profiles import built_in_profiles
from cl_lsp.project.config import options

PROFILES = built_in_profiles()


def test_portable_is_the_default_device():
    assert PROFILES["portable"].device == Device()


@pytest.mark.parametrize("device_id", PROFILES)
def test_each_known_value_has_a_source(device_id):
    device, sources, _ = PROFILES[device_id]
    known = {field.name for field in fields(Device) if getattr(device, field.name) not in (None, "", frozenset())}
    assert known - {"id"} <= {name for name, source in sources.items() if source}


def test_the_vendors_are_covered():
    vendors = {profile.device.vendor for profile in PROFILES.values()}
    assert vendors >= {"intel", "nvidia", "amd", "apple", "arm", "qualcomm", "pocl"}


def test_what_no_source_gives_stays_unknown():
    arc = PROFILES["intel-arc-a770"].device
    assert (arc.max_samplers, arc.max_work_group_size, arc.fp64) == (None, None, None)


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
