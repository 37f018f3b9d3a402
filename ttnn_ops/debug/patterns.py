"""What the wrong elements of a result have in common."""

import torch

from ttnn_ops.debug.chunks import CHUNK_ELEMENTS, chunks

HEAT_MAP_SIZE = (48, 96)


def _as_rows(values: torch.Tensor) -> torch.Tensor:
    return values.reshape(-1, values.shape[-1] if values.ndim else 1)


def _sample(values: torch.Tensor) -> torch.Tensor:
    return next(chunks(values.shape)).of(values).double()


def describe(expected: torch.Tensor, actual: torch.Tensor, wrong: torch.Tensor) -> str:
    """Return the pattern in words, such as "only the last 3 columns are wrong"."""
    count = int(wrong.sum())
    if not count:
        return ""
    if count == 1 and wrong.numel() > 1:
        return "one element is wrong"
    where = _place(_as_rows(wrong), count)
    if where:
        return where
    return _relation(expected, actual) or (
        "every element is wrong" if count == wrong.numel() else "the wrong elements are scattered"
    )


def _place(wrong: torch.Tensor, count: int) -> str:
    for noun, hit in (("column", wrong.any(0)), ("row", wrong.any(1))):
        indices, total = hit.nonzero().view(-1), len(hit)
        first, last = int(indices[0]), int(indices[-1])
        span = last - first + 1
        # A few scattered elements also touch few rows, so the lines must be well filled.
        if 2 * span > total or 2 * count < span * (wrong.numel() // total):
            continue
        if span == 1:
            return f"only {f'the last {noun}' if last == total - 1 else f'{noun} {first}'} is wrong"
        if last == total - 1:
            return f"only the last {span} {noun}s are wrong"
        return f"only {noun}s {first} to {last} are wrong"
    tail = wrong.numel() - int(wrong.view(-1).byte().argmax())
    if 2 * tail <= wrong.numel() and 2 * count > tail:
        return f"only the last {tail} elements are wrong"
    return ""


def _relation(expected: torch.Tensor, actual: torch.Tensor) -> str:
    wanted, found = _sample(expected), _sample(actual)
    finite = wanted.isfinite() & found.isfinite()
    if found.isnan().all():
        return "the result is all NaN"
    if not found.any():
        return "the result is all zeros"
    if actual.ndim > 1 and actual.numel() <= 64 * CHUNK_ELEMENTS:
        flipped = _sample(expected.mT.reshape(actual.shape))
        if (found - flipped).norm() < 0.02 * (found - wanted).norm():
            return "the result is transposed"
    wanted, found = wanted[finite], found[finite]
    if len(wanted) < 3:
        return ""
    error = found - wanted
    noise = torch.finfo(actual.dtype).eps * found.norm() if actual.is_floating_point() else 0
    tolerance = min(0.3 * error.norm(), max(noise, 0.01 * error.norm()))
    scale = wanted.dot(found) / wanted.dot(wanted)
    if (found - scale * wanted).norm() <= tolerance:
        return f"the result is a constant scale of the reference: {scale:.6g} times it"
    if (error - error.mean()).norm() <= tolerance:
        return f"the result has a constant offset of {error.mean():.4g}"
    centred = wanted - wanted.mean()
    scale = centred.dot(found) / centred.dot(centred)
    offset = (found - scale * wanted).mean()
    if (found - scale * wanted - offset).norm() <= tolerance:
        return f"the result has a constant scale and offset: {scale:.4g} * reference {offset:+.4g}"
    return ""


def heat_map(wrong: torch.Tensor) -> list[list[int]]:
    """Return the percentage of wrong elements in each cell of a coarse grid, rounded up.

    Columns follow the last dimension, and rows all the others.
    """
    rows = _as_rows(wrong)
    height, width = map(min, rows.shape, HEAT_MAP_SIZE)
    cells = []
    for band in rows.tensor_split(height):
        parts = band.sum(0).tensor_split(width)
        cells.append([-(-100 * int(part.sum()) // (len(part) * len(band))) for part in parts])
    return cells
