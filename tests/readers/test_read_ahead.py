"""On a first run, a second process reads the C++ of every side."""

import os
import time

import pytest

from schemacheck.errors import Error
from schemacheck.readers.cpp.whole_side import SideReader
from schemacheck.readers.python.reader import PythonReader
from schemacheck.readers.read_ahead import FILES_WORTH_A_PROCESS
from tests.support.cores import needs_forks, share_eagerly

pytestmark = needs_forks

CHECK = "check --against git:HEAD --against git:HEAD~1"


def declaring(argument):
    return {"ops.cpp": f'TORCH_LIBRARY(m, m) {{ m.def("f(int {argument}) -> ()"); }}\n'}


@pytest.fixture
def library(project, monkeypatch):
    """Its three sides differ in their C++."""
    filler = {f"filler/{number}.{suffix}": "\n" for number in range(FILES_WORTH_A_PROCESS) for suffix in ("py", "cpp")}
    project.commit(filler | declaring("first"))
    project.commit(declaring("second"))
    project.write(declaring("third"))
    monkeypatch.setenv("SCHEMACHECK_NO_CACHE", "1")
    share_eagerly(monkeypatch, idle_cores=1)
    return project


def watch_cpp_readings(monkeypatch, log, before_each=lambda: None):
    """Returns a function that gives the process of each reading so far."""
    read = SideReader.read
    log.touch()

    def logged(self, request):
        with log.open("a") as file:
            print(os.getpid(), file=file)
        before_each()
        return read(self, request)

    monkeypatch.setattr(SideReader, "read", logged)
    return lambda: [int(line) for line in log.read_text().split()]


def assert_gone(pid):
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def assert_both_renames(run):
    assert run.status == 1
    assert "f(int first)" in run.out and "f(int second)" in run.out


def test_no_side_is_read_twice_and_the_process_ends_with_the_run(library, monkeypatch, tmp_path_factory):
    readers = watch_cpp_readings(monkeypatch, tmp_path_factory.mktemp("log") / "pids")
    assert_both_renames(library.run(CHECK))
    second_process = readers()[0]
    assert second_process != os.getpid()
    assert readers() == [second_process] * 3
    assert_gone(second_process)


def test_the_first_process_reads_the_sides_that_the_second_did_not_reach(library, monkeypatch, tmp_path_factory):
    first_process = os.getpid()

    def die_on_the_second_side():
        if os.getpid() != first_process and len(readers()) == 2:
            os.kill(os.getpid(), 9)

    readers = watch_cpp_readings(monkeypatch, tmp_path_factory.mktemp("log") / "pids", die_on_the_second_side)
    assert_both_renames(library.run(CHECK))
    assert [pid == first_process for pid in readers()] == [False, False, True, True]


def test_an_error_ends_the_process_and_does_not_wait_for_it(library, monkeypatch, tmp_path_factory):
    readers = watch_cpp_readings(monkeypatch, tmp_path_factory.mktemp("log") / "pids", lambda: time.sleep(600))

    def fail_once_the_other_is_at_work(self, request):
        while not readers():
            time.sleep(0.005)
        raise Error("cannot read Python")

    monkeypatch.setattr(PythonReader, "read", fail_once_the_other_is_at_work)
    assert "cannot read Python" in library.refusal(CHECK)
    assert_gone(readers()[0])
