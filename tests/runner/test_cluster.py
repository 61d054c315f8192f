"""A real Dask scheduler and real workers, on loopback."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from pipeline.runner import cluster
from pipeline.version import __version__
from tests.helpers import PIPELINE, ROOT, cli, snapshot, write
from tests.runner.processes import command, started, wait_for_checkpoint

DASK = [sys.executable, "-m", "dask"]
LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def scheduler():
    note = Path("scheduler.json")
    words = ["scheduler", *LOCAL, "--port", 0, "--scheduler-file", note]
    with started(*DASK, *words, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (note.exists() and note.read_text().endswith("}")):
            time.sleep(0.05)
        process.address = json.loads(note.read_text())["address"]
        yield process


@contextlib.contextmanager
def worker(scheduler, **options):
    words = ["worker", scheduler.address, *LOCAL, "--nthreads", 1, "--no-nanny"]
    with started(*DASK, *words, **options) as process:
        assert any("Registered to" in line for line in process.stderr)
        yield process


def test_counts_equal_the_local_ones_also_when_a_worker_is_killed(scheduler):
    write("game: pig\nplayer1: optimal\nwin_above: 40\ntrials: 1e13")
    remote = ["run", "--scheduler", scheduler.address]
    with worker(scheduler) as doomed, worker(scheduler), started(*PIPELINE, *remote) as run:
        before = wait_for_checkpoint(run)
        doomed.kill()
        # Its chunks were among those in flight, which are under two seconds of work. Go on until
        # the checkpoint, which is saved once a second, has passed them.
        for _ in range(5):
            before = wait_for_checkpoint(run, before)
        scheduler.kill()
        assert run.wait(120) == 3
        messages = run.stderr.read()
    assert "has failed" in messages
    assert "Traceback" not in messages

    listed = cli("run", "--dry-run", "--format", "csv").stdout
    done = int(listed.strip().rpartition(",")[2])
    write(f"game: pig\nplayer1: optimal\nwin_above: 40\ntrials: {done}")
    assert "Nothing to play" in cli("run").stderr
    from_cluster = snapshot()
    cli("run", "--fresh")
    assert snapshot() == from_cluster


def test_a_whole_run_and_then_a_worker_of_another_version(scheduler):
    cli("run", write("game: [yahtzee, two-bust]\nseed: 1..3"))
    local, remote = snapshot(), ["run", "--fresh", "--scheduler", scheduler.address]
    with worker(scheduler):
        assert command(*remote).returncode == 0
        assert snapshot() == local

        shutil.copytree(ROOT / "pipeline", "other/pipeline")
        Path("other/pipeline/version.py").write_text('__version__ = "0.1"')
        with worker(scheduler, env=os.environ | {"PYTHONPATH": "other"}):
            run = command(*remote)
    assert run.returncode == 3
    assert f"is 0.1, and here it is {__version__}" in run.stderr


def test_a_cluster_without_workers_is_not_waited_for_for_ever(scheduler, monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 0.5)
    write("game: yahtzee")
    assert "has no workers" in cli("run", "--scheduler", scheduler.address, status=3).stderr


def test_a_scheduler_out_of_reach(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    write("game: yahtzee")
    with socket.socket() as ours:  # a port that we hold, and on which nothing listens
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        assert "cannot be reached" in cli("run", "--scheduler", address, status=3).stderr
    assert not Path("results").exists()


def test_without_dask_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    write("game: yahtzee")
    assert ".[cluster]" in cli("run", "--scheduler", "anything", status=3).stderr
