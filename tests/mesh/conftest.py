import pytest
import torch

import ttnn_ops as ttnn


@pytest.fixture
def mesh(request):
    with ttnn.create_mesh_device(ttnn.MeshShape(getattr(request, "param", (2, 4)))) as opened:
        yield opened


@pytest.fixture
def spread(mesh):
    """Put a torch tensor on the mesh, cutting a dimension over each axis that names one."""

    def upload(values, rows=None, columns=None, dtype=None):
        mapper = ttnn.ShardTensor2dMesh(mesh, mesh.shape, (rows, columns))
        return ttnn.from_torch(
            torch.as_tensor(values), dtype, layout=ttnn.TILE_LAYOUT, device=mesh, mesh_mapper=mapper
        )

    return upload


@pytest.fixture
def parts():
    return lambda tensor: [shard.to_list() for shard in ttnn.get_device_tensors(tensor)]
