"""Whole runs of compiled functions: when they are compiled, what is checked, and what is said."""

import linecache
import math
import re
import signal
import textwrap
from pathlib import Path

import pytest

import pipeline
from pipeline.engine import plan
from pipeline.engine.native import arithmetic, choice, machine, program
from pipeline.engine.native.code import NotCompiled
from pipeline.engine.native.player import NativePlayer
from pipeline.engine.plain.player import PlainPlayer
from pipeline.runner import schedule
from pipeline.support import solution_cache
from tests.engine.native.harness import HEAD, KEY, seated
from tests.helpers import run_configs, snapshot, write
from tests.rules.games import save

WALK = """
SIDES, PRIZES = 6, {3: 2.5}

def play(goal=20, bag=[1]):
    at = 0
    while at < goal:
        at += d(SIDES)
    bag.append(at)
    return {"end": "on" if at == goal else "past", "prize": PRIZES.get(at - goal, 0), "n": len(bag)}
"""


@pytest.fixture
def compiling(monkeypatch):
    """Runs a script with `--engine die` and compiled, and returns what the second run has said."""
    monkeypatch.setattr(schedule, "LONG_SECONDS", 0)
    monkeypatch.setattr(plan, "TIMED_SECONDS", 1e-9)
    monkeypatch.setattr(choice, "WORTH_TRANSLATING", 0)
    monkeypatch.setattr(choice, "_histories", choice.defaultdict(lambda: choice._History(math.inf)))

    def run(text, keys="", game="game.py:play", status=0):
        save(HEAD + textwrap.dedent(text), "configs/game.py")
        words = write(f"game: {game}\nexact: no\ntrials: 3000\n{keys}"), "--workers", 1, "--fresh"
        plain, expected = run_configs(*words, "--engine", "die", status=status), snapshot()
        compiled = run_configs(*words, status=status)
        assert snapshot() == expected
        errors = [re.findall("error: .*", one.stderr) for one in (plain, compiled)]
        assert errors[0] == errors[1]
        return compiled.stderr

    return run


def test_a_sweep_has_the_same_counts_and_compiles_once(compiling, monkeypatch):
    sources, real = [], machine._object_code
    machine.compiled.cache_clear()
    monkeypatch.setattr(solution_cache, "read", lambda keys: {})
    monkeypatch.setattr(machine, "_object_code", lambda text: sources.append(text) or real(text))
    said = compiling(WALK, "goal: [5, 30]\nsides: [4, 2000]\nbag: ['[1, 2]', '[7, 8, 9]']")
    assert "was played at compiled speed." in said
    assert "Python" not in said
    assert len(sources) == 1


def test_the_code_is_kept_on_disk(monkeypatch):
    monkeypatch.setattr(solution_cache, "WORTH_KEEPING", 0)
    text = program.of(seated("return d(77)")).text
    machine.compiled.__wrapped__(text)
    monkeypatch.setattr(machine, "_object_code", None)
    assert machine.compiled.__wrapped__(text)


def test_a_loop_as_a_game(compiling):
    script = """
        wins, tally, sixes = 0, Counter(), []
        for _ in range(1000):
            a, b = d(), d()
            wins += a > b
            tally[a - b] += 1
            for face in a, b:
                if face == 6:
                    sixes.append(random.choice([0.1, "miss"]))
    """
    assert "was played at compiled speed." in compiling(script, game="game.py")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("x = random.gauss(0, 1)", "because configs/game.py:9 has `random.gauss(0, 1)`, which is"),
        ("x = 7**23 // d()", "has `7 ** 23`, which goes beyond the numbers of compiled code"),
        ("x = math.tan(1) if d() == 1 else 0", "% in plain Python, because configs/game.py:9 has"),
    ],
)
def test_a_long_run_names_the_line(compiling, line, said):
    assert said in compiling(f"def play():\n    {line}\n    return x > d()")


def test_a_short_run_is_not_compiled(monkeypatch):
    monkeypatch.setattr(program, "of", lambda *_: pytest.fail("it is compiled"))
    monkeypatch.setattr(choice, "WORTH_COMPILING", 1e6)  # however slow the machine is
    monkeypatch.setattr(plan, "TIMED_SECONDS", 0)
    save(HEAD + WALK)
    assert len(pipeline.simulate("game.py:play", bag="[1]", exact="no", trials=500, workers=1))


def test_a_large_function_is_not_compiled_for_a_short_run():
    with pytest.raises(NotCompiled, match="too large to compile for so short a run"):
        program.of(seated("return sorted([d(), d()])"), seconds=0.01)


@pytest.mark.parametrize(
    "mistake",
    [
        "return 1 // (d(900) - 1)",
        "return d() if d(900) > 1 else True",
        "return [d()] * (1 + (d(900) == 1))",
        "if d(900) > 1:\n        return d()",
        "if d(900) == 1:\n        BAG[0] += 1\n    return BAG[0]",
    ],
)
def test_a_rare_mistake_is_told_as_python_tells_it(compiling, monkeypatch, mistake):
    monkeypatch.setattr("pipeline.games.from_rules.first_trials.SAMPLE", (3, 3000))
    played, real = [], NativePlayer.play
    monkeypatch.setattr(NativePlayer, "play", lambda *all: played.append(1) or real(*all))
    assert "error: " in compiling(f"BAG = [0]\ndef play():\n    {mistake}", "seed: 1", status=2)
    assert played


@pytest.mark.parametrize("result", ["d() * d() > 9", "d() * d()"])
def test_a_wrong_translation_is_caught_and_played_again(compiling, monkeypatch, result):
    real = arithmetic.worked_out

    def wrong(out, sign, a, b):
        is_planted = sign is arithmetic.ast.Mult and not out.frame.is_ours
        return real(out, arithmetic.ast.Add if is_planted else sign, a, b)

    monkeypatch.setattr(arithmetic, "worked_out", wrong)
    assert "is played again in plain Python" in compiling(f"def play(): return {result}")


def test_a_fault_of_our_own_is_told_and_changes_nothing(compiling, monkeypatch):
    monkeypatch.setattr(arithmetic, "worked_out", None)
    assert re.search("internal fault.*is not compiled", compiling("def play(): return d() + 1"))


def test_two_games_take_turns_with_one_memory():
    games = seated("return d() + 0.5"), seated("return 'ab'[d(2) - 1], d(3)")
    players = [NativePlayer(PlainPlayer(game), program.of(game)) for game in games]
    for game, native in [*zip(games, players, strict=True)] * 2:
        ours, plain = (one.play(KEY, 5, 70_000) for one in (native, PlainPlayer(game)))
        assert (ours.outcomes == plain.outcomes).all()
        assert all((ours.column(name) == row).all() for name, row in plain.statistics.items())


@pytest.mark.parametrize("line", ["x = 7 - x", "x = d()"])
def test_an_endless_trial_comes_back_to_python_where_ctrl_c_is_heard(monkeypatch, line):
    game = seated(f"x = d()\nwhile x and IS_ENDLESS:\n    {line}\nreturn x", "IS_ENDLESS = 0")
    game.rules.function.__globals__["IS_ENDLESS"] = 1
    monkeypatch.setattr(PlainPlayer, "result", lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        NativePlayer(PlainPlayer(game), program.of(game)).play(KEY, 0, 1)


@pytest.mark.parametrize(
    ("old", "new"),
    [("return win", "return lose"), ("== 1:", "!= 1:"), ("    lose += 1", "        lose += 1")],
)
def test_a_source_that_has_been_edited_is_not_compiled(old, new):
    start = "win, lose = 1, 0\nif d() == 1:\n    win += 1\nlose += 1\n"
    game = seated(f"{start}if d() > 1:\n    return win\nreturn lose")
    assert program.of(game)
    file = Path(game.rules.function.__code__.co_filename)
    file.write_text(file.read_text().replace(old, new))
    linecache.clearcache()
    with pytest.raises(NotCompiled, match="source is not known"):
        program.of(game)


def test_compiled_code_that_is_no_quicker_is_given_up(monkeypatch):
    monkeypatch.setattr("pipeline.engine.native.player.PATIENCE", -1)
    game = seated("return d()")
    assert NativePlayer(PlainPlayer(game), program.of(game), pace=10).play(KEY, 0, 9)
    with pytest.raises(NotCompiled, match="no quicker"):
        NativePlayer(PlainPlayer(game), program.of(game), pace=0).play(KEY, 0, 9)
