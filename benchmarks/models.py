"""The commands that `run.py` times for saved models. docs/models.md has the method."""

import importlib.util
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

PRETRAINED = "sentence-transformers/all-MiniLM-L6-v2"
# A square matrix of this side takes 2 GB.
LARGE_WIDTH = 22_500

# Each script gives a `model` and its `inputs`. They run in processes of their own, since a child's peak memory starts
# from its parent's.
_PRETRAINED = f"""
import transformers
model = transformers.AutoModel.from_pretrained("{PRETRAINED}", return_dict=False)
inputs = (torch.randint(1000, (1, 12)),)
"""
_UNTRAINED = """
model = torch.nn.Transformer(d_model=256, batch_first=True)
inputs = (torch.rand(2, 16, 256), torch.rand(2, 12, 256))
"""
_ONE_LAYER = """
model = torch.nn.Sequential(torch.nn.Linear({width}, {width}), torch.nn.ReLU())
inputs = (torch.rand(1, {width}),)
"""
_SAVE = """
torch.export.save(torch.export.export(model.eval(), inputs), sys.argv[1])
torch.jit.save(torch.jit.trace(model, inputs, check_trace=False), sys.argv[2])
"""
_LOADERS = {".pt2": "torch.export.load", ".pt": "torch.jit.load"}


class Contest(NamedTuple):
    """Two command lines to time side by side."""

    title: str
    one: list[str]
    other: list[str]


def against_loading(folder: Path) -> list[Contest]:
    """`supports` against importing torch and loading the model once. It is a real network if one can be had."""
    if importlib.util.find_spec("transformers") is None:
        models = _save(_UNTRAINED, folder / "untrained-transformer")
    else:
        models = _save(_PRETRAINED, folder / PRETRAINED.rpartition("/")[2])
    contests = []
    for model in models:
        loader = _LOADERS[model.suffix]
        load = [sys.executable, "-W", "ignore", "-c", f"import sys, torch; {loader}(sys.argv[1])", str(model)]
        contests.append(Contest(f"`supports {model.name}`, against `{loader}`", _supports(model), load))
    return contests


def against_tiny_weights(folder: Path) -> list[Contest]:
    """`supports` on 2 GB of weights against the same graph with 80 bytes of them. This writes 4 GB into `folder`."""
    large = _save(_ONE_LAYER.format(width=LARGE_WIDTH), folder / "large")
    tiny = _save(_ONE_LAYER.format(width=4), folder / "tiny")
    return [
        Contest(f"`supports` on a 2 GB `{one.suffix}`, against tiny weights", _supports(one), _supports(other))
        for one, other in zip(large, tiny, strict=True)
    ]


def _save(script: str, stem: Path) -> list[Path]:
    models = [Path(f"{stem}{suffix}") for suffix in _LOADERS]
    command = [sys.executable, "-W", "ignore", "-c", f"import sys, torch\n{script}{_SAVE}", *map(str, models)]
    subprocess.run(command, check=True)
    return models


def _supports(model: Path) -> list[str]:
    return [sys.executable, "-m", "schemacheck", "supports", "--no-config", str(model)]
