"""From solved experiments to the results of a config: its tables, and its games described."""

import dataclasses
import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import pandas as pd

from pipeline.analysis.conditions import values_asked
from pipeline.comparison import joint, tables
from pipeline.comparison.tables import Answered, Tables
from pipeline.config import questions
from pipeline.config.experiment import Config, Experiment
from pipeline.description import GIVEN, Description
from pipeline.errors import InputError
from pipeline.games import names, registry
from pipeline.games.definition import Definition, SolveOptions
from pipeline.records import Distribution
from pipeline.store import columns, frames
from pipeline.store.frames import Results
from pipeline.support.expressions import spell
from pipeline.support.limits import USUAL_CONDITIONS
from pipeline.workflow import pairing, unsampled
from pipeline.workflow.solver import Solved, is_chance, solve


def exact(
    config: Config,
    wanted: Collection[str] = (),
    conditions: int = USUAL_CONDITIONS,
    where: Sequence[str] = (),
    pair: Sequence[str] = (),
) -> Results:
    """The exact answers alone: `rates`, `statistics`, and any further tables that are `wanted`."""
    config = questions.with_pair(config, pair)
    policies = bool(set(wanted) & set(columns.POLICIES))
    most = conditions if columns.RULE in wanted else None
    listed_to = math.ceil(max(values_asked(where, "value"), default=0))
    options = SolveOptions(
        "distributions" in wanted, policies, conditions=most, listed_to=listed_to
    )
    experiments = with_zeros(distinct(solve(config, options)))
    found = tables.exact_tables(answered(config, experiments), wanted)
    return _results(config, experiments, found | policy_tables(experiments))


def compared(config: Config, experiments: Sequence[Solved], wanted: Collection[str]) -> Results:
    """The tested tables, and `distributions` if it is `wanted`."""
    found = tables.compared_tables(answered(config, experiments), config.alpha, wanted)
    return _results(config, experiments, found)


def with_zeros(experiments: Sequence[Solved]) -> list[Solved]:
    """The experiments, each with every statistic of its game. One that it never counts is 0.

    They are for making tables, and not for playing: a kernel gives only what it counts.
    """
    by_game: dict[Definition, list[Solved]] = defaultdict(list)
    for solved in experiments:
        by_game[solved.experiment.game].append(solved)
    every = {game: _statistics(game, group) for game, group in by_game.items()}
    return [_with_statistics(solved, every[solved.experiment.game]) for solved in experiments]


def _statistics(game: Definition, variants: Sequence[Solved]) -> list[str]:
    """The statistics that all variants of a game share. Formulas have each their own, so none."""
    about = game.description
    if not about.from_rules:
        return []
    listed = sorted((solved.setup.statistics for solved in variants), key=len, reverse=True)
    found = dict.fromkeys(itertools.chain(*listed, game.extras.counters), "")
    is_known = all(solved.exact or solved.tally.trials for solved in variants)
    if is_known and not found and not any(solved.setup.outcomes for solved in variants):
        raise InputError(f"{about.file or about.name}: {names.NOTHING_TO_COUNT}")
    names.check(dataclasses.replace(about, statistics=found))
    measures = dict(variants[0].experiment.question.measures)
    return sorted(found, key=measures.__contains__)


def _with_statistics(solved: Solved, statistics: Sequence[str]) -> Solved:
    if len(statistics) <= len(solved.setup.statistics):
        return solved
    setup, exact = dataclasses.replace(solved.setup, statistics=statistics), solved.exact
    if exact:
        own = dict(zip(solved.setup.statistics, exact.distributions, strict=True))
        laws = [own.get(name) or Distribution.of_zero() for name in statistics]
        exact = dataclasses.replace(exact, distributions=laws)
    return dataclasses.replace(solved, setup=setup, exact=exact)


def _results(config: Config, experiments: Sequence[Solved], found: Tables) -> Results:
    """Tables in the form in which they are stored, with what a reader needs to know of them."""
    games = described(experiments)
    games = {n: dataclasses.replace(g, **config.card_keys.get(n, {})) for n, g in games.items()}
    columns.refuse_clashes(games.values())
    tables.set_intervals_of_chances(found["statistics"], games)
    every = [*registry.described(), *games.values()]
    conformed = {name: frames.conform(rows, name, every) for name, rows in found.items()}
    if experiments[0].experiment.question.pair:
        conformed[columns.JOINT] = _joint(config, experiments, list(games.values()))
    return Results(config.name or "", conformed, games, config.title, config.alpha, config.source)


def _joint(
    config: Config, experiments: Sequence[Solved], games: Sequence[Description]
) -> pd.DataFrame:
    pairs = [
        joint.Pairs(a.key, s.experiment.question, a.outcomes, s.exact_pairs, a.tally)
        for a, s in zip(answered(config, experiments), experiments, strict=True)
    ]
    layout = columns.layout("rates", games)
    head = list(itertools.takewhile("outcome".__ne__, layout))
    rows = joint.table(pairs, config.alpha, head)
    absent = {*columns.KEY, columns.PLAYED} - set(rows)
    rows = frames.fit(rows, {name: layout[name] for name in head if name not in absent})
    return rows.astype(dict.fromkeys(rows.filter(["outcome", "verdict"]), frames.TEXT))


def policy_tables(experiments: Sequence[Solved]) -> Tables:
    """What the solved players do, in each table that has any such rows."""
    parts = defaultdict(list)
    for solved in distinct(experiments):
        for name, rows in solved.policies.items():
            if rows:
                frame = pd.DataFrame(rows, copy=False)
                parts[name].append(frame.assign(experiment=solved.experiment.label))
    return {name: pd.concat(rows, ignore_index=True) for name, rows in parts.items()}


def distinct(experiments: Sequence[Solved]) -> list[Solved]:
    """One experiment for each label."""
    return list({solved.experiment.label: solved for solved in experiments}.values())


def answered(config: Config, experiments: Sequence[Solved]) -> list[Answered]:
    """What the tables are made from. Only a played experiment has a seed and trials in its key."""
    found = []
    for solved in experiments:
        experiment, trials = solved.experiment, solved.tally.trials
        run = {"config": config.name, "seed": experiment.seed, "trials": trials}
        key = (run if trials else {}) | experiment.cells
        if GIVEN in experiment.asked_with:
            chance = 1.0 if experiment.question.given is None else solved.chance_given
            key |= {columns.EXACT_GIVEN: chance} | (
                {columns.PLAYED: solved.trials} if trials else {}
            )
        laws = dict.fromkeys(solved.setup.statistics) | solved.laws
        found.append(Answered(key, solved.setup.outcomes, laws, solved.exact, solved.tally))
    return found


def game_columns(experiment: Experiment) -> dict[str, Any]:
    """The columns that say which game is played."""
    return experiment.cells


def described(experiments: Sequence[Solved]) -> dict[str, Description]:
    """The description of each game, narrowed to what these experiments play."""
    by_game: dict[Definition, list[Solved]] = defaultdict(list)
    for solved in experiments:
        by_game[solved.experiment.game].append(solved)
    return {game.name: _describe(game, group) for game, group in by_game.items()}


def _describe(game: Definition, runs: list[Solved]) -> Description:
    """The outcomes, statistics, seats and goals of a game can all depend on its parameters."""
    experiments = distinct(runs)
    whole, rules = game.description, defaultdict[str, dict[str, None]](dict)
    empty_seats = set(game.seats)
    for seat in (parameter for parameter in game.parameters if parameter.name in game.seats):
        for solved in experiments:
            if (strategy := getattr(solved.experiment.params, seat.name)) is not None:
                rules[seat.cell(strategy)][seat.explain(strategy)] = None
                empty_seats.discard(seat.name)
    statistics = dict.fromkeys(name for solved in experiments for name in solved.setup.statistics)
    by_label = {solved.experiment.label: list(solved.setup.goals) for solved in experiments}
    rivals = next((pair for pair in by_label.values() if len(pair) == len(set(pair)) == 2), [])
    wanted = {goal for listed in by_label.values() for goal in listed}
    goals = list(wanted) if len(wanted) == 1 else rivals  # a lone player and partners have one goal
    fewest_seats = 2 if rivals else 3
    differing = {label: listed for label, listed in by_label.items() if listed != goals}
    asked_with, question = runs[0].experiment.asked_with, runs[0].experiment.question
    parameters = [column for column in whole.parameters if column.name not in empty_seats]
    measures = {name: spell(expression) for name, expression in question.measures}
    return dataclasses.replace(
        whole,
        parameters=[*parameters, *(columns.ASKED_WITH[key] for key in asked_with)],
        outcomes=list(
            dict.fromkeys(name for solved in experiments for name in solved.setup.outcomes)
        ),
        statistics={
            name: whole.statistics.get(name) or measures.get(name, "") for name in statistics
        },
        seats=[seat for seat in game.seats if seat not in empty_seats],
        strategies={name: "; or ".join(texts) for name, texts in rules.items()},
        goals=goals,
        readings={f: r for s in experiments for f, r in game.readings(s.experiment.params).items()},
        heads={s.experiment.label: d.head for s in experiments for d in s.laws.values() if d.head},
        goals_by_label={label: g for label, g in differing.items() if len(g) >= fewest_seats},
        unsampled=unsampled.sentences(runs),
        chances=[name for name in statistics if is_chance(name, runs)],
        fractional=[name for name in statistics if not all(s.is_whole(name) for s in runs)],
        asked_with=list(asked_with),
        measures=measures,
        contrasts=pairing.contrasts(runs),
    )
