"""The configs of convolutions and pools."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass

from ttnn_ops.core.activation import Activation
from ttnn_ops.core.cores import CoreCoord, CoreRangeSet
from ttnn_ops.core.dtypes import DataType, Option
from ttnn_ops.core.memory import Layout, TensorMemoryLayout
from ttnn_ops.core.op_configs import OpConfig


class PaddingMode(Option):
    Zeros = enum.auto()
    Replicate = enum.auto()


class SliceTypeEnum(Option):
    L1Full = enum.auto()
    DRAMSliceHeight = enum.auto()
    DRAMSliceWidth = enum.auto()


@dataclass(kw_only=True)
class Conv2dConfig(OpConfig):
    """The config of ``conv2d``, and as ``Conv1dConfig`` of ``conv1d``."""

    EFFECTIVE = ("weights_dtype", "activation", "output_layout", "padding_mode", "shard_layout")

    weights_dtype: DataType | None = None
    activation: Activation | None = None
    output_layout: Layout = Layout.TILE
    padding_mode: PaddingMode = PaddingMode.Zeros
    shard_layout: TensorMemoryLayout | None = None
    deallocate_activation: bool = False
    reallocate_halo_output: bool = True
    config_tensors_in_dram: bool = False
    act_block_h_override: int = 0
    act_block_w_div: int = 1
    reshard_if_not_optimal: bool = False
    override_sharding_config: bool = False
    core_grid: CoreRangeSet | None = None
    transpose_shards: bool = False
    enable_act_double_buffer: bool = False
    enable_weights_double_buffer: bool = False
    full_inner_dim: bool = False
    enable_kernel_stride_folding: bool | None = None
    enable_activation_reuse: bool = False
    force_split_reader: bool | None = None
    override_output_sharding_config: bool = False


@dataclass(kw_only=True)
class Conv3dConfig(OpConfig):
    EFFECTIVE = ("weights_dtype", "output_layout", "dilation", "alignment", "C_in_block")

    weights_dtype: DataType = DataType.BFLOAT16
    output_layout: Layout = Layout.ROW_MAJOR
    dilation: Sequence[int] = (1, 1, 1)
    alignment: int = 32
    C_in_block: int = 0
    C_out_block: int = 0
    T_out_block: int = 1
    W_out_block: int = 1
    H_out_block: int = 1
    compute_with_storage_grid_size: CoreCoord | None = None
    enable_fp32_operand_split: bool = False


@dataclass(kw_only=True)
class Conv2dSliceConfig(OpConfig):
    """How hardware splits a window op that does not fit in L1."""

    SliceTypeEnum = SliceTypeEnum

    slice_type: Option = SliceTypeEnum.L1Full
    num_slices: int = 0


Conv2dL1FullSliceConfig = Conv2dSliceConfig()
