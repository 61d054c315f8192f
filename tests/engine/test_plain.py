"""A game that is not solved is played by its own step, with the same trials."""

import os
import random
import re
import signal
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pipeline
from pipeline import End, InputError, PipelineWarning
from pipeline.dice import stream
from pipeline.dice.stream import TrialDice, key_for
from pipeline.engine import plan
from pipeline.engine.graph import forecast, growth
from pipeline.engine.plain.player import PlainPlayer
from pipeline.engine.plain.words import Words
from pipeline.engine.traces import screening
from pipeline.records import Tally
from pipeline.rules import seats, validation
from pipeline.rules.trial import Trial
from pipeline.runner import pool
from pipeline.workflow import series
from tests.engine.native import harness
from tests.helpers import PIPELINE, cli, python, snapshot, write
from tests.rules.games import RACE, game, save, source
from tests.runner.processes import started

VOLLEY = source("return End('win', total=sum(play.roll(40)))")
ZERO = "def start(self): return 0"


def test_the_words_are_those_of_the_stream():
    key = stream.key_for(1, "any", 0)
    words = Words(key, 3, 2**32)
    for trial, roll in [(5, 0), (5, 71), (6, 3), (4000, 1), (9000, 0), (2**32 - 1, 5000)]:
        address = roll // 2 << stream.PAIR_SHIFT | 3 << stream.GROUP_SHIFT
        assert words.of(trial, roll)[roll] == stream.threefry((trial, address), key)[roll % 2]


@pytest.mark.parametrize(
    "label",
    ["craps", "risk", "shut-the-box player1=highest", "yahtzee-turn player1=random", "two-bust"],
)
def test_the_counts_are_the_same_either_way(label):
    key = ["statistic", "value", "hits"]
    solved, unsolved = (
        pipeline.simulate(label, exact=exact, trials=500, table="distributions")
        for exact in ("auto", False)
    )
    assert unsolved["exact"].isna().all()
    assert sorted(unsolved[key].values.tolist()) == sorted(
        solved.query("hits > 0")[key].values.tolist()
    )


def test_a_roll_too_wide_falls_back_with_one_notice():
    ran = cli("simulate", save(VOLLEY), "seed=1..3", "trials=2000", "--format", "csv")
    assert ran.stderr.count("is simulated and not solved: 40 dice") == 1
    rows = pipeline.simulate("game.py", trials=2000, table="statistics").iloc[0]
    assert rows[["exact_mean", "p_value", "p_adjusted", "exact_sd"]].isna().all()
    assert rows["verdict"] == "unsolved"
    assert rows["mean"] == pytest.approx(140, abs=5 * rows["std_error"])
    assert rows["sd"] == pytest.approx((40 * 35 / 12) ** 0.5, rel=5 / 4000**0.5)
    assert "too many ways" in cli("simulate", "game.py", "exact=yes", status=2).stderr
    assert "pipeline simulate" in cli("exact", "game.py", status=2).stderr


def test_a_loop_of_rolls_in_one_step_is_played():
    step = "n = 1\nwhile play.roll() != (6,):\n    n += 1\nreturn End(n=n)"
    row = pipeline.simulate(save(source(step)), trials=2000, table="statistics").iloc[0]
    assert row["mean"] == pytest.approx(6, abs=5 * row["std_error"])


def walk(dimensions):
    def step(at, play):
        moved = (*at[2:], at[1] + play.roll(1, 10)[0])
        return End() if at[0] == 0 else (at[0] - 1, *moved)

    return game(step, start=lambda self: (30, *[0] * dimensions), outcomes=["win"])


def test_play_shows_that_a_game_is_too_large_and_that_is_remembered(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(screening, "why_untraceable", lambda *_: "it cannot be learnt")
    with pytest.raises(InputError, match="play shows that the game has over"):
        pipeline.exact(walk(12))
    monkeypatch.setattr(plan, "Explorer", None)  # so that nothing can be explored
    with pytest.raises(InputError, match="play shows that the game has over"):
        pipeline.exact(walk(12))


def test_a_game_of_long_corridors_is_not_taken_for_a_large_one(monkeypatch):
    """It has 2,000 corridors of 100 positions, and the first 40 walks hardly ever meet."""

    def step(at, play):
        return (play.roll(1, 2000), 1) if at == 0 else End() if at[1] == 100 else (at[0], at[1] + 1)

    kind = seats.unseated(game(step), {})
    monkeypatch.setattr(forecast, "MAX_STEPS", 30_000)
    monkeypatch.setattr(growth, "USUAL", growth.USUAL._replace(positions=200_001))
    forecast.refuse_if_too_large(kind)
    monkeypatch.setattr(growth, "USUAL", growth.USUAL._replace(positions=50_000))
    with pytest.raises(BaseException, match="over 50,000 positions"):
        forecast.refuse_if_too_large(kind)


@pytest.mark.parametrize("name", ["game.py", "pig players=optimal"])
def test_a_solved_player_needs_a_solution(name):
    save(RACE)
    with pytest.raises(InputError, match=r"optimal needs a solution.*(steady or random|always_)"):
        pipeline.simulate(name, exact="no")


def test_a_built_in_game_without_end_is_still_refused():
    cli("simulate", "two-bust", "bust_faces=1..6", "exact=no", status=2)


def test_a_statistic_that_comes_late_is_0_before():
    step = "return End('win', rare=7) if play.roll(1, 3000) == (1,) else End()"
    write(f"game: ../{save(source(step))}\nexact: no\ntrials: 20000\nrecord_trials: all")
    hits = pipeline.run("configs")["hits"][0]
    rows = pipeline.load(table="distributions")
    assert rows[["value", "hits"]].values.tolist() == [[0, 20000 - hits], [7, hits]]
    assert Counter(pipeline.load(table="trials")["rare"]) == {0: 20000 - hits, 7: hits}


@given(st.lists(st.integers(-999, 999), min_size=40), st.data())
def test_bins_do_not_depend_on_the_chunks(values, data):
    def tally(part):
        return Tally(len(part), Counter({0: len(part)}), {"x": Counter(part)}).binned(24)

    cut = data.draw(st.integers(1, len(values) - 1))
    assert (tally(values[cut:]) + tally(values[:cut])).binned(24) == tally(values)


def test_binned_values_keep_their_mean_and_their_ends(monkeypatch):
    monkeypatch.setattr(series, "MAX_VALUES", 50)
    save(source("return End(x=play.roll(1, 10**6)[0] - 9999)"), "configs/game.py")
    row = pipeline.run(
        write("game: game.py\nexact: no\ntrials: 3000\nrecord_trials: all"), table="statistics"
    ).iloc[0]
    x, bins = pipeline.load(table="trials")["x"], pipeline.load(table="distributions")
    assert row[["mean", "sd", "least", "greatest"]].tolist() == pytest.approx(
        [x.mean(), x.std(), x.min(), x.max()], rel=1e-12
    )
    assert len(bins) <= 50
    assert bins["hits"].tolist() == [
        x.between(b.value, b.value_to).sum() for b in bins.itertuples()
    ]
    for table in ("statistics", "distributions"):
        asked = ["--table", table, "--format", "csv"]
        compared = cli("compare", *asked)
        assert compared.stdout == cli("run", *asked).stdout
    assert "no exact values to test against" in compared.stderr


@pytest.mark.parametrize("name", ["sd", "Least"])
def test_a_parameter_with_the_name_of_a_column_gets_a_prefix(name):
    cli("run", write("game: craps\ntrials: 99", "before"), "--format", "csv")
    before = pd.read_parquet("results/statistics")[name.lower()].item()
    save(source(f"return End(x=self.{name} * play.roll()[0])", f"{name}: int = 2"), "configs/g.py")
    pipeline.run(write("game: g.py\ntrials: 99"))
    for rows in (pd.read_parquet("results/statistics"), pipeline.load(table="statistics")):
        assert rows[f"my_{name}"].tolist() == [pd.NA, 2]
        assert rows[name.lower()][0] == before


def test_precision_takes_its_size_from_a_pilot_run():
    rows = pipeline.simulate("craps", exact=False, precision=0.02)
    assert (rows["ci_high"] - rows["ci_low"]).max() / 2 <= 0.02
    assert rows["trials"][0] < 1.1 * pipeline.simulate("craps", precision=0.02)["trials"][0]


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ("1 / 0", r"game.py:6: ZeroDivisionError.*At the position None; rolled 1"),
        ("return None", "a `return` is missing"),
        ("return End('wins')", "did you mean win"),
        ("play.count('x', float('nan'))", "game.py:6: .* must be a finite number"),
        ("random.random()", "uses the module random"),
        ("play.count('x'); return End(x=1)", "both to End and to play.count"),
    ],
)
def test_a_rare_mistake_is_worded_in_full_with_its_replay(fault, said):
    save(source(f"if play.roll(1, 300) == (1,):\n    {fault}\nreturn End()", "", "import random"))
    message = cli("simulate", "game.py", "exact=no", "seed=3", status=2).stderr
    assert re.search(said, message, re.S)
    replay = re.search(r"To see it: pipeline (replay game.py seed=3 trial=\d+)", message)[1]
    assert re.search(said, cli(*replay.split(), status=2).stderr, re.S)


def test_a_trial_without_end_is_named(monkeypatch):
    monkeypatch.setattr("pipeline.engine.plain.dealer.ROLLS_PER_TRIAL", 2**12)
    save(source("return position + play.roll()[0]", ZERO))
    said = cli("simulate", "game.py", "exact=no", status=2).stderr
    assert validation.TOO_MANY_ROLLS in said
    assert "trial=0" in said


def test_a_generator_of_its_own_is_noticed():
    own = random.Random(1)
    with pytest.raises(InputError, match="give different results"):
        pipeline.simulate(game(lambda at, play: End(x=own.getrandbits(40))), exact=False)


# The main process dawdles until a worker has been heard from, so that nothing depends on timing.
SPREAD = """
is_rare = type(True)(play.roll(1, 5000) == (1,))  # `type` keeps it from being learnt
if os.getpid() != MAIN:
    open("helped", "w").close()
    {}
elif not os.path.exists("helped"):
    time.sleep(0.001)
return End("win" if play.roll()[0] >= board.NEED else "lose")
"""
HEAD = "import os, time, board\nMAIN = os.getpid()"
two_cores = pytest.mark.skipif(os.cpu_count() < 2, reason="needs two cores")


@two_cores
@pytest.mark.parametrize("in_worker", ["pass", "os._exit(1)"])
def test_workers_give_the_counts_of_one_process(in_worker, monkeypatch, recwarn):
    monkeypatch.setattr(pool, "ALONE_SECONDS", 0)
    save("NEED = 5", "configs/board.py")
    save(source(SPREAD.format(in_worker), head=HEAD), "configs/game.py")
    pipeline.run(write("game: game.py\nexact: no\ntrials: 60000"))
    spread = snapshot()
    assert Path("helped").exists()
    assert [w.category for w in recwarn] == [PipelineWarning] * (in_worker != "pass")
    pipeline.run("configs", fresh=True, workers=1)
    assert snapshot() == spread


@two_cores
def test_ctrl_c_stops_a_step_that_never_returns_and_its_worker():
    save("NEED = 5", "board.py")
    stuck = "is_rare and os.write(2, b'%d\\n' % os.getpid())"
    save(source(SPREAD.format(f"if {stuck}:\n        while True: pass"), head=HEAD))
    with started(*PIPELINE, "simulate", "game.py", "exact=no", "trials=1e9") as run:
        worker = next(int(line) for line in run.stderr if line.strip().isdecimal())
        run.send_signal(signal.SIGINT)
        assert run.wait(60) == 130
        assert "Traceback" not in run.stderr.read()  # which ends when no worker is left
    assert worker != run.pid


@two_cores
def test_a_fault_that_only_a_worker_meets_is_not_blamed_on_the_game(monkeypatch):
    monkeypatch.setattr(pool, "ALONE_SECONDS", 0)
    save("NEED = 5", "board.py")
    save(source(SPREAD.format("is_rare and 1 / 0"), head=HEAD))
    with pytest.warns(PipelineWarning, match="on one core only: ZeroDivisionError"):
        assert pipeline.simulate("game.py", exact=False, trials=60000)["trials"][0] == 60000


def test_a_short_run_waits_for_no_compiler():
    code = (
        "import pipeline, numba.core.event as e\n"
        "with e.install_recorder('numba:compile') as r:\n"
        "    pipeline.simulate('craps', exact=False, trials=100)\n"
        "print(len(r.buffer))"
    )
    assert python(code, env=os.environ | {"NUMBA_CACHE_DIR": "empty"}).stdout == "0\n"


def test_a_long_shuffle_and_large_dice_make_no_kind_of_roll_for_each_size():
    body = "deck = list(range(9000))\nrandom.shuffle(deck)\nreturn deck[0], d(deck[1] + 2000)"
    game = harness.seated(body)
    player, trial = PlainPlayer(game), Trial(game, TrialDice(0, "long", 1))
    played = player.play(key_for(0, "long", 0), 0, 30)
    assert len(player.dealer._kinds) < 5
    list(trial.steps())
    assert trial.statistics == {name: row[1] for name, row in played.statistics.items()}
