"""The rules that only saved models can break. Every run lists the rules, so this module imports no check."""

from __future__ import annotations

from schemacheck.rules.rule import problem_rule

MODEL_DIFFERS = problem_rule(
    id="model-differs",
    summary="A saved model loads and runs, and computes something else.",
    why=(
        "A model does not save the arguments that equal their default, and a .pt2 loader drops the arguments that it "
        "does not know. So a changed default, or a renamed or inserted argument, changes the result with no error."
    ),
    fix="Restore the argument as it was when the model was saved, or save the model again.",
    example=(
        "A .pt2 passes `shift=3.0` to `scale(Tensor x, float shift=0.)`. The argument is then renamed to `bias`. "
        "The model still loads, and computes with `bias=0.0`."
    ),
)

MODEL_FORMAT = problem_rule(
    id="model-format",
    summary="A release of PyTorch cannot read a saved model's archive.",
    why="The layout of a .pt2 archive and the version of a TorchScript one have changed between releases.",
    fix="Run the model on a release that reads it, or save it again with the release that must run it.",
    example="A .pt2 that PyTorch 2.13 saved is checked with `--with torch:2.7`, which reads only an earlier layout.",
)
