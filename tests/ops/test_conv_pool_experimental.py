"""What the convolution of volumes means, apart from its fallback."""

import pytest
import torch
from torch.nn import functional

import ttnn_ops as ttnn


@pytest.mark.filterwarnings("ignore::ttnn_ops.FallbackWarning")
def test_conv3d_reads_its_matrix_in_blocks_of_channels(device):
    x, weight = torch.randn(1, 4, 3, 4, 5), torch.randn(3, 4, 2, 1, 3)
    matrix = torch.cat([half.permute(2, 3, 4, 1, 0).reshape(-1, 3) for half in weight.chunk(2, 1)])
    y = ttnn.experimental.conv3d(
        input_tensor=ttnn.from_torch(x.movedim(1, -1), device=device),
        weight_tensor=ttnn.from_torch(matrix, device=device),
        output_channels=3,
        kernel_size=(2, 1, 3),
        padding=(1, 0, 2),
        config=ttnn.Conv3dConfig(C_in_block=2),
    )
    expected = functional.conv3d(x, weight, padding=(1, 0, 2))
    torch.testing.assert_close(ttnn.to_torch(y).movedim(-1, 1), expected)
