"""From solved experiments to the results of a config: its tables, and its games described."""

import dataclasses
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from pipeline.analysis.conditions import values_asked
from pipeline.comparison import tables
from pipeline.comparison.tables import Answered, Tables
from pipeline.config.experiment import Config, Experiment
from pipeline.description import Description
from pipeline.games import registry
from pipeline.games.definition import Definition, Depth
from pipeline.records import Distribution, Tally
from pipeline.store import columns, frames
from pipeline.store.results import Results
from pipeline.support.limits import USUAL_CONDITIONS
from pipeline.workflow.solver import Solved, solve


def exact(
    config: Config,
    wanted: Collection[str] = (),
    conditions: int = USUAL_CONDITIONS,
    where: Sequence[str] = (),
) -> Results:
    """The exact answers alone: `rates`, `statistics`, and any further tables that are `wanted`."""
    policies = bool(set(wanted) & set(columns.POLICIES))
    most = conditions if columns.RULE in wanted else None
    listed_to = max(values_asked(where, "value"), default=0)
    depth = Depth("distributions" in wanted, policies, conditions=most, listed_to=listed_to)
    solved = distinct(solve(config, depth))
    answers = [_answered(one, game_columns(one.experiment), Tally()) for one in solved]
    found = tables.exact_tables(answers)
    if "distributions" in wanted:
        parts = map(tables.only_exact, tables.distribution_rows(answers))
        found["distributions"] = pd.concat(parts, ignore_index=True)
    return results(config, solved, found | policy_tables(solved))


def compared(
    config: Config, solved: Sequence[Solved], answers: Sequence[Answered], wanted: Collection[str]
) -> Results:
    """The tested tables, and `distributions` if it is `wanted`."""
    found = tables.compared_tables(answers, config.alpha)
    if "distributions" in wanted:
        found["distributions"] = pd.concat(tables.distribution_rows(answers), ignore_index=True)
    return results(config, solved, found)


def results(config: Config, solved: Sequence[Solved], found: Tables) -> Results:
    """Tables in the form in which they are stored, with what a reader needs to know of them."""
    games = described(solved)
    columns.refuse_clashes(games.values())
    every = [*registry.described(), *games.values()]
    conformed = {name: frames.conform(rows, name, every) for name, rows in found.items()}
    return Results(config.name or "", conformed, games, config.title, config.alpha, config.source)


def policy_tables(solved: Sequence[Solved]) -> Tables:
    """What the solved players do, in each table that has any such rows."""
    parts = defaultdict(list)
    for one in distinct(solved):
        for name, rows in one.policies.items():
            if rows:
                frame = pd.DataFrame(rows, copy=False)
                parts[name].append(frame.assign(experiment=one.experiment.label))
    return {name: pd.concat(own, ignore_index=True) for name, own in parts.items()}


def distinct(solved: Sequence[Solved]) -> list[Solved]:
    """One experiment for each label."""
    return list({one.experiment.label: one for one in solved}.values())


def answered(config: Config, one: Solved, tally: Tally) -> Answered:
    """An experiment that has been played."""
    key = {"config": config.name, "seed": one.experiment.seed, "trials": one.trials}
    return _answered(one, key | game_columns(one.experiment), tally)


def _answered(one: Solved, key: dict[str, Any], tally: Tally) -> Answered:
    laws: Mapping[str, Distribution | None] = one.laws or dict.fromkeys(one.setup.statistics)
    return Answered(key, one.setup.outcomes, laws, one.exact, tally)


def game_columns(experiment: Experiment) -> dict[str, Any]:
    """The columns that say which game is played."""
    game = experiment.game
    return {"experiment": experiment.label, "game": game.name} | game.cells(experiment.params)


def described(solved: Sequence[Solved]) -> dict[str, Description]:
    """The games of some experiments, as those play them."""
    by_game: dict[Definition, list[Solved]] = defaultdict(list)
    for one in distinct(solved):
        by_game[one.experiment.game].append(one)
    return {game.name: _describe(game, own) for game, own in by_game.items()}


def _describe(game: Definition, solved: list[Solved]) -> Description:
    """The outcomes, statistics, seats and goals of a game can all depend on its parameters."""
    whole, rules = game.description, defaultdict[str, dict[str, None]](dict)
    empty_seats = set(game.seats)
    for seat in (parameter for parameter in game.parameters if parameter.name in game.seats):
        for one in solved:
            if (strategy := getattr(one.experiment.params, seat.name)) is not None:
                rules[seat.cell(strategy)][seat.explain(strategy)] = None
                empty_seats.discard(seat.name)
    statistics = (name for one in solved for name in one.setup.statistics)
    duels = {s.experiment.label: list(s.setup.goals) for s in solved if len(s.setup.goals) == 2}
    goals = next((pair for pair in duels.values() if pair[0] != pair[1]), [])
    if not goals:  # then there may be a single goal, of one seat or of partners
        wanted = {goal for one in solved for goal in one.setup.goals}
        goals, duels = list(wanted) if len(wanted) == 1 else [], {}
    return dataclasses.replace(
        whole,
        parameters=[column for column in whole.parameters if column.name not in empty_seats],
        outcomes=list(dict.fromkeys(name for one in solved for name in one.setup.outcomes)),
        statistics={name: whole.statistics.get(name, "") for name in statistics},
        seats=[seat for seat in game.seats if seat not in empty_seats],
        strategies={name: "; or ".join(own) for name, own in rules.items()},
        goals=goals,
        goals_by_label={label: own for label, own in duels.items() if own != goals},
    )
