import pytest
import safetensors
import torch

import ttnn_ops as ttnn
from ttnn_ops.device.cpu import BACKEND

GRID = torch.arange(8.0).reshape(2, 4)


def refused(text):
    return pytest.raises(ttnn.TtnnError, match=text)


def test_a_mesh_and_its_submeshes(mesh):
    assert (mesh.shape, mesh.get_num_devices(), mesh.get_device_id((1, 2))) == ((2, 4), 8, 6)
    left, right = mesh.create_submeshes(ttnn.MeshShape(2, 2))
    assert (left.get_device_ids(), right.get_device_ids()) == ([0, 1, 4, 5], [2, 3, 6, 7])
    one = mesh.create_submesh(ttnn.MeshShape(1, 1), ttnn.MeshCoordinate(1, 3))
    assert ttnn.ones([1], device=one).to_list() == [1] and one.id() == 7
    ttnn.close_mesh_device(left)
    assert mesh.get_submeshes() == [right, one]
    x = ttnn.ones([1], device=mesh)
    shard, other = ttnn.get_device_tensors(x)[0], ttnn.ones([1], device=right)
    with refused(r"input_tensor_b is on Mesh\(2x2, cpu:2,3,6,7\), but input_tensor_a is on Mesh"):
        x + other
    with refused(r"input_tensor_b is on Device\(cpu:0\), but"):
        x + shard
    ttnn.neg(x)
    ttnn.close_mesh_device(mesh)
    for tensor in (x, shard, other):
        with refused("the device was closed"):
            ttnn.neg(tensor)


def test_reshaping_a_mesh_changes_its_groups(mesh, spread, parts):
    x = spread(GRID, 0, 1)
    assert parts(ttnn.all_reduce(x, cluster_axis=1))[0] == [[6]]
    mesh.reshape(ttnn.MeshShape(4, 2))
    assert parts(ttnn.all_reduce(x, cluster_axis=1))[0] == [[1]]


def test_the_default_mesh_comes_from_the_environment(monkeypatch):
    assert ttnn.open_mesh_device().shape == (1, 1)
    monkeypatch.setenv("TTNN_OPS_MESH_SHAPE", "2x4")
    assert (ttnn.get_num_devices(), ttnn.open_mesh_device().shape) == (8, (2, 4))
    assert ttnn.open_mesh_device((2, 1), offset=(0, 3)).get_device_ids() == [3, 7]
    monkeypatch.setenv("TTNN_OPS_MESH_SHAPE", "8")
    with refused("TTNN_OPS_MESH_SHAPE is '8'"):
        ttnn.open_mesh_device()


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (lambda m: ttnn.open_mesh_device((0, 2)), "expected numbers of at least 1"),
        (lambda m: ttnn.open_mesh_device((2, 2, 2)), "expected rows and columns"),
        (lambda m: ttnn.open_mesh_device((1, 2), physical_device_ids=[0]), "has 1 ids"),
        (lambda m: ttnn.open_mesh_device((1, 2), backend="tpu"), "backend is 'tpu'"),
        (lambda m: m.create_submesh((2, 2), (0, 3)), r"at \(0, 3\) does not fit"),
        (lambda m: m.create_submeshes((1, 3)), "does not divide"),
        (lambda m: ttnn.MeshMapperConfig([0, 1]), "expected a PlacementShard"),
        (lambda m: ttnn.create_mesh_composer(m, [0, 1]), "expected a MeshComposerConfig"),
        (lambda m: m.reshape((3, 3)), "cannot become"),
        (lambda m: ttnn.ShardTensor2dMesh(m, (4, 4), (0, 1)), r"the mesh has shape \(2, 4\)"),
        (lambda m: ttnn.ConcatMesh2dToTensor(m, (2, 4), (None, 1)), "one for each axis"),
        (lambda m: ttnn.from_torch(GRID, mesh_mapper=ttnn.ShardTensorToMesh(m, 1)), "8 equal"),
        (lambda m: ttnn.from_torch(GRID, mesh_mapper=ttnn.ShardTensorToMesh(m, 2)), "has dim 2"),
        (lambda m: ttnn.from_torch(GRID, mesh_mapper=ttnn.ConcatMeshToTensor(m, 0)), "TensorToM"),
        (lambda m: ttnn.to_torch(ttnn.ones([1], device=m)), "has 8 shards; join them"),
        (lambda m: ttnn.ones([1], device=m).cpu().to(m.create_submesh((1, 2))), "holds 2"),
        (lambda m: ttnn.ones([1], device=m).to(ttnn.open_device()), "has 8 shards"),
        (
            lambda m: ttnn.ones([1], device=m.create_submesh((1, 2))).to_torch(
                ttnn.ConcatMesh2dToTensor(m, (2, 4), (0, 0))
            ),
            "has 2 shards; mesh_composer is for",
        ),
        (
            lambda m: ttnn.combine_device_tensors(
                ttnn.get_device_tensors(ttnn.ones([1], device=m))[1:]
            ),
            "expected one on each device",
        ),
    ],
)
def test_bad_input_is_explained(mesh, call, text):
    with refused(text):
        call(mesh)


def test_mappers_and_composers(mesh, parts):
    def mapped(mapper, values=GRID):
        return ttnn.from_torch(values, device=mesh, mesh_mapper=mapper)

    line = mapped(ttnn.ShardTensorToMesh(mesh, -1), GRID.flatten())
    assert parts(line) == [[value] for value in range(8)]
    assert line.to_torch(ttnn.ConcatMeshToTensor(mesh, 0)).tolist() == [*range(8)]
    assert parts(mapped(ttnn.ReplicateTensorToMesh(mesh))) == [GRID.tolist()] * 8
    assert parts(mapped(None)) == [GRID.tolist()] * 8
    rows = [[[0, 1, 2, 3]]] * 4 + [[[4, 5, 6, 7]]] * 4
    placements = [ttnn.PlacementShard(0), ttnn.PlacementReplicate()]
    for config in (ttnn.MeshMapperConfig(placements), ttnn.MeshMapperConfig(row_dim=0)):
        assert parts(mapped(ttnn.create_mesh_mapper(mesh, config))) == rows
    assert parts(mapped(ttnn.shard_tensor_to_mesh_mapper(mesh, 0, cluster_axis=0))) == rows
    # An arrangement of another shape takes the devices in row-major order.
    turned = mapped(ttnn.ShardTensor2dMesh(mesh, (4, 2), (1, 0)))
    assert [shard[0][0] for shard in parts(turned)] == [0, 4, 1, 5, 2, 6, 3, 7]
    assert torch.equal(turned.to_torch(ttnn.ConcatMesh2dToTensor(mesh, (4, 2), (1, 0))), GRID)
    corner = ttnn.create_mesh_composer(mesh, ttnn.MeshComposerConfig([0, 1], ttnn.MeshShape(2, 2)))
    assert torch.equal(
        mapped(ttnn.ShardTensor2dMesh(mesh, (2, 4), (0, 1))).to_torch(corner), GRID[:, :2]
    )


def test_a_mapper_for_fewer_devices_fills_a_corner(mesh):
    x = ttnn.from_torch(GRID, device=mesh, mesh_mapper=ttnn.ShardTensor2dMesh(mesh, (2, 2), (0, 1)))
    assert (x.device().get_device_ids(), mesh.get_submeshes()) == ([0, 1, 4, 5], [])
    assert torch.equal(x.to_torch(ttnn.ConcatMesh2dToTensor(mesh, (2, 2), (0, 1))), GRID)
    sums = ttnn.all_reduce(x, cluster_axis=0).to_torch(ttnn.ConcatMeshToTensor(mesh, 1))
    assert sums.tolist() == [[4, 6, 8, 10] * 2]
    assert mesh.num_program_cache_entries() == 1
    mesh.close()
    assert not x.is_allocated()


def test_a_trace_of_a_mesh_replays_work_on_its_shards(mesh, spread, parts):
    x = spread(torch.zeros(1, 1))
    trace = ttnn.begin_trace_capture(mesh)
    shards = ttnn.get_device_tensors(x + 1)
    ttnn.add_(shards[3], 10)
    result = ttnn.combine_device_tensors([shard * n for n, shard in enumerate(shards)]) + 1
    with refused("a trace is being captured"):
        shards[0].item()
    del shards
    ttnn.end_trace_capture(mesh, trace)
    for _ in range(2):
        ttnn.copy_host_to_device_tensor(spread(GRID, 0, 1).cpu(), x)
        ttnn.execute_trace(mesh, trace)
        assert parts(result) == [[[(n + 1 + 10 * (n == 3)) * n + 1]] for n in range(8)]


def test_distribute_sets_defaults_that_none_overrides(mesh):
    with (
        ttnn.distribute(ttnn.ShardTensor2dMesh(mesh, (2, 4), (0, 1))),
        ttnn.distribute(ttnn.ConcatMeshToTensor(mesh, 0)),
    ):
        x = ttnn.from_torch(GRID, device=mesh)
        assert (x.shape, ttnn.to_torch(x).shape) == ((1, 1), (8, 1))
        assert ttnn.from_torch(GRID, mesh_mapper=None).shape == ttnn.as_tensor(GRID).shape == (2, 4)
    assert ttnn.from_torch(GRID).shape == (2, 4)


@pytest.mark.parametrize("dtype", [ttnn.bfloat16, ttnn.bfloat8_b, ttnn.bfloat4_b, ttnn.int32])
def test_shards_survive_the_host_and_a_file(mesh, parts, dtype, tmp_path):
    values = torch.randn(4, 40) * 100
    mapper = ttnn.ShardTensorToMesh(mesh, 1)
    expected = [ttnn.from_torch(part, dtype).to_list() for part in values.chunk(8, 1)]
    host = ttnn.from_torch(values, dtype, mesh_mapper=mapper)
    assert parts(host) == parts(ttnn.to_layout(host, ttnn.TILE_LAYOUT).to(mesh).cpu()) == expected
    assert parts(host[1:2]) == [part[1:2] for part in expected]
    ttnn.dump_tensor(tmp_path / "x", host.to(mesh))
    assert parts(ttnn.load_tensor(tmp_path / "x", device=mesh)) == expected
    ttnn.dump_tensor(tmp_path / "one", ttnn.get_device_tensors(host)[0])
    files = [safetensors.safe_open(tmp_path / name, "pt") for name in ("x", "one")]
    assert [file.metadata()["version"] for file in files] == ["2", "1"]


def test_a_cache_is_never_used_for_another_cut(mesh, parts, tmp_path):
    values, pair = torch.randn(8, 8), mesh.create_submesh((1, 2))
    for given in (values, torch.zeros(8, 8)):
        for device in (mesh, pair):
            mappers = [ttnn.ShardTensorToMesh(device, dim) for dim in (0, 1)]
            for mapper in (*mappers, ttnn.ReplicateTensorToMesh(device), None):
                options = {"device": device, "mesh_mapper": mapper}
                cached = ttnn.as_tensor(given, cache_file_name=tmp_path / "w", **options)
                assert parts(cached) == parts(ttnn.from_torch(values, **options))
    assert len([*tmp_path.iterdir()]) == 5


def test_shards_are_views(mesh, parts):
    x = ttnn.ones([1], device=mesh)
    copy, shards = ttnn.clone(x), ttnn.get_device_tensors(x)
    ttnn.add_(shards[2], 4)
    ttnn.multiply_(x, 2)
    assert [shard.item() for shard in shards] == [2, 2, 10, 2, 2, 2, 2, 2]
    assert parts(copy) == [[1]] * 8
    ttnn.deallocate(x)
    assert shards[2].item() == 10
    with refused("was deallocated"):
        ttnn.get_device_tensors(x)


def test_a_write_to_a_shard_leaves_copies_of_its_tensor_alone(spread, parts):
    cache = spread(GRID.reshape(2, 4, 1, 1).repeat(1, 1, 2, 1), 0, 1)
    copy, before = ttnn.reallocate(cache), parts(cache)
    shard = ttnn.get_device_tensors(cache)[5]
    new = ttnn.full([1, 1, 1, 1], 9.0, ttnn.float32, ttnn.TILE_LAYOUT, shard.device())
    ttnn.experimental.paged_update_cache(shard, new, update_idxs=[1])
    ttnn.add_(ttnn.get_device_tensors(cache)[6], 1)
    assert parts(cache)[5:7] == [[[[[5], [9]]]], [[[[7], [7]]]]]
    assert parts(copy) == before


def test_a_copy_to_the_host_keeps_the_number_of_shards(spread, put, parts):
    x = spread(GRID, 0, 1)
    host = ttnn.allocate_tensor_on_host(x.spec, x.device())
    ttnn.copy_device_to_host_tensor(x, host)
    with refused("host_tensor has 8 shards, but device_tensor has 1"):
        ttnn.copy_device_to_host_tensor(put([[9.0]], layout=ttnn.TILE_LAYOUT), host)
    with refused("the values have 8 shards; the target is one"):
        ttnn.copy_device_to_host_tensor(x, ttnn.get_device_tensors(host)[0])
    assert parts(host) == parts(x)


def test_a_cache_write_changes_one_tensor_and_each_shard_in_its_own_way(mesh, spread, parts):
    cache = ttnn.zeros([1, 1, 2, 1], ttnn.float32, ttnn.TILE_LAYOUT, mesh)
    before, new = ttnn.reallocate(cache), spread(GRID.reshape(1, 1, 2, 4), 2, 3)
    everywhere = set(ttnn.MeshCoordinateRange(mesh.shape))
    ttnn.experimental.paged_update_cache(cache, new, update_idxs=[1], mesh_coords=everywhere)
    assert parts(cache) == [[[[[0], [value]]]] for value in range(8)]
    assert parts(before) == [[[[[0], [0]]]]] * 8
    with refused(r"mesh_coords is \[\(0, 1\)\], but an op runs on all of"):
        ttnn.experimental.paged_update_cache(cache, new, update_idxs=[0], mesh_coords={(0, 1)})


def test_an_op_without_a_kernel_falls_back_on_each_shard(spread, parts, cube):
    with pytest.warns(ttnn.FallbackWarning):
        assert parts(cube(spread(GRID, 0, 1))) == [[[value**3]] for value in range(8)]
    assert ttnn.fallback_counts()["cube"] == 1


def test_an_error_in_the_data_names_its_shard(spread):
    indices = spread(GRID.int(), 0, 1, ttnn.uint32)
    with refused(r"embedding: .*\(in shard \(1, 3\)\)"):
        ttnn.embedding(indices, spread(torch.ones(7, 2)))


def test_a_convolution_uploads_each_shard_of_a_host_weight(mesh, spread, parts):
    weight = ttnn.from_torch(GRID.reshape(8, 1, 1, 1), mesh_mapper=ttnn.ShardTensorToMesh(mesh, 0))
    sizes = dict.fromkeys(["in_channels", "out_channels", "batch_size"], 1)
    result = ttnn.conv2d(
        input_tensor=spread(torch.ones(1, 1, 1, 1)),
        weight_tensor=weight,
        bias_tensor=ttnn.from_torch(torch.ones(1, 1, 1, 1)),
        device=mesh,
        kernel_size=(1, 1),
        input_height=1,
        input_width=1,
        **sizes,
    )
    assert parts(result) == [[[[[value + 1]]]] for value in range(8)]


def test_the_collectives_by_example(mesh, spread, parts):
    def flat(tensor):
        return [shard[0] if len(shard[0]) > 1 else shard[0][0] for shard in parts(tensor)]

    x, whole = spread(GRID, 0, 1), spread(GRID.reshape(1, 8))
    assert flat(ttnn.all_gather(x, 1, cluster_axis=0)) == [[0, 4], [1, 5], [2, 6], [3, 7]] * 2
    assert flat(ttnn.all_gather(x, 1)) == [[*range(8)]] * 8
    assert flat(ttnn.all_reduce(x, cluster_axis=0)) == [4, 6, 8, 10] * 2
    assert flat(ttnn.reduce_scatter(whole, 1)) == [8 * value for value in range(8)]
    assert flat(ttnn.mesh_partition(whole, 1, 1)) == [[0, 1], [2, 3], [4, 5], [6, 7]] * 2
    assert flat(ttnn.broadcast(x, (0, 2), cluster_axis=1)) == [2] * 4 + [6] * 4
    assert flat(ttnn.all_broadcast(x, cluster_axis=0)[1]) == [4, 5, 6, 7] * 2
    target = spread(torch.full((1, 1), -1.0))
    ttnn.point_to_point(x, (1, 3), (0, 0), output_tensor=target)
    ttnn.point_to_point(x, (0, 2), (1, 1), output_tensor=target)
    assert flat(target) == [7, -1, -1, -1, -1, 2, -1, -1]


def test_the_forms_that_take_semaphores(mesh, spread, parts):
    gather, scatter = (
        ttnn.experimental.all_gather_async,
        ttnn.experimental.reduce_scatter_minimal_async,
    )
    x, semaphores = spread(GRID, 0, 1), [ttnn.create_global_semaphore(mesh, None, 0)]
    rows, targets = parts(spread(GRID, rows=0)), [spread(torch.zeros(1, 4)) for _ in range(2)]
    assert parts(gather(x, 1, semaphores)) == [[[*range(8)]]] * 8
    gather(x, targets[0], 1, semaphores, cluster_axis=1)
    gather(x, 1, 1, mesh, ttnn.Topology.Ring, semaphores, persistent_output_tensor=targets[1])
    assert parts(targets[0]) == parts(targets[1]) == rows
    scatter(targets[0], [targets[1], x], 1, semaphores, cluster_axis=1)
    assert parts(x) == [[[4 * value]] for value in range(8)]


def test_devices_with_memories_of_their_own(monkeypatch, parts):
    """As on several GPUs, no buffer may serve two devices."""
    monkeypatch.setattr(BACKEND, "has_one_memory", False)
    with ttnn.create_mesh_device((2, 2)) as mesh, ttnn.enable_debug_decorator(summary=False):
        x = ttnn.from_torch(torch.arange(4.0), device=mesh)
        results = [x, x + x, ttnn.broadcast(x, (1, 1)), ttnn.reduce_scatter(x, 0)]
        assert parts(results[-1]) == [[0], [4], [8], [12]]
        assert [len(set(each.cell[0].shards)) for each in results] == [4] * 4


def test_replicas_on_the_cpu_are_stored_and_computed_once(spread):
    x = spread(GRID, columns=1)
    results = [x, ttnn.exp(x), ttnn.all_reduce(x, cluster_axis=1), ttnn.all_gather(x, 0)]
    assert [len(set(each.cell[0].shards)) for each in results] == [4, 4, 2, 1]
