"""Work that is shared between processes gives the same as work that is not."""

import os
import select
import signal
import subprocess
import sys
import time

import pytest

from schemacheck.trees import second_process
from schemacheck.trees.cache import Cache
from schemacheck.trees.sharing import SpareWork, map_shared
from tests.support.cores import needs_forks, share_eagerly

pytestmark = needs_forks


@pytest.fixture
def forks(monkeypatch):
    return share_eagerly(monkeypatch, idle_cores=1)


@pytest.fixture
def cache():
    return Cache(may_fork=True)


def who_did(cache, item):
    return cache.shelf("test").remember(item, os.getpid)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize("has_memory_files", [True, False])
def test_a_second_process_fills_the_shelves(cache, forks, monkeypatch, has_memory_files):
    if not has_memory_files:
        monkeypatch.delattr(os, "memfd_create", raising=False)
    with SpareWork(cache, lambda: who_did(cache, "it")) as spare:
        assert spare.start()
        assert cache.shelf("test").find("it") is None
    assert who_did(cache, "it") != os.getpid()


@pytest.mark.parametrize("fail", [lambda: 1 / 0, lambda: os.kill(os.getpid(), 9)])
def test_a_second_process_that_fails_leaves_the_work_to_the_first(cache, forks, fail, capfd):
    with SpareWork(cache, lambda: (who_did(cache, "it"), fail())) as spare:
        assert spare.start()
    assert who_did(cache, "it") == os.getpid()
    assert capfd.readouterr() == ("", "")


def test_the_first_step_can_be_used_while_the_second_is_being_done(cache, forks, tmp_path):
    used = tmp_path / "used"
    steps = lambda: who_did(cache, "first"), lambda: (wait_until(used.exists), who_did(cache, "second"))
    with SpareWork(cache, *steps) as spare:
        assert spare.start()
        spare.wait_for_step()
        assert who_did(cache, "first") != os.getpid()
        assert cache.shelf("test").find("second") is None
        assert not second_process.idle_cores().take()
        used.touch()
    assert who_did(cache, "second") == who_did(cache, "first")
    assert [second_process.idle_cores().take() for _ in range(2)] == [True, False]


@pytest.mark.parametrize("fail", [lambda: 1 / 0, lambda: os.kill(os.getpid(), 9)])
def test_the_steps_before_a_failure_are_kept(cache, forks, fail):
    with SpareWork(cache, lambda: who_did(cache, "before"), fail, lambda: who_did(cache, "after")) as spare:
        assert spare.start()
    assert who_did(cache, "before") != os.getpid()
    assert who_did(cache, "after") == os.getpid()


def test_a_large_result_does_not_hold_up_the_next_step(cache, forks, tmp_path):
    large, done = os.urandom(5_000_000), tmp_path / "done"
    with SpareWork(cache, lambda: cache.shelf("test").keep("large", large), done.touch) as spare:
        assert spare.start()
        wait_until(done.exists)
    assert cache.shelf("test").find("large") == large


def test_results_arrive_when_the_caller_ignores_its_children(cache, forks):
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        with SpareWork(cache, lambda: who_did(cache, "it")) as spare:
            assert spare.start()
    finally:
        signal.signal(signal.SIGCHLD, before)
    assert who_did(cache, "it") != os.getpid()


@pytest.mark.parametrize("closed", ["<&-", "2>&-", "<&- 2>&-"])
def test_results_arrive_when_the_run_began_with_a_stream_closed(closed):
    program = """
from schemacheck.trees.second_process import SecondProcess
process = SecondProcess([lambda: b"first", lambda: b"second"])
print(process.next_result(), process.next_result())
"""
    run = subprocess.run(["sh", "-c", f'"$0" -c "$1" {closed}', sys.executable, program], capture_output=True)
    assert run.stdout == b"b'first' b'second'\n"


def test_the_library_never_forks(forks):
    cache = Cache()
    assert map_shared(cache, lambda item: who_did(cache, item), range(9)) == [os.getpid()] * 9
    assert not SpareWork(cache, list).start() and not forks


def test_a_core_is_busy_until_its_work_is_done(cache, forks, tmp_path):
    done = tmp_path / "done"
    with SpareWork(cache, lambda: wait_until(done.exists)) as first, SpareWork(cache, list) as second:
        assert first.start()
        assert not second.start()
        done.touch()
        wait_until(second.start)
    assert [second_process.idle_cores().take() for _ in range(2)] == [True, False]


def test_an_error_in_the_block_ends_the_second_process(cache, forks, tmp_path):
    def endless():
        (tmp_path / str(os.getpid())).touch()
        time.sleep(600)

    with pytest.raises(ZeroDivisionError), SpareWork(cache, endless) as spare:
        spare.start()
        wait_until(lambda: any(tmp_path.glob("[0-9]*")))
        raise ZeroDivisionError
    with pytest.raises(ProcessLookupError):
        os.kill(int(next(tmp_path.glob("[0-9]*")).name), 0)


def test_two_processes_take_the_items_from_both_ends(cache, forks, tmp_path):
    def work(item):
        def once():
            (tmp_path / str(item)).touch(exist_ok=False)
            if item == 2:
                wait_until((tmp_path / "3").exists)
            return item, os.getpid()

        return cache.shelf("test").remember(item, once)

    results = map_shared(cache, work, range(8))
    assert [(item, pid == os.getpid()) for item, pid in results] == [(item, item <= 2) for item in range(8)]


def test_items_that_are_in_the_cache_are_not_shared(cache, forks):
    for item in range(1, 20):
        who_did(cache, item)
    assert map_shared(cache, lambda item: who_did(cache, item), range(20)) == [os.getpid()] * 20
    assert not forks


def test_work_that_waits_gets_the_idle_core_first(cache, forks, tmp_path):
    done = tmp_path / "done"
    with SpareWork(cache, lambda: (wait_until(done.exists), who_did(cache, "other"))) as waiting:
        assert map_shared(cache, lambda item: who_did(cache, item), range(9), waiting) == [os.getpid()] * 9
        done.touch()
    assert who_did(cache, "other") != os.getpid()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_no_process_outlives_a_run_that_is_killed(tmp_path, ending):
    program = """
import os, time
from pathlib import Path
from schemacheck.trees.second_process import SecondProcess

def endless():
    Path(str(os.getpid())).touch()
    time.sleep(60)

def with_a_fork():
    process = SecondProcess([endless])
    endless()

first, second = SecondProcess([with_a_fork]), SecondProcess([endless])
time.sleep(60)
"""
    # Every fork inherits one end of this pipe, so the other end closes with the last of them.
    watched, inherited = os.pipe()
    with subprocess.Popen([sys.executable, "-c", program], cwd=tmp_path, pass_fds=[inherited]) as run:
        os.close(inherited)
        wait_until(lambda: len(list(tmp_path.glob("[0-9]*"))) == 3)
        run.send_signal(ending)
    with open(watched, "rb") as pipe:
        assert select.select([pipe], [], [], 30)[0]
