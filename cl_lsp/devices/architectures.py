"""What one compute unit of each GPU architecture holds. docs/registers.md gives the sources."""

import re
from typing import NamedTuple

_KIB = 1024


class Architecture(NamedTuple):
    wave: str  # the vendor's word for the work-items that run as one
    unit: str  # and for a compute unit
    simds: int  # in a unit; each has its own registers
    waves_per_simd: int
    registers: int  # of a SIMD, as its compiler counts them for one wave
    register_step: int
    most_registers: int  # for one wave
    local_bytes: int
    local_step: int
    most_groups: int
    local_reserved: int = 0  # for each group
    local_sizes: tuple[int, ...] = ()  # where a group gets the next of these, not the next step
    most_single_wave_groups: int = 0  # where these need no barrier, and so are not held to `most_groups`
    scalar_limits: tuple[tuple[int, int], ...] = ()  # above so many scalar registers, at most so many waves

    @property
    def waves(self) -> int:
        return self.simds * self.waves_per_simd


def _nvidia(warps: int, groups: int, local_kib: int, reserved: int = _KIB) -> Architecture:
    step = 128 if reserved else 256
    return Architecture("warp", "multiprocessor", 4, warps // 4, 512, 8, 255, local_kib * _KIB, step, groups, reserved)


def _gcn(waves: int, registers: int, step: int) -> Architecture:
    unit = Architecture("wave", "compute unit", 4, waves, registers, step, registers, 64 * _KIB, 512, 16)
    return unit._replace(most_single_wave_groups=unit.waves, scalar_limits=((80, 9), (88, 8), (100, 7)))


def _rdna(waves: int, registers: int, step: int) -> Architecture:
    unit = Architecture("wave", "work-group processor", 4, waves, registers, step, 256, 128 * _KIB, 512, 32)
    return unit._replace(most_single_wave_groups=unit.waves)


def _intel(engines: int, threads: int, local_kib: int, sizes: tuple[int, ...]) -> Architecture:
    unit = Architecture(
        "thread", "Xe-core", engines, threads, 128 * threads, 128, 256, local_kib * _KIB, 1, engines * threads
    )
    return unit._replace(local_sizes=tuple(size * _KIB for size in sizes))


_POWERS = (1, 2, 4, 8, 16, 32, 64)
_FINER = (1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128)
_BY_NAME = {
    r"sm_7[02]": _nvidia(64, 32, 96, reserved=0),
    r"sm_75": _nvidia(32, 16, 64, reserved=0),
    r"sm_80": _nvidia(64, 32, 164),
    r"sm_86": _nvidia(48, 16, 100),
    r"sm_87": _nvidia(48, 16, 164),
    r"sm_89": _nvidia(48, 24, 100),
    r"sm_90|sm_100": _nvidia(64, 32, 228),
    r"gfx8\d\d|gfx90[0-9c]": _gcn(10, 256, 4),
    r"gfx90a|gfx94\d": _gcn(8, 512, 8),
    r"gfx101\d": _rdna(20, 1024, 8),
    r"gfx103\d|gfx110[23]|gfx115[02]": _rdna(16, 1024, 16),
    r"gfx110[01]|gfx1151|gfx120\d": _rdna(16, 1536, 24),
    r"skl|kbl|cfl|icllp|(?:9|11)\.\d+\.\d+": _intel(8, 7, 64, _POWERS),
    r"tgllp|rkl|adl-[spn]|dg1|12\.(?:\d|10)\.\d+": _intel(16, 7, 64, _POWERS),
    r"dg2|mtl|12\.(?:5[5-7]|7[01])\.\d+": _intel(16, 8, 128, _POWERS),
    r"pvc|bmg|lnl|(?:12\.6[01]|20\.\d+)\.\d+": _intel(8, 8, 128, _FINER),
}


def architecture_of(name: str) -> Architecture | None:
    return next((found for pattern, found in _BY_NAME.items() if re.fullmatch(pattern, name)), None)
