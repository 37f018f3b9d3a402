"""An op library with the API of Tenstorrent's TTNN, and the tools that keep its kernels right."""

import typing as _typing

from ttnn_ops import registration as _registration

# isort: split
from ttnn_ops import experimental as experimental
from ttnn_ops import fallback as fallback
from ttnn_ops import kv_cache as kv_cache
from ttnn_ops import namespaces as _namespaces
from ttnn_ops import transformer as transformer
from ttnn_ops.core import plugins as _plugins
from ttnn_ops.core.activation import GeluVariant, SigmoidMode, UnaryOpType, UnaryWithParam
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
from ttnn_ops.core.fabric import (
    FabricConfig,
    FabricReliabilityMode,
    create_global_semaphore,
    get_global_semaphore_address,
    reset_global_semaphore_value,
    set_fabric_config,
)
from ttnn_ops.core.hardware import (
    Arch,
    BlackholeComputeKernelConfig,
    ClusterType,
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
    get_cluster_type,
    get_device_core_grid,
    init_device_compute_kernel_config,
    is_blackhole,
    is_grayskull,
    is_wormhole_b0,
)
from ttnn_ops.core.hardware import ignore_report_request as _ignore_report_request
from ttnn_ops.core.inspection import (
    get_buffer_pages,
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
    ShardShapeAlignment,
    ShardSpec,
    StorageType,
    TensorMemoryLayout,
    Tile,
)
from ttnn_ops.core.mesh import MeshCoordinate, MeshCoordinateRange, MeshShape
from ttnn_ops.core.mesh_mapping import (
    ConcatMesh2dToTensor,
    ConcatMeshToTensor,
    MeshComposerConfig,
    MeshMapperConfig,
    MeshToTensor,
    PlacementReplicate,
    PlacementShard,
    ReplicateTensorToMesh,
    ShardTensor2dMesh,
    ShardTensorToMesh,
    TensorToMesh,
    create_mesh_composer,
    create_mesh_mapper,
    distribute,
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
from ttnn_ops.core.printing import set_printoptions
from ttnn_ops.core.queues import (
    MeshEvent,
    QueueId,
    SubDevice,
    SubDeviceId,
    command_queue,
    event_synchronize,
    get_current_command_queue_id_for_thread,
    record_event,
    wait_for_event,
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
from ttnn_ops.device.backends import (
    close_device,
    manage_device,
    open_device,
    synchronize_device,
)
from ttnn_ops.device.backends import create_device as CreateDevice
from ttnn_ops.device.backends import get_default_device as GetDefaultDevice
from ttnn_ops.device.backends import set_default_device as SetDefaultDevice
from ttnn_ops.device.meshes import (
    create_mesh_device,
    get_device_ids,
    get_num_devices,
    open_mesh_device,
)
from ttnn_ops.normalization import (
    create_group_norm_input_mask,
    create_group_norm_input_negative_mask,
    create_group_norm_reciprocals,
    create_group_norm_weight_bias_rm,
    determine_expected_group_norm_sharded_config_and_grid_size,
    dram_group_norm_params_from_torch,
    dram_group_norm_virtual_columns,
    find_max_tile_span,
)
from ttnn_ops.registry.fallback_log import fallback_counts, reset_fallback_counts
from ttnn_ops.registry.hooks import register_post_operation_hook, register_pre_operation_hook
from ttnn_ops.registry.ops.allocation import (
    allocate_tensor_on_device,
    allocate_tensor_on_host,
    copy_device_to_host_tensor,
    copy_host_to_device_tensor,
    reallocate,
)
from ttnn_ops.registry.ops.backward import (
    angle_bw,
    concat_bw,
    conj_bw,
    embedding_bw,
    imag_bw,
    polar_bw,
    prod_bw,
    real_bw,
    repeat_bw,
)
from ttnn_ops.registry.ops.backward_binary import (
    add_bw,
    addalpha_bw,
    addcdiv_bw,
    addcmul_bw,
    assign_bw,
    atan2_bw,
    bias_gelu_bw,
    div_bw,
    fmod_bw,
    hypot_bw,
    ldexp_bw,
    lerp_bw,
    logaddexp2_bw,
    logaddexp_bw,
    max_bw,
    min_bw,
    mul_bw,
    remainder_bw,
    rsub_bw,
    squared_difference_bw,
    sub_bw,
    subalpha_bw,
    where_bw,
    xlogy_bw,
)
from ttnn_ops.registry.ops.backward_unary import (
    abs_bw,
    acos_bw,
    acosh_bw,
    asin_bw,
    asinh_bw,
    atan_bw,
    atanh_bw,
    ceil_bw,
    celu_bw,
    clamp_bw,
    clip_bw,
    cos_bw,
    cosh_bw,
    deg2rad_bw,
    digamma_bw,
    div_no_nan_bw,
    elu_bw,
    erf_bw,
    erfc_bw,
    erfinv_bw,
    exp2_bw,
    exp_bw,
    expm1_bw,
    fill_bw,
    fill_zero_bw,
    floor_bw,
    frac_bw,
    gelu_bw,
    hardshrink_bw,
    hardsigmoid_bw,
    hardswish_bw,
    hardtanh_bw,
    i0_bw,
    leaky_relu_bw,
    lgamma_bw,
    log1p_bw,
    log2_bw,
    log10_bw,
    log_bw,
    log_sigmoid_bw,
    logit_bw,
    logiteps_bw,
    multigammaln_bw,
    neg_bw,
    polygamma_bw,
    pow_bw,
    rad2deg_bw,
    rdiv_bw,
    reciprocal_bw,
    relu6_bw,
    relu_bw,
    round_bw,
    rpow_bw,
    rsqrt_bw,
    selu_bw,
    sigmoid_bw,
    sign_bw,
    silu_bw,
    sin_bw,
    sinh_bw,
    softplus_bw,
    softshrink_bw,
    softsign_bw,
    sqrt_bw,
    square_bw,
    tan_bw,
    tanh_bw,
    tanhshrink_bw,
    threshold_bw,
    trunc_bw,
)
from ttnn_ops.registry.ops.binary import (
    add,
    add_,
    addalpha,
    div,
    div_no_nan,
    divide,
    divide_,
    floor_div,
    fmod,
    maximum,
    minimum,
    multiply,
    multiply_,
    remainder,
    rsub,
    rsub_,
    squared_difference,
    squared_difference_,
    subalpha,
    subtract,
    subtract_,
)
from ttnn_ops.registry.ops.binary_exact import (
    bitwise_and,
    bitwise_left_shift,
    bitwise_or,
    bitwise_right_shift,
    bitwise_xor,
    eq,
    eq_,
    gcd,
    ge,
    ge_,
    gt,
    gt_,
    isclose,
    lcm,
    le,
    le_,
    logical_and,
    logical_and_,
    logical_left_shift,
    logical_or,
    logical_or_,
    logical_right_shift,
    logical_xor,
    logical_xor_,
    lt,
    lt_,
    ne,
    ne_,
    nextafter,
)
from ttnn_ops.registry.ops.binary_functions import (
    atan2,
    bias_gelu,
    bias_gelu_,
    clamped_silu_glu,
    hypot,
    ldexp,
    ldexp_,
    logaddexp,
    logaddexp2,
    logaddexp2_,
    logaddexp_,
    outer,
    polyval,
    pow,
    prelu,
    situ_glu,
    xlogy,
)
from ttnn_ops.registry.ops.ccl import (
    all_broadcast,
    all_gather,
    all_reduce,
    broadcast,
    mesh_partition,
    point_to_point,
    reduce_scatter,
)
from ttnn_ops.registry.ops.comparison import pearson_correlation_coefficient
from ttnn_ops.registry.ops.complex import (
    angle,
    complex_tensor,
    conj,
    imag,
    is_imag,
    is_real,
    polar,
    real,
)
from ttnn_ops.registry.ops.conv_pool import conv1d, conv2d, conv_transpose2d
from ttnn_ops.registry.ops.conv_pool_pooling import (
    adaptive_avg_pool2d,
    avg_pool2d,
    global_avg_pool2d,
    max_pool2d,
)
from ttnn_ops.registry.ops.conv_pool_sampling import (
    grid_sample,
    prepare_grid_sample_grid,
    rotate,
    upsample,
)
from ttnn_ops.registry.ops.conv_pool_weights import (
    prepare_conv_bias,
    prepare_conv_transpose2d_bias,
    prepare_conv_transpose2d_weights,
    prepare_conv_weights,
)
from ttnn_ops.registry.ops.conv_pool_windows import get_conv_output_dim
from ttnn_ops.registry.ops.core import (
    to_dtype,
    to_layout,
    to_memory_config,
    typecast,
    unsqueeze_to_4D,
)
from ttnn_ops.registry.ops.creation import (
    arange,
    empty,
    empty_like,
    from_buffer,
    full,
    full_like,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from ttnn_ops.registry.ops.creation_random import bernoulli, rand, randn, uniform
from ttnn_ops.registry.ops.data_movement import concat, permute, reshape, slice, transpose
from ttnn_ops.registry.ops.data_movement_broadcast import bcast
from ttnn_ops.registry.ops.data_movement_indexed import (
    gather,
    index_fill,
    indexed_fill,
    scatter,
    scatter_add,
    tosa_gather,
    tosa_scatter,
)
from ttnn_ops.registry.ops.data_movement_order import nonzero, sort
from ttnn_ops.registry.ops.data_movement_padding import (
    fill_ones_rm,
    fill_rm,
    fold,
    pad,
    untilize_with_unpadding,
)
from ttnn_ops.registry.ops.data_movement_parts import (
    chunk,
    expand,
    narrow,
    repeat,
    repeat_interleave,
    roll,
    split,
    stack,
)
from ttnn_ops.registry.ops.data_movement_shapes import reshape_on_device, squeeze, unsqueeze, view
from ttnn_ops.registry.ops.data_movement_sharding import (
    interleaved_to_sharded,
    interleaved_to_sharded_partial,
    reshard,
    sharded_to_interleaved,
    sharded_to_interleaved_partial,
)
from ttnn_ops.registry.ops.data_movement_storage import (
    assign,
    clone,
    copy,
    fill_implicit_tile_padding,
    move,
    tilize,
    tilize_with_val_padding,
    tilize_with_zero_padding,
    untilize,
)
from ttnn_ops.registry.ops.embedding import EmbeddingsType, embedding
from ttnn_ops.registry.ops.experimental import plus_one
from ttnn_ops.registry.ops.files import as_tensor, dump_tensor, load_tensor
from ttnn_ops.registry.ops.kv_cache import fill_cache, update_cache
from ttnn_ops.registry.ops.loss import LossReductionMode, l1_loss, mse_loss
from ttnn_ops.registry.ops.matmul import addmm, linear, matmul, matmul_batched_weights
from ttnn_ops.registry.ops.mesh import (
    aggregate_tensor,
    combine_device_tensors,
    distribute_tensor,
    from_host_shards,
    get_device_tensors,
)
from ttnn_ops.registry.ops.normalization import (
    layer_norm,
    rms_norm,
    scale_causal_mask_hw_dims_softmax_in_place,
    scale_mask_softmax,
    scale_mask_softmax_in_place,
    softmax,
    softmax_in_place,
)
from ttnn_ops.registry.ops.normalization_channels import batch_norm, group_norm
from ttnn_ops.registry.ops.normalization_distributed import (
    layer_norm_post_all_gather,
    layer_norm_pre_all_gather,
    rms_norm_post_all_gather,
    rms_norm_pre_all_gather,
)
from ttnn_ops.registry.ops.quantization import dequantize, quantize, requantize
from ttnn_ops.registry.ops.reduction import argmax, max, mean, min, prod, std, sum, var
from ttnn_ops.registry.ops.reduction_choice import manual_seed, sampling, topk
from ttnn_ops.registry.ops.reduction_scans import cumprod, cumsum, ema
from ttnn_ops.registry.ops.ternary import addcdiv, addcmul, lerp, mac, snake_beta, where
from ttnn_ops.registry.ops.transfers import deallocate, from_device, from_torch, to_device, to_torch
from ttnn_ops.registry.ops.unary import (
    acos,
    acosh,
    asin,
    asinh,
    atan,
    atanh,
    cbrt,
    cos,
    cosh,
    deg2rad,
    digamma,
    erf,
    erfc,
    erfinv,
    exp,
    exp2,
    expm1,
    gelu,
    i0,
    i1,
    lgamma,
    log,
    log1p,
    log2,
    log10,
    logit,
    multigammaln,
    polygamma,
    rad2deg,
    rdiv,
    reciprocal,
    relu,
    rpow,
    rsqrt,
    silu,
    sin,
    sinh,
    sqrt,
    square,
    tan,
    tanh,
    unary_chain,
)
from ttnn_ops.registry.ops.unary_activation import (
    celu,
    elu,
    hardmish,
    hardshrink,
    hardsigmoid,
    hardswish,
    hardtanh,
    heaviside,
    leaky_relu,
    log_sigmoid,
    mish,
    relu6,
    relu_max,
    relu_min,
    selu,
    sigmoid,
    sigmoid_accurate,
    softcap,
    softplus,
    softshrink,
    softsign,
    swish,
    tanhshrink,
    threshold,
    xielu,
)
from ttnn_ops.registry.ops.unary_exact import (
    abs,
    bitwise_not,
    ceil,
    clamp,
    clip,
    eqz,
    fill,
    floor,
    frac,
    gez,
    gtz,
    identity,
    isfinite,
    isinf,
    isnan,
    isneginf,
    isposinf,
    lez,
    logical_not,
    logical_not_,
    ltz,
    neg,
    nez,
    round,
    sign,
    signbit,
    trunc,
)
from ttnn_ops.registry.ops.unary_structured import (
    alt_complex_rotate90,
    bitcast,
    geglu,
    glu,
    normalize_global,
    normalize_hw,
    reglu,
    std_hw,
    swiglu,
    tril,
    triu,
    var_hw,
)
from ttnn_ops.registry.pairs import ComplexTensor
from ttnn_ops.registry.plan import Decline
from ttnn_ops.registry.queries import (
    get_fallback_function,
    get_golden_function,
    get_golden_function_for_activation,
    query_registered_operations,
)
from ttnn_ops.registry.trace import (
    MeshTraceId,
    begin_trace_capture,
    end_trace_capture,
    execute_trace,
    release_trace,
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
CloseDevice = close_mesh_device = close_device
CppTensorToMesh = TensorToMesh
CppMeshToTensor = MeshToTensor
replicate_tensor_to_mesh_mapper = ReplicateTensorToMesh
shard_tensor_to_mesh_mapper = ShardTensorToMesh
concat_mesh_to_tensor_composer = ConcatMeshToTensor
ReadDeviceProfiler = EnableMemoryReports = DisableMemoryReports = _ignore_report_request
GetNumAvailableDevices = GetNumPCIeDevices = get_num_pcie_devices = get_num_devices
get_pcie_device_ids = get_device_ids

# TTNN's other names for ops.
div_ = divide_
mul = multiply
mul_ = multiply_
slice_write = experimental.slice_write
sub = subtract
sub_ = subtract_

if not _typing.TYPE_CHECKING:
    __getattr__ = _namespaces.find_name

_namespaces.extend_packages()
_plugins.load(_plugins.OPS)
