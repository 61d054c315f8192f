"""Real processes, for the tests of faults."""

import contextlib
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

from tests.helpers import PIPELINE


@contextlib.contextmanager
def started(*command, **options):
    """A process that is gone afterwards, whatever the test does."""
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True} | options
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def command(*words, **options):
    return subprocess.run(
        [*PIPELINE, *words], capture_output=True, text=True, timeout=300, **options
    )


def wait_for_checkpoint(run, beyond=0):
    """The trials in the first checkpoint that has more than so many."""
    path, deadline = Path("results/.cache/checkpoints.sqlite"), time.monotonic() + 120
    while run.poll() is None and time.monotonic() < deadline:
        if path.exists():
            with (
                contextlib.closing(sqlite3.connect(path)) as database,
                contextlib.suppress(sqlite3.Error),
            ):
                (trials,) = database.execute("SELECT max(trials) FROM tallies").fetchone()
                if (trials or 0) > beyond:
                    return trials
        time.sleep(0.05)
    run.kill()
    return pytest.fail(f"no checkpoint came: {run.stderr.read()}")
