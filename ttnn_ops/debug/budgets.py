"""Error budgets: the one table that every comparison uses."""

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.registry.accuracy import Accuracy

#: How many representable values a result may lie from its rounded reference. A block format may
#: be one step of its block off. Every other dtype is exact.
ULPS = {
    Accuracy.EXACT: {DataType.BFLOAT16: 0, DataType.FLOAT32: 0},
    Accuracy.POINTWISE: {DataType.BFLOAT16: 1, DataType.FLOAT32: 4},
    Accuracy.COMPOSED: {DataType.BFLOAT16: 1, DataType.FLOAT32: 8},
    Accuracy.ACCUMULATED: {DataType.BFLOAT16: 2, DataType.FLOAT32: 8},
}

#: Without an op's inputs its floor is unknown. It is then taken as this many float32 epsilons of
#: the expected values' root mean square.
STAND_IN_FLOORS = {Accuracy.COMPOSED: 8, Accuracy.ACCUMULATED: 64}
