"""A game is the code that its author sees."""

import code
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pipeline
from pipeline.support import pickling
from tests.helpers import cli, python
from tests.rules.games import save, source

WINS = 'return End("win" if play.roll()[0] >= {} else "lose")'
WAYS = {
    "import": ("board.py", "import board", WINS.format("board.NEED")),
    "from": ("board.py", "from board import NEED", WINS.format("NEED")),
    "in the step": ("board.py", "", "import board\n" + WINS.format("board.NEED")),
    "package": ("lib/board.py", "import lib.board", WINS.format("lib.board.NEED")),
    "standard name": ("code.py", "import code", WINS.format("code.NEED")),
    "importlib": (
        "board.py",
        "import importlib\nboard = importlib.import_module('board')",
        WINS.format("board.NEED"),
    ),
    "sys.path": (
        "deep/board.py",
        "import os, sys\nsys.path.insert(0, os.path.dirname(__file__) + '/deep')\nimport board",
        WINS.format("board.NEED"),
    ),
}


@pytest.mark.parametrize("way", WAYS)
def test_each_game_has_its_own_modules_and_an_edit_is_seen(way):
    module, head, step = WAYS[way]
    path = sys.path.copy()
    for folder, need in (("a", 2), ("b", 6)):
        save(f"NEED = {need}", f"{folder}/{module}")
        save(source(step, head=head), f"{folder}/game.py")
        save("game: game.py\ntrials: 10", f"{folder}/{folder}.yaml")
    cli("run", "a", "b")
    stored = pd.read_parquet("results/rates").query("outcome == 'win'")
    assert stored["exact_fraction"].tolist() == ["5/6", "1/6"]
    save("NEED = 4", f"b/{module}")
    assert pipeline.exact("b/game.py")["exact_fraction"][0] == "1/2"
    assert (sys.modules["code"], sys.path, "board" in sys.modules) == (code, path, False)


def test_a_file_called_like_a_library_can_import_that():
    save(source(WINS.format("statistics.mode([6])"), head="import statistics"), "statistics.py")
    assert pipeline.exact("statistics.py")["exact_fraction"][0] == "1/6"


SESSION = """
import functools, pathlib, board
from pipeline.support import pickling
board.TARGET = 5
def late():
    import board
    return board.TARGET
ways = [lambda: board.TARGET, board.plain, board.cached, late, board.Board]
pathlib.Path("parcel").write_bytes(pickling.pack(ways))
"""
BOARD = """
import functools, other
TARGET = 1
def plain(): return TARGET
@functools.cache
def cached(depth=2): return cached(depth - 1) if depth else TARGET
class Board:
    @functools.cached_property
    def target(self): return TARGET
    def __repr__(self): return str(self.target)
"""


def test_another_process_sees_what_the_session_has_changed():
    save(BOARD, "board.py")
    save("import board", "other.py")
    assert python(SESSION).stderr == ""
    worker = python(
        "from pipeline.support.pickling import unpack\n"
        "print([way() for way in unpack(open('parcel', 'rb').read())])"
    )
    assert (worker.stdout, worker.stderr) == ("[5, 5, 5, 5, 5]\n", "")


NEIGHBOUR = """
import csv, enum, importlib.metadata, pickle
with open(__file__) as f:
    reader = csv.reader(f)
class Blade(enum.Enum):
    DAGGER = 4, 1
    def __init__(self, sides, edge):
        self.sides, self.edge = sides, edge
def version():
    return importlib.metadata.version("numpy")
"""


def test_a_neighbour_travels_with_all_that_can_be_sent():
    from pipeline.games.from_rules import loader

    save(NEIGHBOUR, "board.py")
    save(source("return board", head="import board"))
    Path("parcel").write_bytes(pickling.pack(loader.load(Path("game.py"), "", {}).code))
    worker = python(
        "from pipeline.support.pickling import unpack\n"
        "board = unpack(open('parcel', 'rb').read())().step(0, 0)\n"
        "print(board.Blade.DAGGER.edge, board.version())\n"
        "getattr(board, 'reader', None)"
    )
    assert worker.stdout.split() == ["1", np.__version__]
    assert "board.reader cannot be sent" in worker.stderr


@pytest.mark.parametrize(
    "load", ["pickle.loads(Path('die').read_bytes())", "pd.read_pickle('die')"]
)
def test_a_neighbours_class_can_be_unpickled(load):
    save("class Die:\n    need = 0", "board.py")
    python("import board, pickle; d = board.Die(); d.need = 5; pickle.dump(d, open('die', 'wb'))")
    head = "import pickle, pandas as pd, board\nfrom pathlib import Path\n"
    head += f"DIE = {load}\nassert type(DIE) is board.Die"
    save(source(WINS.format("DIE.need"), head=head))
    assert pipeline.exact("game.py")["exact_fraction"][0] == "1/3"
    assert "board" not in sys.modules


def test_a_game_from_a_file_travels_without_its_files():
    from pipeline.games.from_rules import loader

    save("NEED = 6", "board.py")
    save(source("import board\nreturn board.NEED", head="import board"))
    Path("parcel").write_bytes(pickling.pack(loader.load(Path("game.py"), "", {}).code))
    Path("board.py").unlink()
    worker = python(
        "from pipeline.support.pickling import unpack\n"
        "print(unpack(open('parcel', 'rb').read())().step(0, 0))"
    )
    assert (worker.stdout, worker.stderr) == ("6\n", "")


def test_a_class_is_not_taken_for_a_function_that_differs_in_case():
    save(
        "import random\nfrom pipeline import End, Rules\n"
        "def walk():\n    return {'by_function': random.randint(1, 2)}\n"
        "class Walk(Rules):\n    def step(self, _, play):\n"
        "        return End(by_class=play.roll()[0])\n"
    )
    for name, statistic in ("Walk", "by_class"), ("walk", "by_function"):
        rows = pipeline.exact(f"game.py:{name}", table="statistics")
        assert rows["statistic"].tolist() == [statistic]
