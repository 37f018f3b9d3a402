name: Op proposal
description: Propose an op, with a working Python reference
title: "Add the op: "
labels: [ttnn]
body:
  - type: input
    id: signature
    attributes:
      label: Name, family and signature
      placeholder: "elliott (unary): elliott(input_tensor)"
    validations:
      required: true
  - type: textarea
    id: reference
    attributes:
      label: Reference
      description: A torch function that runs, and one call with its result. It becomes the fallback.
      render: python
    validations:
      required: true
  - type: textarea
    id: edges
    attributes:
      label: Edge cases
      description: Dtypes, empty tensors, NaN and infinities, and the calls that must be refused.
  - type: textarea
    id: use
    attributes:
      label: Which model needs it
