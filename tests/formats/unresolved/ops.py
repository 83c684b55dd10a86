import typing

import torch
from elsewhere import Options, schema_for

if typing.TYPE_CHECKING:
    torch.library.define("demo::stub", "(Tensor x) -> Tensor")

torch.library.define("demo::pad", schema_for("pad", 1))


@torch.library.custom_op("demo::tile", mutates_args=())
def tile(x: torch.Tensor, options: Options) -> torch.Tensor: ...
