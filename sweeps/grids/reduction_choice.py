"""Grids of choices among scores."""

import torch

import ttnn_ops as ops
from sweeps import DEVICE, Arguments, Input, axes, call, refuses, sweep, timed
from ttnn_ops import DataType

Shape = tuple[int, ...]
_SHAPES = [(1,), (37,), (0, 5), (33, 65), (2, 3, 17), (2, 40, 1, 5), (257, 257), (2, 70000)]


@sweep(ops.topk, shape=_SHAPES, dim=[0, 1, -1], k=[0, 1, 2, 33], largest=[True, False])
def shapes(shape: Shape, dim: int, k: int, largest: bool) -> Arguments | None:
    if dim >= len(shape) or k > shape[dim]:
        return None
    return call(Input(shape), k, dim, largest)


@sweep(ops.topk, data=axes.DATA, dtype=axes.FLOATS, largest=[True, False])
def values(data: str, dtype: DataType, largest: bool) -> Arguments:
    return call(Input((9, 150), dtype, data), 20, largest=largest, stable=True)


@sweep(
    ops.topk,
    data=["wide", "between:2147483600:2147483647"],
    dtype=axes.INTEGERS,
    largest=[True, False],
)
def integers(data: str, dtype: DataType, largest: bool) -> Arguments:
    return call(Input((5, 70), dtype, data), 9, largest=largest)


@sweep(ops.topk, width=axes.WIDTHS, whole=[False, True], stable=[False, True])
def ties(width: int, whole: bool, stable: bool) -> Arguments:
    rows = Input((3, width), data="between:-3:-1")
    return call(rows, width if whole else 1 + width // 4, sorted=stable, stable=stable)


@sweep(ops.topk, dim=[0, -1], dtype=[ops.uint16, ops.int32], into=[False, True])
def labels(dim: int, dtype: DataType, into: bool) -> Arguments:
    shape = (4, 40) if dim == 0 else (40, 4)
    targets = (Input(shape), Input(shape, dtype)) if into else None
    given = Input((40, 40), dtype, "wide")
    return call(Input((40, 40)), 4, dim, indices_tensor=given, output_tensor=targets)


refuses(
    ops.topk,
    k=(call(Input((2, 3)), 4), "k is 4"),
    dim=(call(Input((2, 3)), 1, 2), "dim is 2"),
    rank_0=(call(Input(()), 1), "rank 0"),
    labels=(
        call(Input((4,)), 1, indices_tensor=Input((3,), ops.int32)),
        "indices_tensor has shape",
    ),
    into=(call(Input((4,)), 1, out=(Input((1,)), Input((1,)))), "out[1] has dtype bfloat16"),
)


@timed(ops.topk, torch.topk, dim=[-1, 0])
def best_few(shape: Shape, dtype: DataType, dim: int) -> Arguments:
    return call(Input(shape, dtype), 8, dim)


def _sample(
    users: int, data: str = "normal", k: str = "between:1:70", p: float = 0.9, temp: float = 1
) -> list[Input]:
    return [
        Input((1, 1, users, 64), data=data),
        Input((1, 1, users, 64), ops.int32, "below:50000"),
        Input((users,), ops.uint32, k),
        Input((users,), data=f"equal:{p}"),
        Input((users,), data=f"equal:{temp}"),
    ]


@sweep(
    ops.sampling,
    users=[1, 32],
    data=["normal", "masked", "special", "constant"],
    p=[0, 0.5, 1],
    temp=[0, 2],
    seed=[None, 7],
)
def draws(users: int, data: str, p: float, temp: float, seed: int | None) -> Arguments:
    return call(*_sample(users, data, p=p, temp=temp), seed=seed)


refuses(
    ops.sampling,
    users=(call(*_sample(2)[:2], *_sample(3)[2:]), "k has shape (3,); expected (2,)"),
    labels=(call(_sample(2)[0], *_sample(3)[1:]), "input_indices_tensor has shape"),
    k=(call(*_sample(2, k="equal:0")), "k holds 0"),
)

_USERS = Input((3,), ops.uint32, "below:32")


@sweep(ops.manual_seed, form=["all", "one", "several", "each"])
def forms(form: str) -> Arguments:
    return {
        "all": call(42, device=DEVICE),
        "one": call(0, device=DEVICE, user_ids=7),
        "several": call(2**32 - 1, user_ids=_USERS),
        "each": call(Input((3,), ops.uint32, "wide"), user_ids=_USERS),
    }[form]


refuses(
    ops.manual_seed,
    negative=(call(-1, device=DEVICE), "seeds is -1"),
    device=(call(1), "device is missing"),
    users=(call(_USERS, user_ids=7), "expected user_ids of shape (3,)"),
)
