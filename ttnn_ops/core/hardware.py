"""What model code asks of the hardware, and the settings that only hardware reads.

Every device answers as one Wormhole chip, so that code takes the branches written for it.
"""

import enum
from dataclasses import dataclass

from ttnn_ops.core.cores import CoreCoord, CoreGrid
from ttnn_ops.core.dtypes import Option


class Arch(Option):
    GRAYSKULL = enum.auto()
    WORMHOLE_B0 = enum.auto()
    BLACKHOLE = enum.auto()
    QUASAR = enum.auto()


class ClusterType(Option):
    N150 = enum.auto()
    N300 = enum.auto()
    N300_2x2 = enum.auto()
    T3K = enum.auto()
    TG = enum.auto()
    GALAXY = enum.auto()
    P100 = enum.auto()
    P150 = enum.auto()
    P150_X2 = enum.auto()
    P150_X4 = enum.auto()
    P150_X8 = enum.auto()
    P300 = enum.auto()
    P300_X2 = enum.auto()
    BLACKHOLE_GALAXY = enum.auto()


ARCH = Arch.WORMHOLE_B0
CORE_GRID = CoreGrid(x=8, y=8)
DRAM_GRID = CoreCoord(12, 1)


def get_arch_name() -> str:
    return ARCH.name.lower()


def get_cluster_type() -> ClusterType:
    return ClusterType.N150


def get_device_core_grid(device: object) -> CoreGrid:
    return CORE_GRID


def is_wormhole_b0(device: object = None) -> bool:
    return ARCH is Arch.WORMHOLE_B0


def is_blackhole(device: object = None) -> bool:
    return ARCH is Arch.BLACKHOLE


def is_grayskull(device: object = None) -> bool:
    return ARCH is Arch.GRAYSKULL


class MathFidelity(Option):
    LoFi = enum.auto()
    HiFi2 = enum.auto()
    HiFi3 = enum.auto()
    HiFi4 = enum.auto()
    Invalid = enum.auto()


class ThrottleLevel(Option):
    NO_THROTTLE = enum.auto()
    LEVEL_1 = enum.auto()
    LEVEL_2 = enum.auto()
    LEVEL_3 = enum.auto()
    LEVEL_4 = enum.auto()
    LEVEL_5 = enum.auto()


class TileReshapeMapMode(Option):
    CACHE = enum.auto()
    RECREATE = enum.auto()


class Topology(Option):
    Ring = enum.auto()
    Linear = enum.auto()
    Mesh = enum.auto()
    Torus = enum.auto()


class DispatchCoreType(Option):
    WORKER = enum.auto()
    ETH = enum.auto()


class DispatchCoreAxis(Option):
    ROW = enum.auto()
    COL = enum.auto()


@dataclass
class DispatchCoreConfig:
    type: DispatchCoreType | None = None
    axis: DispatchCoreAxis | None = None
    fabric_tensix_config: object = None


@dataclass(kw_only=True, slots=True)
class WormholeComputeKernelConfig:
    """A hardware hint. Kernels always accumulate in float32, at full fidelity."""

    math_fidelity: MathFidelity = MathFidelity.Invalid
    math_approx_mode: bool = True
    fp32_dest_acc_en: bool = False
    packer_l1_acc: bool = False
    dst_full_sync_en: bool = False
    throttle_level: ThrottleLevel = ThrottleLevel.NO_THROTTLE


DeviceComputeKernelConfig = WormholeComputeKernelConfig
BlackholeComputeKernelConfig = WormholeComputeKernelConfig
GrayskullComputeKernelConfig = WormholeComputeKernelConfig


def init_device_compute_kernel_config(
    arch: Arch,
    device_kernel_config: WormholeComputeKernelConfig | None = None,
    *,
    math_fidelity: MathFidelity = MathFidelity.LoFi,
    math_approx_mode: bool = True,
    fp32_dest_acc_en: bool = False,
    packer_l1_acc: bool = False,
    dst_full_sync_en: bool = False,
    throttle_level: ThrottleLevel = ThrottleLevel.NO_THROTTLE,
) -> WormholeComputeKernelConfig:
    """Return `device_kernel_config`, or else a config made from the keywords."""
    return device_kernel_config or WormholeComputeKernelConfig(
        math_fidelity=math_fidelity,
        math_approx_mode=math_approx_mode,
        fp32_dest_acc_en=fp32_dest_acc_en,
        packer_l1_acc=packer_l1_acc,
        dst_full_sync_en=dst_full_sync_en,
        throttle_level=throttle_level,
    )


def ignore_report_request(*arguments: object, **named: object) -> None:
    """Do nothing: there is no hardware profiler to flush and no L1 to report on."""
