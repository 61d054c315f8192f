"""Chooses the baseline of paired variants, and sums up how each differs from it trial by trial."""

import contextlib
import functools
import operator
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from pipeline.analysis.conditions import narrowed
from pipeline.comparison import paired
from pipeline.description import Contrast
from pipeline.errors import InputError
from pipeline.games.definition import Definition
from pipeline.records import Tally
from pipeline.workflow.solved import Solved


def with_baselines(experiments: Sequence[Solved], wanted: Sequence[str]) -> list[Solved]:
    """Give each paired variant its game's baseline: the one that is `wanted`, or else the first."""
    by_game: dict[Definition, list[Solved]] = defaultdict(list)
    for solved in (solved for solved in experiments if solved.experiment.is_paired):
        by_game[solved.experiment.game].append(solved)
    baselines = {game: _baseline(variants, wanted) for game, variants in by_game.items()}
    found = []
    for solved in experiments:
        baseline = baselines[solved.experiment.game] if solved.experiment.is_paired else solved
        is_baseline = baseline.experiment.label == solved.experiment.label
        found.append(solved if is_baseline else replace(solved, baseline=baseline))
    return found


def _baseline(variants: Sequence[Solved], wanted: Sequence[str]) -> Solved:
    with contextlib.suppress(InputError):  # the view says what is wrong with it
        rows = pd.DataFrame([solved.experiment.cells for solved in variants]).convert_dtypes()
        return variants[next(iter(narrowed(rows, wanted).index), 0)]
    return variants[0]


def contrasts(runs: Sequence[Solved]) -> dict[str, list[Contrast]]:
    """For each label that has a baseline, the contrast of every outcome and statistic.

    Seeds are pooled, and a run that is only the start of a longer one is left out.
    """
    longest: dict[str, dict[int, Solved]] = defaultdict(dict)
    for solved in sorted(runs, key=lambda solved: solved.trials):
        if solved.tally.trials:
            longest[solved.experiment.label][solved.experiment.seed] = solved
    found = {}
    for label, by_seed in longest.items():
        if baseline := next(iter(by_seed.values())).baseline:
            theirs = longest.get(baseline.experiment.label, {})
            sizes = [{seed: run.trials for seed, run in side.items()} for side in (by_seed, theirs)]
            found[label] = paired.contrasts(
                baseline.experiment.label,
                _pooled(by_seed),
                _pooled(theirs),
                [*next(iter(by_seed.values())).setup.outcomes],
                [*baseline.setup.outcomes],
                has_same_trials=sizes[0] == sizes[1],
            )
    return found


def _pooled(by_seed: dict[int, Solved]) -> Tally:
    return functools.reduce(operator.add, (run.tally for run in by_seed.values()), Tally())
