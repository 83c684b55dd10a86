import torch
from elsewhere import register_op


def scale(x: torch.Tensor) -> torch.Tensor: ...


register_op(op_name="scale", op_func=scale, mutates_args=[])
