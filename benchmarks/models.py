"""Times `supports` on a saved network against importing torch and loading it once. docs/models.md has the method.

Usage: python benchmarks/models.py [MODEL...]. With no model, it saves a Transformer in both formats first.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from run import Command, race

# In a process of its own, since a child's peak memory starts from its parent's.
SAVE = """
import sys, torch

class Translator(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = torch.nn.Embedding(8000, 512)
        self.transformer = torch.nn.Transformer(batch_first=True)
        self.project = torch.nn.Linear(512, 8000)

    def forward(self, source, target):
        return self.project(self.transformer(self.embed(source), self.embed(target)))

model, words = Translator().eval(), (torch.randint(8000, (2, 16)), torch.randint(8000, (2, 12)))
torch.export.save(torch.export.export(model, words), sys.argv[1])
torch.jit.save(torch.jit.trace(model, words, check_trace=False), sys.argv[2])
"""


def save_models(folder: Path) -> list[Path]:
    models = [folder / "transformer.pt2", folder / "transformer.pt"]
    subprocess.run([sys.executable, "-W", "ignore", "-c", SAVE, *map(str, models)], check=True)
    return models


def race_model(model: Path, rounds: int) -> None:
    loader = "torch.export.load" if model.suffix == ".pt2" else "torch.jit.load"
    ours = Command([sys.executable, "-m", "schemacheck", "supports", "--no-config", str(model)])
    theirs = Command([sys.executable, "-c", f"import sys, torch; {loader}(sys.argv[1])", str(model)])
    race(f"`supports {model.name}`, against `{loader}`", ours, theirs, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help=".pt2 or TorchScript files")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    print("| Work | schemacheck | Compared with | Time ratio | Memory ratio |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for model in options.models or save_models(Path(folder)):
            race_model(model.resolve(), options.rounds)


if __name__ == "__main__":
    main()
