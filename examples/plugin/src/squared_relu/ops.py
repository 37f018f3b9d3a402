"""Stage 1: the op's rule and its fallback."""

from typing import Unpack

from ttnn_ops.core.tensor import Tensor
from ttnn_ops.registry.accuracy import Accuracy
from ttnn_ops.registry.expression import Expression, unary
from ttnn_ops.registry.operation import op
from ttnn_ops.registry.placement import Compute
from ttnn_ops.registry.plan import Plan


@op(accuracy=Accuracy.POINTWISE, family="unary")
def squared_relu(input_tensor: Tensor, **placement: Unpack[Compute]) -> Plan[Expression]:
    r"""Square each positive element, and replace the others with zero: :math:`\max(x, 0)^2`.

    Example:
        >>> x = ttnn_ops.from_torch(torch.tensor([-1.0, 3.0]), device=device)
        >>> ttnn_ops.to_torch(ttnn_ops.squared_relu(x))
        tensor([0., 9.])
    """
    return unary("squared_relu", input_tensor)


squared_relu.fallback(lambda x: x.relu().square())
