"""An op library with the API of Tenstorrent's TTNN, and the tools that keep its kernels right."""

import typing as _typing

from ttnn_ops import fallback as fallback
from ttnn_ops import namespaces as _namespaces
from ttnn_ops.core import plugins as _plugins
from ttnn_ops.core.activation import GeluVariant, UnaryOpType, UnaryWithParam
from ttnn_ops.core.catalogue import OPERATIONS as _OPERATIONS
from ttnn_ops.core.config import CONFIG, manage_config
from ttnn_ops.core.conv_configs import (
    Conv2dConfig,
    Conv2dL1FullSliceConfig,
    Conv2dSliceConfig,
    Conv3dConfig,
    PaddingMode,
    SliceTypeEnum,
)
from ttnn_ops.core.cores import (
    CoreCoord,
    CoreGrid,
    CoreRange,
    CoreRangeSet,
    corerange_to_cores,
    num_cores_to_corerangeset,
    num_cores_to_corerangeset_in_subcoregrids,
)
from ttnn_ops.core.device import Device
from ttnn_ops.core.dtypes import DataType
from ttnn_ops.core.errors import (
    AllocationError,
    ArgumentError,
    ArgumentTypeError,
    FallbackError,
    FallbackWarning,
    MismatchError,
    OutOfRangeError,
    RegistrationError,
    TtnnError,
)
from ttnn_ops.core.hardware import (
    Arch,
    BlackholeComputeKernelConfig,
    DeviceComputeKernelConfig,
    DispatchCoreAxis,
    DispatchCoreConfig,
    DispatchCoreType,
    GrayskullComputeKernelConfig,
    MathFidelity,
    ThrottleLevel,
    TileReshapeMapMode,
    Topology,
    WormholeComputeKernelConfig,
    get_arch_name,
    get_device_ids,
    get_num_devices,
    init_device_compute_kernel_config,
    is_blackhole,
    is_grayskull,
    is_wormhole_b0,
)
from ttnn_ops.core.inspection import (
    get_memory_config,
    has_storage_type_of,
    has_tile_padding,
    is_sharded,
    is_tensor_storage_on_device,
    pad_to_tile_shape,
)
from ttnn_ops.core.memory import (
    DRAM_MEMORY_CONFIG,
    L1_BLOCK_SHARDED_MEMORY_CONFIG,
    L1_HEIGHT_SHARDED_MEMORY_CONFIG,
    L1_MEMORY_CONFIG,
    L1_WIDTH_SHARDED_MEMORY_CONFIG,
    TILE_SIZE,
    BufferType,
    Layout,
    MemoryConfig,
    NdShardSpec,
    ShardDistributionStrategy,
    ShardOrientation,
    ShardSpec,
    StorageType,
    TensorMemoryLayout,
    Tile,
)
from ttnn_ops.core.op_configs import (
    BcastOpDim,
    BcastOpMath,
    LayerNormDefaultProgramConfig,
    LayerNormShardedMultiCoreProgramConfig,
    MatmulMultiCoreReuseMultiCast1DProgramConfig,
    MatmulMultiCoreReuseMultiCastBatchedDRAMShardedProgramConfig,
    MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig,
    MatmulMultiCoreReuseMultiCastProgramConfig,
    MatmulMultiCoreReuseProgramConfig,
    MinimalMatmulConfig,
    ReduceType,
    SDPAProgramConfig,
    SoftmaxDefaultProgramConfig,
    SoftmaxShardedMultiCoreProgramConfig,
)
from ttnn_ops.core.sharding import (
    ShardStrategy,
    create_sharded_memory_config,
    create_sharded_memory_config_,
    divup,
    roundup,
)
from ttnn_ops.core.spec import Shape, TensorSpec
from ttnn_ops.core.tensor import Tensor
from ttnn_ops.debug.blame import Blame, Suspect, blame
from ttnn_ops.debug.candidate import use_candidate
from ttnn_ops.debug.export import write_report
from ttnn_ops.debug.record import Record, Report
from ttnn_ops.debug.session import (
    comparison_mode_report,
    enable_debug_decorator,
    override_pcc_of_debug_decorator,
)
from ttnn_ops.debug.verdict import Verdict, compare
from ttnn_ops.device.backends import close_device, manage_device, open_device, synchronize_device
from ttnn_ops.device.backends import create_device as CreateDevice
from ttnn_ops.device.backends import get_default_device as GetDefaultDevice
from ttnn_ops.device.backends import set_default_device as SetDefaultDevice
from ttnn_ops.registry.fallback_log import fallback_counts, reset_fallback_counts
from ttnn_ops.registry.hooks import register_post_operation_hook, register_pre_operation_hook
from ttnn_ops.registry.ops.binary import add, add_, multiply, multiply_, subtract, subtract_
from ttnn_ops.registry.ops.core import to_layout, to_memory_config, typecast
from ttnn_ops.registry.ops.data_movement import concat, permute, reshape, slice, transpose
from ttnn_ops.registry.ops.embedding import EmbeddingsType, embedding
from ttnn_ops.registry.ops.matmul import linear, matmul
from ttnn_ops.registry.ops.normalization import layer_norm, softmax
from ttnn_ops.registry.ops.reduction import mean, sum
from ttnn_ops.registry.ops.transfers import deallocate, from_device, from_torch, to_device, to_torch
from ttnn_ops.registry.ops.unary import exp, gelu, relu, silu, tanh
from ttnn_ops.registry.plan import Decline
from ttnn_ops.registry.queries import (
    get_fallback_function,
    get_golden_function,
    get_golden_function_for_activation,
    query_registered_operations,
)

__version__ = "0.1.0"

bfloat16 = DataType.BFLOAT16
float32 = DataType.FLOAT32
bfloat8_b = DataType.BFLOAT8_B
bfloat4_b = DataType.BFLOAT4_B
int32 = DataType.INT32
uint32 = DataType.UINT32
uint16 = DataType.UINT16
uint8 = DataType.UINT8
int64 = DataType.INT64

ROW_MAJOR_LAYOUT = Layout.ROW_MAJOR
TILE_LAYOUT = Layout.TILE

DEVICE_STORAGE_TYPE = StorageType.DEVICE

Conv1dConfig = Conv2dConfig
Op2DSliceConfig = Conv2dSliceConfig
Conv2dL1Full = Op2DL1Full = SliceTypeEnum.L1Full
Conv2dDRAMSliceHeight = Op2DDRAMSliceHeight = SliceTypeEnum.DRAMSliceHeight
Conv2dDRAMSliceWidth = Op2DDRAMSliceWidth = SliceTypeEnum.DRAMSliceWidth

MeshDevice = Device
CloseDevice = close_device
GetNumAvailableDevices = GetNumPCIeDevices = get_num_pcie_devices = get_num_devices
get_pcie_device_ids = get_device_ids
mul, mul_ = multiply, multiply_
sub, sub_ = subtract, subtract_

if not _typing.TYPE_CHECKING:
    __getattr__ = _namespaces.find_name

_namespaces.extend_packages()
_plugins.load(_plugins.OPS)
