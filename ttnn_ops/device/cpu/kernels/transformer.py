"""The softmax of attention scores: float32 scores, then the kernel of softmax."""

from ttnn_ops.core.dtypes import DataType
from ttnn_ops.device.cpu.program import CPU, CpuProgram
from ttnn_ops.registry.expression import Apply, Expression
from ttnn_ops.registry.ops import transformer as ops
from ttnn_ops.registry.ops.normalization import softmax
from ttnn_ops.registry.plan import Operand, Plan


@ops.attention_softmax.kernel(CPU)
@ops.attention_softmax_.kernel(CPU)
def attention_softmax(plan: Plan[ops.Scores], program: CpuProgram) -> None:
    tensor, scale, mask = plan.attributes
    scores: Expression = tensor if scale == 1 else Apply("multiply", (tensor, scale))
    if mask is not None:
        scores = Apply("add", (scores, mask))
    if scores is not tensor:
        wide = program.scratch(tensor.shape, DataType.FLOAT32)
        program.pointwise(wide, scores)
        scores = Operand(tensor.spec.replace(dtype=wide.dtype), "scores", wide.slot, -1)
    softmax.kernels[CPU](Plan(plan.output, softmax.function(scores, -1).attributes), program)
