"""A real Dask scheduler and real workers, on loopback."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from pipeline.runner import cluster, schedule
from pipeline.version import __version__
from tests.helpers import ROOT, cli, run_configs, snapshot, write
from tests.rules.games import RACE, save, source
from tests.runner.processes import CHUNK, HURRIED, command, started, wait_for_checkpoint

DASK = [sys.executable, "-m", "dask"]
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


# A worker that learns or compiles a game however short the run is.
EAGER = """
from pipeline.engine import plan
from pipeline.engine.native import choice, program
plan.PLAIN_SECONDS, plan.MOST_LOST, plan.TIMED_SECONDS = 0, 1e9, 1e-9
choice.WORTH_COMPILING, choice.WORTH_TRANSLATING, program.LINES_A_SECOND = 0, 0, 1e99
"""


@contextlib.contextmanager
def new_scheduler(folder):
    note = folder / "scheduler.json"
    words = ["scheduler", *LOCAL, "--port", 0, "--scheduler-file", note]
    with started(*DASK, *words, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (note.exists() and note.read_text().endswith("}")):
            time.sleep(0.05)
        process.address = json.loads(note.read_text())["address"]
        yield process


@pytest.fixture
def scheduler(tmp_path):
    with new_scheduler(tmp_path) as process:
        yield process


@contextlib.contextmanager
def worker(scheduler, *more, threads=1, **options):
    words = ["worker", scheduler.address, *LOCAL, "--nthreads", threads, "--no-nanny", *more]
    with started(*DASK, *words, **options) as process:
        assert any("Registered to" in line for line in process.stderr)
        threading.Thread(target=process.stderr.read, daemon=True).start()  # or the pipe would fill
        yield process


@pytest.fixture(scope="module")
def remote(tmp_path_factory):
    """The words of a run on a worker with three threads, which the harmless tests share."""
    with (
        new_scheduler(tmp_path_factory.mktemp("cluster")) as scheduler,
        worker(scheduler, "--preload", EAGER, threads=3, cwd="/"),
    ):
        yield "run", "--fresh", "--scheduler", scheduler.address, "--format", "csv"


def other_code_first():
    """An environment that imports from the folder `other`, and then from the tree under test."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(["other", str(ROOT)])}


def test_counts_equal_the_local_ones_also_when_a_worker_is_killed(scheduler, monkeypatch):
    monkeypatch.setattr(schedule, "seconds_for", lambda *_: 0.0)  # a dry run then plays nothing
    write("game: pig\nplayer1: optimal\nwin_above: 40\ntrials: 1e13")
    remote = ["run", "--scheduler", scheduler.address]
    with worker(scheduler) as doomed, worker(scheduler), started(*HURRIED, *remote) as run:
        before = wait_for_checkpoint(run)
        doomed.kill()
        doomed.wait()
        for _ in range(3):  # after which the checkpoint is one that was saved since the kill
            before = wait_for_checkpoint(run, before)
        # The lost chunks were among those in flight. Go on until the checkpoint has passed them.
        wait_for_checkpoint(run, before + 2 * schedule.CHUNKS_PER_WORKER * CHUNK)
        scheduler.kill()
        assert run.wait(120) == 3
        messages = run.stderr.read()
    assert "has failed" in messages
    assert "Traceback" not in messages

    listed = cli("run", "--dry-run", "--format", "csv").stdout
    done = int(listed.strip().rpartition(",")[2])
    write(f"game: pig\nplayer1: optimal\nwin_above: 40\ntrials: {done}")
    assert "Nothing to play" in run_configs().stderr
    from_cluster = snapshot()
    run_configs("--fresh")
    assert snapshot() == from_cluster


def test_a_whole_run(remote):
    run_configs(write("game: [yahtzee, two-bust]\nseed: 1..3\ntrials: 1e5"))
    local = snapshot()
    assert command(*remote).returncode == 0
    assert snapshot() == local


def test_conditions_measures_and_paired_variants(remote):
    save(source("return End(x=sum(play.roll(self.dice)))", "dice: int = 1"), "configs/game.py")
    entries = "[{game: craps, given: [all, win]}, {game: game.py, dice: [1, 2], exact: no}]"
    run_configs(
        write(f"paired: yes\nmeasure: {{blank: none}}\ntrials: 600\nexperiments: {entries}")
    )
    local = snapshot()
    assert command(*remote).returncode == 0
    assert snapshot() == local


def test_a_worker_of_another_version_beside_a_good_one(scheduler):
    write("game: yahtzee")
    remote = ["run", "--scheduler", scheduler.address]
    with worker(scheduler):
        shutil.copytree(ROOT / "pipeline", "other/pipeline")
        Path("other/pipeline/version.py").write_text('__version__ = "0.1"')
        with worker(scheduler, env=other_code_first()):
            assert f"is 0.1, and here it is {__version__}" in cli(*remote, status=3).stderr

        shutil.copy(ROOT / "pipeline/version.py", "other/pipeline")
        with Path("other/pipeline/games/yahtzee/kernel.py").open("a") as kernel:
            kernel.write("LANES = 256\n")
        with worker(scheduler, env=other_code_first()):
            assert f"{__version__} has other code than here" in cli(*remote, status=3).stderr


def test_a_game_that_is_not_solved_goes_as_it_is_in_memory(remote):
    save("SIDES = 900", "configs/board.py")
    step = "return End(x=1000 // (play.roll(40, board.SIDES)[0] - self.fatal))"
    save(source(step, "fatal: int = 0", "import board"), "configs/game.py")
    run_configs(write("game: game.py\ntrials: 600"))
    local = snapshot()
    cli(*remote)
    assert snapshot() == local
    write("game: game.py\nfatal: 99\ntrials: 1e5")
    said = cli(*remote, status=2).stderr
    assert "game.py:5: ZeroDivisionError" in said
    assert "pipeline replay configs/game.py fatal=99 seed=0 trial=" in said


def test_each_thread_has_its_own_dice_for_a_function(remote, monkeypatch):
    monkeypatch.setattr(schedule, "LONG_SECONDS", 0)
    walk = "sum(random.randint(1, SIDES) for _ in range(30)) + (random.random() < 0.3)"
    save(f"import random\nSIDES = 6\ndef play():\n    return {walk}", "configs/game.py")
    run_configs(write("game: game.py:play\nsides: [20, 40]\ntrials: 5000\nexact: no"))
    local = snapshot()
    for engine, how in {"vector": "at compiled speed.", "die": "in plain Python."}.items():
        assert how in cli(*remote, "--engine", engine).stderr
        assert snapshot() == local


def test_another_python_is_refused_by_name(scheduler):
    Path("other").mkdir()
    Path("other/sitecustomize.py").write_text(
        "import platform\nplatform.python_version = lambda: '3.99.0'"
    )
    write("game: yahtzee")
    with worker(scheduler, env=other_code_first()):
        assert (
            "runs Python 3.99.0" in run_configs("--scheduler", scheduler.address, status=3).stderr
        )


def test_a_game_of_ones_own_goes_as_arrays_to_workers_that_lack_its_file(remote, monkeypatch):
    monkeypatch.setattr(cluster, "LARGE_KERNEL", 2000)
    save(RACE, "configs/race.py")
    run_configs(write("game: race.py\ntarget: [3, 12]\ntrials: 1000"))
    local = snapshot()
    for engine in ("vector", "die"):
        cli(*remote, "--engine", engine)
        assert snapshot() == local


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(cluster, "SILENT_SECONDS", 4)
    monkeypatch.setattr(cluster, "LOOK_SECONDS", 0.2)


def after_the_first_chunk(monkeypatch, action):
    add, actions = schedule.Job.add, [action]
    monkeypatch.setattr(schedule.Job, "add", lambda *a: (actions and actions.pop()(), add(*a))[1])


def test_a_frozen_worker_is_passed_over(scheduler, impatient, monkeypatch):
    run_configs(write("game: yahtzee\nseed: 1..40\ntrials: 1e4"))
    local = snapshot()
    with worker(scheduler) as frozen, worker(scheduler):
        after_the_first_chunk(monkeypatch, lambda: frozen.send_signal(signal.SIGSTOP))
        run_configs("--fresh", "--scheduler", scheduler.address)
    assert snapshot() == local


def test_a_frozen_scheduler_ends_the_run(scheduler, impatient, monkeypatch):
    def freeze():
        scheduler.send_signal(signal.SIGSTOP)
        monkeypatch.setattr(cluster, "SILENT_SECONDS", 0.3)

    write("game: yahtzee\ntrials: 1e12")
    with worker(scheduler):
        after_the_first_chunk(monkeypatch, freeze)
        assert "has not answered" in run_configs("--scheduler", scheduler.address, status=3).stderr


DEADLY = """
import os, pathlib, sys
def hook(event, arguments):
    if event == "import" and arguments[0].endswith("yahtzee.params"):
        with pathlib.Path("deaths").open("a+") as deaths:
            if deaths.tell() < {}:
                print(file=deaths, flush=True)
                os._exit(9)
sys.addaudithook(hook)
"""


@pytest.mark.parametrize(("deaths", "status"), [(4, 0), (99, 3)])
def test_a_chunk_outlives_its_workers_but_not_for_ever(deaths, status, scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "LOOK_SECONDS", 0.2)
    monkeypatch.setattr(cluster, "MAX_LOSSES", 2 if status else cluster.MAX_LOSSES)
    save(DEADLY.format(deaths), "other/sitecustomize.py")
    write("game: yahtzee\ntrials: 99")
    words = ["worker", scheduler.address, *LOCAL, "--nthreads", 1]  # with a nanny, who restarts it
    with started(*DASK, *words, env=other_code_first(), stderr=subprocess.DEVNULL) as nanny:
        said = run_configs("--scheduler", scheduler.address, status=status).stderr
        nanny.terminate()
        nanny.wait(60)
    assert ("workers keep dying" in said) == bool(status)
    assert len(Path("deaths").read_text()) >= min(deaths, 2)


def test_a_cluster_without_workers_is_not_waited_for_for_ever(scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.5)
    write("game: yahtzee")
    assert "has no workers" in run_configs("--scheduler", scheduler.address, status=3).stderr


def test_a_scheduler_out_of_reach(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    write("game: yahtzee")
    with socket.socket() as ours:  # a port that we hold, and on which nothing listens
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        assert "cannot be reached" in run_configs("--scheduler", address, status=3).stderr
    assert not Path("results").exists()


def test_without_dask_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    write("game: yahtzee")
    assert ".[cluster]" in run_configs("--scheduler", "anything", status=3).stderr
