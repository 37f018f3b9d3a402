"""Program configs, and the enumerations that choose what an op computes."""

import enum
from dataclasses import dataclass
from typing import Any, ClassVar

from ttnn_ops.core.activation import Activation
from ttnn_ops.core.cores import CoreCoord, CoreRangeSet
from ttnn_ops.core.dtypes import Option
from ttnn_ops.core.hardware import MathFidelity


class BcastOpMath(Option):
    ADD = enum.auto()
    SUB = enum.auto()
    MUL = enum.auto()


class BcastOpDim(Option):
    H = enum.auto()
    W = enum.auto()
    HW = enum.auto()


class ReduceType(Option):
    Sum = enum.auto()
    Mean = enum.auto()
    Max = enum.auto()
    Min = enum.auto()
    Std = enum.auto()
    Var = enum.auto()
    Prod = enum.auto()


class OpConfig:
    """A mutable config of an op. Every field has a default, and most are hardware hints."""

    #: The fields that a rule may read. Only these key the program cache and are saved.
    EFFECTIVE: ClassVar[tuple[str, ...]] = ()
    KINDS: ClassVar[dict[str, type["OpConfig"]]] = {}

    def __init_subclass__(cls) -> None:
        OpConfig.KINDS[cls.__name__] = cls

    def __setattr__(self, name: str, value: Any) -> None:
        # A misspelt `activation` would otherwise be dropped without a word.
        if not hasattr(type(self), name):
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")
        if name == "compute_with_storage_grid_size" and value is not None:
            value = CoreCoord(value)
        super().__setattr__(name, value)

    def effective_fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.EFFECTIVE}


@dataclass(kw_only=True)
class MatmulProgramConfig(OpConfig):
    """What the program configs of ``matmul`` and ``linear`` share."""

    in0_block_w: int = 1
    per_core_M: int = 1
    per_core_N: int = 1


@dataclass(kw_only=True)
class MatmulMultiCoreReuseProgramConfig(MatmulProgramConfig):
    compute_with_storage_grid_size: CoreCoord | None = None
    out_subblock_h: int = 1
    out_subblock_w: int = 1
    allowed_worker_cores: CoreRangeSet | None = None


@dataclass(kw_only=True)
class _MultiCast(MatmulMultiCoreReuseProgramConfig):
    EFFECTIVE: ClassVar[tuple[str, ...]] = ("fused_activation",)

    fused_activation: Activation | None = None
    out_block_h: int | None = None
    out_block_w: int | None = None
    fuse_batch: bool = True


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCastProgramConfig(_MultiCast):
    transpose_mcast: bool = False


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCast1DProgramConfig(_MultiCast):
    EFFECTIVE = ("fused_activation", "untilize_out")

    mcast_in0: bool = False
    gather_in0: bool = False
    hop_cores: CoreRangeSet | None = None
    num_global_cb_receivers: int = 1
    untilize_out: bool = False
    stream_in1: bool = False


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCastBatchedDRAMShardedProgramConfig(MatmulProgramConfig):
    EFFECTIVE = ("fused_activation",)

    fused_activation: Activation | None = None


@dataclass(kw_only=True)
class MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig(MatmulProgramConfig):
    EFFECTIVE = ("fused_activation",)

    fused_activation: Activation | None = None
    num_workers_per_dram_bank: int = 1


@dataclass(kw_only=True)
class MinimalMatmulConfig(OpConfig):
    M_block_size: int = 1
    K_block_size: int = 1
    N_block_size: int = 1
    subblock_h: int = 1
    subblock_w: int = 1
    compute_with_storage_grid_size: CoreCoord | None = None


@dataclass(kw_only=True)
class LayerNormDefaultProgramConfig(OpConfig):
    legacy_reduction: bool = False
    legacy_rsqrt: bool = False
    use_welford: bool = False


@dataclass(kw_only=True)
class SoftmaxDefaultProgramConfig(OpConfig):
    pass


@dataclass(kw_only=True)
class SoftmaxShardedMultiCoreProgramConfig(OpConfig):
    compute_with_storage_grid_size: CoreCoord | None = None
    subblock_w: int = 1
    block_h: int = 1
    block_w: int = 1


@dataclass(kw_only=True)
class LayerNormShardedMultiCoreProgramConfig(LayerNormDefaultProgramConfig):
    EFFECTIVE = ("inplace",)

    compute_with_storage_grid_size: CoreCoord | None = None
    subblock_w: int = 1
    block_h: int = 1
    block_w: int = 1
    inplace: bool = False


@dataclass(kw_only=True)
class SDPAProgramConfig(OpConfig):
    compute_with_storage_grid_size: CoreCoord | None = None
    sub_core_grids: CoreRangeSet | None = None
    q_chunk_size: int = 32
    k_chunk_size: int = 32
    exp_approx_mode: bool | None = None
    max_cores_per_head_batch: int = 16
    max_k_splits: int = 1
    matmul_math_fidelity: MathFidelity | None = None
    segmented_accumulation: bool = False
