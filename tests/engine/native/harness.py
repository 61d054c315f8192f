"""Plays a function both compiled and in plain Python."""

import textwrap

from pipeline.engine.native import player, program
from pipeline.engine.native.player import NativePlayer
from pipeline.engine.plain.player import PlainPlayer
from pipeline.games.from_rules import functions
from pipeline.rules.diagnostics import CAUGHT
from tests.rules.games import save

KEY = (2026, 12)
HEAD = """
import enum, itertools, math, random
import numpy as np
from collections import Counter, defaultdict

def d(sides=6):
    return random.randint(1, sides)
"""


def seated(body, top=""):
    """The game whose function has this body."""
    inside = textwrap.indent(textwrap.dedent(body), "    ")
    text = f"{HEAD}{textwrap.dedent(top)}\ndef play():\n{inside}\n"
    names = {"__name__": "game"}
    exec(compile(text, save(text, f"game{abs(hash(text))}.py"), "exec"), names)
    return functions.from_memory(names["play"], {}).open({})


class Forgiving(PlainPlayer):
    """Gives a trial that raises a result of its own, so that later trials are compared too."""

    def result(self, trial):
        try:
            result = super().result(trial)
            self.understood(result)
        except CAUGHT:
            self.game.watch.snapshot.restore()
            return None, ("raised", 1), None
        return result


def rows(played):
    columns = {name: values.tolist() for name, values in played.statistics.items()}
    return played.outcomes.tolist(), columns


def compared(game, monkeypatch, trials=400, first=2**32 - 1000):
    """Assert that the trials are the same with no checks to mend them. Returns the player."""
    monkeypatch.setattr(player, "MOST_FOR_PYTHON", 1)
    monkeypatch.setattr(NativePlayer, "_check", lambda self, played: None)
    native = NativePlayer(Forgiving(game), program.of(game))
    played = native.play(KEY, first, trials)
    assert rows(played) == rows(Forgiving(game).play(KEY, first, trials))
    return native, played
