from math import inf, nan

import pytest
import torch

import ttnn_ops


@pytest.mark.parametrize(
    ("expected", "actual", "correlation"),
    [
        ([1, 2, 3], [7, 5, 3], -1),
        ([1e-200, 2e-200, 3e-200], [1e200, 3e200, 2e200], 0.5),
        ([1, 2, nan, inf], [2, 4, nan, inf], 1),
        ([1, 2, 3], [1, 2, nan], 0),
        ([1, 2, inf], [1, 2, -inf], 0),
        ([2, 2], [2, 2], 1),
        ([2, 2], [3, 3], 0),
        ([], [], 1),
    ],
)
def test_correlation(expected, actual, correlation):
    pair = (torch.tensor(each, dtype=torch.float64) for each in (expected, actual))
    assert ttnn_ops.pearson_correlation_coefficient(*pair) == pytest.approx(correlation)


def test_sizes_must_match():
    with pytest.raises(ttnn_ops.ArgumentError, match="actual has 3 elements"):
        ttnn_ops.pearson_correlation_coefficient(torch.ones(2), torch.ones(3))
