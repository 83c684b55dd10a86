"""Telling the kinds of file apart, and refusing each that is no readable model in its own words."""

import io
import json
import pickle
import zipfile

import pytest

from schemacheck.library.places import Location
from schemacheck.library.uses.models import Layout
from schemacheck.readers.models.reader import read_model
from tests.fuzz.models import fuzz
from tests.support import models
from tests.support.models import archive, exported, node, package, program, scripted, tensor, uses_of

RELU = node("aten.relu.default", self=tensor())
GRAPH = json.dumps(program(RELU))
COMPILED = {"nodes": [{"name": "buf0", "node": {"target": "aten::cholesky"}}]}


@pytest.mark.parametrize(
    ("model", "layout", "version", "op"),
    [
        (exported(RELU), Layout.EXPORT, (8, 20), "aten::relu"),
        (package({"models/model.json": GRAPH}), Layout.EXPORT_PICKLED_WEIGHTS, (8, 20), "aten::relu"),
        (models.exported_flat(RELU, version=(8, 7)), Layout.EXPORT_FLAT, (8, 7), "aten::relu"),
        (scripted("return torch.relu(x)", version=10), Layout.SCRIPT, (10,), "aten::relu"),
        (package({"data/aotinductor/m/a.wrapper.json": json.dumps(COMPILED)}), Layout.COMPILED, (), "aten::cholesky"),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_the_entries_tell_the_format(model, layout, version, op):
    whole, use = uses_of(model)
    assert (whole.layout, whole.version, use.op) == (layout, version, op)


def with_wrong_checksum():
    return archive({"m/code/a.py": "class A:", "m/version": "3"}, zipfile.ZIP_STORED).replace(b"class", b"glass")


REFUSED = {
    "cut short": (exported(RELU)[:-40], "the archive is damaged: its list of entries cannot be read"),
    "empty": (b"", "the archive is damaged: the file is empty"),
    "wrong checksum": (with_wrong_checksum(), "the archive is damaged: code/a.py cannot be unpacked"),
    "bad JSON": (models.exported_json(GRAPH[:-5]), "damaged: models/model.json is not valid JSON"),
    "no nodes": (models.exported_json(GRAPH.replace("nodes", "knots")), "damaged: its graph lacks the field 'nodes'"),
    "bad code": (scripted("return return"), "damaged: in code/__torch__.py, line 5 is not TorchScript"),
    "no code": (archive({"m/constants.pkl": "", "m/data.pkl": ""}), "damaged: it is TorchScript with no code"),
    "bzip2": (archive({"m/code/a.py": "", "m/version": "3"}, zipfile.ZIP_BZIP2), "a way that torch does not read"),
    "checkpoint": (archive({"m/data.pkl": "", "m/version": "3"}), "a checkpoint from torch.save, which holds weights"),
    "old checkpoint": (pickle.dumps({}, 2), "a pickle, such as an old checkpoint"),
    "safetensors": (b"\2\0\0\0\0\0\0\0{}", "a safetensors file"),
    "ONNX": (b"\x08\x09\x12\x07pytorch", "an ONNX model, and that format is not read"),
    "ExecuTorch": (b"\x20\0\0\0ET12", "an ExecuTorch program (.pte), and that format is not read"),
    "GGUF": (b"GGUF\3\0\0\0", "a GGUF file"),
    "torch.package": (archive({"m/.data/extern_modules": ""}), "a torch.package archive"),
    "later .pt2": (package({"archive_version": "1"}), "a later version of the .pt2 format"),
    "no graph": (package({}), "this .pt2 archive holds no graph"),
    "LFS pointer": (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    "text": (b"m::f() -> ()", "not a zip archive"),
    "other zip": (archive({"a.txt": ""}), "Unpack it first"),
}


@pytest.mark.parametrize(("content", "said"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_read_is_refused_in_its_own_words(project, content, said):
    error = project.write({"m.pt": content}).refusal("supports m.pt")
    assert error.startswith("error: m.pt: ") and said in error


def test_a_model_is_known_by_its_content_and_never_read_in_a_folder(project):
    project.write({"zoo/model.bin": exported(node("aten.qr.default", self=tensor()))})
    assert project.run("lint zoo/model.bin --with torch:2.14").status == 1
    assert "no use of an operator" in project.refusal("lint zoo --with torch:2.14")


def test_weights_are_not_read():
    class Counting(io.BytesIO):
        taken = 0

        def read(self, size=-1):
            data = super().read(size)
            self.taken += len(data)
            return data

    entries = {"m/archive_format": "pt2", "m/data/weights/weight_0": bytes(5_000_000), "m/models/model.json": GRAPH}
    file = Counting(archive(entries, zipfile.ZIP_STORED))
    assert len(read_model(file, Location("m.pt2"))) == 2
    assert file.taken < 5_000


def test_the_bytecode_of_a_mobile_model_is_said_to_be_unchecked():
    uses = uses_of(models.scripted_code("", **{"m/bytecode.pkl": ""}))
    assert "mobile interpreter" in uses[-1].unchecked


def test_a_mutant_is_read_or_refused():
    assert 60 < fuzz(seed=0, rounds=400) < 340
