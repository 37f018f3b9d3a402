"""The classes of numerical behaviour. Each has one error budget, in the verdict's table."""

import enum


class Accuracy(enum.Enum):
    #: Data movement and conversion: every bit is right.
    EXACT = "exact"
    #: One elementary function or arithmetic operation.
    POINTWISE = "pointwise"
    #: A formula of several pointwise steps.
    COMPOSED = "composed"
    #: Sums, matrix products, norms and softmax.
    ACCUMULATED = "accumulated"
