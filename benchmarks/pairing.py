"""How often the interval of a paired difference holds the exact value, and how much it gains."""

from collections.abc import Iterator

import pandas as pd

import pipeline

COLUMNS = ["sweep", "trials", "rows with an interval", "of which cover", "width", "alarm at 5%"]
SWEEPS = {
    "Pig, holding at 9 or 10": "pig win_above=20 player1=hold_turn_9,hold_turn_10",
    "Yahtzee in 3 rolls or 4": "yahtzee rolls=3,4",
    "the best 3 of 4 or of 5 dice": "4d6kh3,5d6kh3",
    "the same, given over 12": "roll formula=4d6kh3,5d6kh3 given='total > 12'",
    "craps, given a win or over 2 rolls": "craps 'given=win,rolls > 2'",
    "a die or its mirror image": "1d6,7-1d6",
}


def coverage(seeds: int) -> Iterator[list[str]]:
    """The width is the median ratio to the unpaired one. An alarm is a wrong `reading`."""
    for name, sweep in SWEEPS.items():
        for trials in (100, 10_000):
            runs = [_differences(sweep, seed, trials, paired=True) for seed in range(seeds)]
            rows = pd.concat(runs)
            given = rows.dropna(subset="ci_low")
            covered = given["exact"].between(given["ci_low"], given["ci_high"]).mean()
            ratio = (
                _width(runs[0]) / _width(_differences(sweep, 0, trials, paired=False))
            ).median()
            alarms = sum(map(_misreads, runs)) / seeds
            shares = f"{len(given) / len(rows):.0%}", f"{covered:.1%}"
            yield [name, f"{trials:,}", *shares, f"{ratio:.2f}", f"{alarms:.1%}"]


def _differences(sweep: str, seed: int, trials: int, paired: bool) -> pd.DataFrame:
    keys = {"seed": seed, "trials": trials, "paired": paired, "alpha": 0.05, "workers": 1}
    return pipeline.simulate(sweep, table="differences", **keys)


def _width(rows: pd.DataFrame) -> pd.Series:
    return rows["ci_high"] - rows["ci_low"]


def _misreads(rows: pd.DataFrame) -> bool:
    too_high = (rows["reading"] == "higher") & (rows["exact"] < 1e-12)
    too_low = (rows["reading"] == "lower") & (rows["exact"] > -1e-12)
    return bool((too_high | too_low).any())
