"""What machines do to a program: damaged caches, no memory, early signals, and Windows' ways."""

import os
import resource
import signal
import subprocess
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow.parquet as pq
import pytest

import pipeline
from pipeline.comparison import binomial, tables
from pipeline.runner import schedule
from pipeline.support import files
from tests.helpers import cli, python, run_configs, snapshot, write
from tests.runner.processes import command

COMPILED = """
import numpy as np
from pipeline.dice.histogram import count_in_turn
counters = np.zeros((3, 8), np.int64)
count_in_turn(counters, np.array([2, 2], np.{}))
print(counters.sum(), sum(count_in_turn.stats.cache_hits.values()))
"""


def compiled(dtype="uint8", **options):
    """Whether a small compiled function, run in a new process, came from the cache."""
    done = python(COMPILED.format(dtype), env=os.environ | {"NUMBA_CACHE_DIR": "cache"}, **options)
    assert (done.stdout[:2], done.stderr) == ("2 ", "")
    return done.stdout == "2 1\n"


def test_a_compile_cache_that_does_not_load_is_built_again():
    assert not compiled()
    (index,) = Path("cache").rglob("*.nbi")
    index.write_bytes(b"")
    assert not compiled()
    assert not compiled("uint16")
    first, second = sorted(Path("cache").rglob("*.nbc"))
    first.write_bytes(second.read_bytes())  # as two processes could leave it
    content = second.read_bytes()
    second.write_bytes(content[:-3000] + bytes(1000) + content[-2000:])
    assert [compiled(), compiled("uint16"), compiled()] == [False, False, True]


def test_a_compile_cache_that_cannot_be_written_is_done_without():
    assert not compiled(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)))


@pytest.mark.parametrize(
    ("error", "status", "said"),
    [
        (MemoryError, 3, "out of memory"),
        (EOFError, 4, "unexpected EOFError"),
        (KeyError, 4, "unexpected"),
    ],
)
def test_status_1_is_for_verdicts_alone(error, status, said, monkeypatch):
    def fail(*_):
        raise error

    monkeypatch.setattr(schedule, "play", fail)
    assert said in cli("simulate", "yahtzee", status=status).stderr


def test_also_when_a_library_cannot_be_imported():
    done = python("import sys; sys.modules['typer'] = None; from pipeline.cli import main; main()")
    assert (done.returncode, "Traceback" in done.stderr) == (4, False)
    assert command("check", "yahtzee", "hits=1", "trials=1e4").returncode == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("module", ["typer", "numpy"])
def test_a_signal_while_starting(number, module):
    done = python(
        "import os, sys\n"
        f"def send(): os.kill(os.getpid(), {int(number)})\n"
        f"sys.addaudithook(lambda event, a: event == 'import' and a[0] == {module!r} and send())\n"
        "sys.argv[1:] = ['exact', 'yahtzee']\n"
        "from pipeline.cli import main; main()"
    )
    assert (done.returncode, done.stderr) == (128 + number, "\nInterrupted.\n")


def test_distributions_are_written_a_part_at_a_time(monkeypatch):
    write("game: yahtzee\ntrials: 9\nseed: 1..30")
    whole = pipeline.run("configs", table="distributions")
    monkeypatch.setattr(tables, "ROWS_AT_ONCE", 20)
    run_configs()
    assert pq.read_metadata("results/distributions/test.parquet").num_row_groups == 10
    assert pipeline.load(table="distributions").equals(whole)


def test_a_rerun_writes_damaged_trials_again():
    run_configs(write("game: yahtzee\ntrials: 1e5\nrecord_trials: all"))
    path = Path("results/trials/test.parquet")
    whole, inside = (
        path.read_bytes(),
        pq.read_metadata(path).row_group(0).column(5).data_page_offset + 999,
    )
    path.write_bytes(whole[:inside] + bytes([whole[inside] ^ 1]) + whole[inside + 1 :])
    run_configs()
    assert path.read_bytes() == whole


def test_no_damage_to_a_footer_raises_anything_but_an_input_error():
    run_configs(write("game: yahtzee\ntrials: 9"))
    path = Path("results/rates/test.parquet")
    whole, refused = path.read_bytes(), 0
    for at in range(len(whole) - pq.read_metadata(path).serialized_size, len(whole), 61):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 2]) + whole[at + 1 :])
        try:
            with warnings.catch_warnings(action="ignore"):
                pipeline.load()
        except pipeline.InputError:
            refused += 1
    assert refused > 10


def test_the_folder_is_synced_after_a_rename(monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda handle: synced.append(os.fstat(handle).st_ino))
    run_configs(write("game: yahtzee\ntrials: 9"))
    assert synced.index(Path("results/rates").stat().st_ino) > synced.index(
        Path("results/rates/test.parquet").stat().st_ino
    )


def test_an_interval_whose_end_is_not_found_still_covers(monkeypatch):
    monkeypatch.setattr(
        binomial, "find_root", lambda *a, **k: SimpleNamespace(x=np.nan, success=False)
    )
    assert binomial.interval(45, 1000) == (0, 1)


@pytest.mark.parametrize("links", [True, False], ids=["NTFS", "FAT"])
@pytest.mark.parametrize("open_table", ["statistics", "trials"])
def test_a_file_that_is_open_in_windows_leaves_the_earlier_results_whole(
    links, open_table, monkeypatch
):
    run_configs(write("game: yahtzee\ntrials: 9\nrecord_trials: 9"))
    before, replace, unlink = snapshot(), Path.replace, Path.unlink

    def unless_open(place):
        if place.parent.name == open_table:
            raise PermissionError(13, "Access is denied")

    write("game: yahtzee\ntrials: 99")
    with monkeypatch.context() as windows:
        windows.setattr(files, "PAUSE_SECONDS", 0)
        windows.setattr(Path, "replace", lambda old, new: unless_open(new) or replace(old, new))
        windows.setattr(Path, "unlink", lambda path, **k: unless_open(path) or unlink(path, **k))
        if not links:
            windows.setattr(Path, "hardlink_to", lambda *_: unless_open(Path(open_table, "a")))
        assert "close any program that has it open" in run_configs(status=3).stderr
    assert snapshot() == before
    run_configs()
    assert pipeline.load()["trials"].item() == 99


def test_redirected_csv_is_utf_8_whatever_the_code_page():
    words = [
        "exact",
        "pig",
        "win_above=9",
        "strategies={骰é: always_roll}",
        "player1=骰é",
        "--format",
        "csv",
    ]
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert ",骰é,".encode() in subprocess.check_output(
        [sys.executable, "-m", "pipeline", *words], env=env
    )


def test_a_system_without_the_calls_of_linux(monkeypatch):
    monkeypatch.delattr(os, "sched_getaffinity", raising=False)
    monkeypatch.delattr(os, "sysconf")
    assert len(pipeline.run(write("game: yahtzee\ntrials: 9\nrolls: 1..2"))) == 2
