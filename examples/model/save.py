"""Saves whitener.pt2, a tiny model that calls `torch.qr`. It needs PyTorch 2.13, since 2.14 removed that operator."""

from pathlib import Path

import torch


class Orthogonalise(torch.nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        q, _ = torch.qr(x)
        return q


class Whitener(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = torch.nn.Linear(4, 3)
        self.orthogonalise = Orthogonalise()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.orthogonalise(self.project(x).relu())


if __name__ == "__main__":
    torch.manual_seed(0)
    program = torch.export.export(Whitener(), (torch.rand(5, 4),))
    for node in program.graph.nodes:
        # A stack trace would put the paths of whoever ran this into the file.
        node.meta.pop("stack_trace", None)
    torch.export.save(program, Path(__file__).with_name("whitener.pt2"))
