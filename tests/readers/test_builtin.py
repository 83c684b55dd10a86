import re

import pytest

from schemacheck import files
from schemacheck.readers import builtin
from tests.support.models import side_of

RELEASES = builtin.releases()


def test_every_minor_release_is_there_once():
    names = [release.name for release in RELEASES]
    assert names == ["1.10", "1.11", "1.12", "1.13", *(f"2.{minor}" for minor in range(len(names) - 4))]
    assert "2.14" in names


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_release_is_a_whole_registry_of_the_version_that_its_file_names(release):
    side = side_of(release.spec)
    [credit] = side.credits
    assert re.match(rf"the registry of PyTorch {release.version}\b", credit)
    assert len(side.operators) > 3000 and side.upgraders is not None


def test_the_list_of_namespaces_is_that_of_the_releases():
    texts = [files.read_text(release.path) for release in RELEASES]
    assert {name for text in texts for name in re.findall(r"\n(\w+)::", text)} == builtin.NAMESPACES


def test_a_release_has_its_tags_and_upgraders():
    side = side_of("torch:2.7")
    assert "core" in side.operators["aten::add.Tensor"][0].tags
    assert any(text.startswith("aten::linspace(") for text in side.upgraders)


def test_a_release_is_named_with_or_without_its_patch(project):
    assert project.report("check torch:2.7.1 --against torch:2.7 --only aten::add")["findings"] == []


@pytest.mark.parametrize(
    ("spec", "said"), [("torch:9.9", "These are: 1.10, 1.11,"), ("torch:2.7.0", "nearest is torch:2.7, which is 2.7.1")]
)
def test_a_release_that_is_not_there_is_refused_with_those_that_are(project, spec, said):
    assert said in project.refusal(f"diff {spec} torch:2.13")


def test_part_of_a_release_is_that_part_of_the_whole():
    part = builtin.read_part(builtin.release_named("torch:2.7"), ["aten::add.Tensor", "aten::div", "m::absent"])
    whole = side_of("torch:2.7")

    def schemas(side, start):
        return sorted(one.text for one in side.declarations() if one.text.startswith(start))

    for start in ("aten::add.", "aten::add(", "aten::div."):
        assert schemas(part, start) == schemas(whole, start) != []
    assert {name.partition("::")[0] for name in part.operators} == {name.partition("::")[0] for name in whole.operators}
    assert (part.upgraders, part.credits) == (whole.upgraders, whole.credits)


@pytest.mark.parametrize(
    ("version", "name"),
    [("2.7.0", "2.7"), ("2.13.0+cpu", "2.13"), ("2.1.2.post104", "2.1"), ("2.7.0a0+git1234", None), ("9.9.0", None)],
)
def test_the_release_that_a_version_names(version, name):
    assert getattr(builtin.release_of_version(version), "name", None) == name


@pytest.mark.parametrize(
    ("names", "shown"),
    [("2.4", "2.4"), ("1.13 2.0 2.1", "1.13 to 2.1"), ("1.10 1.11 2.4 2.9 2.10", "1.10 to 1.11, 2.4 and 2.9 to 2.10")],
)
def test_ranges(names, shown):
    assert builtin.format_ranges([builtin.release_named(name) for name in names.split()]) == shown
