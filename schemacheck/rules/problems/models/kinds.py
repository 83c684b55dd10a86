"""The rows that saved models add to the table of uses."""

from __future__ import annotations

from collections.abc import Sequence

from schemacheck.library.declarations import Declaration
from schemacheck.library.uses.models import ExportedOperator, ModelUse, SavedModel, Schemaless, ScriptedOperator
from schemacheck.library.uses.use import Use
from schemacheck.rules.problems.faults import Judgement
from schemacheck.rules.problems.kind import UseKind
from schemacheck.rules.problems.models.exported import check_exported
from schemacheck.rules.problems.models.formats import check_format
from schemacheck.rules.problems.models.saving_side import doubting_new_models
from schemacheck.rules.problems.models.scripted import check_scripted
from schemacheck.rules.problems.subject import Subject

_NOUN = "model"


def _check_name_only(use: ModelUse, declarations: Sequence[Declaration], subject: Subject) -> Judgement:
    return Judgement(unchecked="the operator is there, but the model does not show how it is called")


def _check_nothing(use: Schemaless, declarations: Sequence[Declaration], subject: Subject) -> Judgement:
    return Judgement(unchecked=use.unchecked)


def _show_sites(use: ModelUse) -> str:
    return str(use.sites)


def _show_layout(model: SavedModel) -> str:
    return model.layout.value


def _names_no_overload(use: ScriptedOperator) -> bool:
    return True


MODEL_KINDS: dict[type[Use], UseKind] = {
    SavedModel: UseKind(noun=_NOUN, check=check_format, show=_show_layout, is_model=True, names_operator=False),
    Schemaless: UseKind(noun=_NOUN, check=_check_nothing, show=_show_sites, is_model=True, names_operator=False),
    ModelUse: UseKind(noun=_NOUN, check=_check_name_only, show=_show_sites, is_model=True),
    ExportedOperator: UseKind(noun=_NOUN, check=doubting_new_models(check_exported), show=_show_sites, is_model=True),
    ScriptedOperator: UseKind(
        noun=_NOUN,
        check=doubting_new_models(check_scripted),
        show=_show_sites,
        takes_any_overload=_names_no_overload,
        is_model=True,
    ),
}
