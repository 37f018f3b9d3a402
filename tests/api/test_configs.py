import copy
import json
import pickle

import pytest
import torch

import ttnn_ops as ttnn
from ttnn_ops import CoreCoord, CoreGrid, CoreRange, CoreRangeSet, ShardOrientation, ShardStrategy
from ttnn_ops.debug import codec

GRID = CoreRangeSet({CoreRange(CoreCoord(0, 0), CoreCoord(3, 1))})
RELU = ttnn.UnaryWithParam(ttnn.UnaryOpType.RELU)
MEMORY_CONFIGS = [
    ttnn.L1_MEMORY_CONFIG,
    ttnn.L1_WIDTH_SHARDED_MEMORY_CONFIG,
    ttnn.create_sharded_memory_config((32, 64), GRID, ShardStrategy.BLOCK, None, True),
    ttnn.MemoryConfig(ttnn.BufferType.L1, ttnn.NdShardSpec(ttnn.Shape([1, 32, 32]), GRID)),
]


@pytest.mark.parametrize(
    ("strategy", "orientation", "shard"),
    [
        (ShardStrategy.HEIGHT, None, [32, 512]),
        (ShardStrategy.WIDTH, None, [256, 64]),
        (ShardStrategy.BLOCK, ShardOrientation.ROW_MAJOR, [128, 128]),
        (ShardStrategy.BLOCK, ShardOrientation.COL_MAJOR, [64, 256]),
    ],
)
def test_shard_shapes(strategy, orientation, shard):
    grid = CoreGrid(x=4, y=2)
    config = ttnn.create_sharded_memory_config((2, 128, 512), grid, strategy, orientation)
    assert (config.shard_spec.shape, config.shard_spec.grid) == (shard, GRID)
    assert config.is_sharded()


def test_only_the_second_form_shards_unevenly():
    arguments = (10, 32), CoreGrid(x=3, y=1), ShardStrategy.HEIGHT, ShardOrientation.ROW_MAJOR
    with pytest.raises(ttnn.ArgumentError, match="does not divide evenly"):
        ttnn.create_sharded_memory_config(*arguments)
    assert ttnn.create_sharded_memory_config_(*arguments).shard_spec.shape == [4, 32]


def test_a_tensor_completes_a_config_without_a_shard_spec(device):
    config = ttnn.L1_HEIGHT_SHARDED_MEMORY_CONFIG
    x = ttnn.from_torch(torch.ones(128, 40), device=device, memory_config=config)
    shards = ttnn.get_memory_config(x).shard_spec
    assert (shards.shape, shards.num_cores()) == ([32, 40], 4)


def test_sets_of_cores():
    by_rows = ttnn.num_cores_to_corerangeset(19, CoreCoord(8, 8), row_wise=True)
    assert by_rows.ranges() == [CoreRange((0, 0), (7, 1)), CoreRange((0, 2), (2, 2))]
    by_columns = ttnn.num_cores_to_corerangeset(19, CoreCoord(8, 8))
    assert by_columns.ranges() == [CoreRange((0, 0), (1, 7)), CoreRange((2, 0), (2, 2))]
    assert by_rows.bounding_box().grid_size() == CoreCoord(8, 3)
    assert by_rows.contains(GRID) and not GRID.contains(by_rows)
    assert by_rows.subtract(GRID).num_cores() == 11
    part = ttnn.num_cores_to_corerangeset_in_subcoregrids(CoreCoord(3, 0), 2, GRID, True)
    assert ttnn.corerange_to_cores(part) == [CoreCoord(3, 0), CoreCoord(0, 1)]
    with pytest.raises(ttnn.ArgumentError, match="has 64 cores"):
        ttnn.num_cores_to_corerangeset(65, CoreCoord(8, 8))


@pytest.mark.parametrize("config", MEMORY_CONFIGS)
def test_memory_configs_survive_saving(config):
    for again in (
        ttnn.MemoryConfig.from_json(config.to_json()),
        pickle.loads(pickle.dumps(config)),
        copy.deepcopy(config),
    ):
        assert (again, hash(again)) == (config, hash(config))


@pytest.mark.parametrize(
    "value",
    [
        *MEMORY_CONFIGS,
        CoreGrid(x=1, y=2),
        ttnn.Tile((16, 32)),
        ttnn.MatmulMultiCoreReuseMultiCast1DProgramConfig(fused_activation=RELU),
        ttnn.Conv2dConfig(activation=RELU, weights_dtype=ttnn.bfloat8_b),
    ],
)
def test_the_codec_saves_configs(value):
    saved = json.loads(json.dumps({"args": [codec._encode(value)], "kwargs": {}}))
    assert codec.decode_arguments(saved, None, None) == ((value,), {})


def test_the_codec_reads_its_earlier_forms():
    options = [{"option": ["TensorMemoryLayout", "INTERLEAVED"]}, {"option": ["BufferType", "L1"]}]
    saved = {"args": [{"memory_config": options}, {"program_config": ["relu"]}], "kwargs": {}}
    (memory, program), _ = codec.decode_arguments(saved, None, None)
    assert (memory, program.fused_activation) == (ttnn.L1_MEMORY_CONFIG, "relu")


def test_a_config_is_cached_by_value(device):
    x, one = (ttnn.from_torch(torch.tensor([[value]]), device=device) for value in (-1.0, 1.0))
    config = ttnn.MatmulMultiCoreReuseMultiCastProgramConfig(compute_with_storage_grid_size=(8, 8))
    assert ttnn.matmul(x, one, program_config=config).item() == -1
    config.fused_activation = RELU
    assert ttnn.matmul(x, one, program_config=config).item() == 0
    equal = ttnn.MatmulMultiCoreReuseMultiCastProgramConfig(fused_activation=RELU, per_core_M=4)
    assert ttnn.matmul(x, one, program_config=equal).item() == 0
    assert device.num_program_cache_entries() == 2


def test_a_misspelt_field_is_refused():
    with pytest.raises(AttributeError, match="no field 'activations'"):
        ttnn.Conv2dConfig().activations = RELU


def test_tensor_specs_in_ttnn_forms():
    start, config = ([32, 64], ttnn.bfloat16, ttnn.TILE_LAYOUT), MEMORY_CONFIGS[2]
    assert ttnn.TensorSpec(*start, ttnn.BufferType.L1).memory_config == ttnn.L1_MEMORY_CONFIG
    parts = config.memory_layout, config.shard_spec, config.buffer_type
    assert ttnn.TensorSpec(*start, *parts) is ttnn.TensorSpec(*start, config)
    spec = ttnn.TensorSpec(*start, buffer_type=ttnn.BufferType.L1).sharded_across_dims([1], GRID)
    assert ttnn.from_torch(torch.ones(32, 64), spec=spec).spec is spec
    assert spec.memory_config.nd_shard_spec.shard_shape == (32, 32)
    assert spec.height_sharded(GRID).memory_config.shard_spec.shape == [32, 64]
    assert spec.sharded_across_dims_except([0], GRID) is spec
