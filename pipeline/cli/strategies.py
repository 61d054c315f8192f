"""Prints what solved players do."""

import math
from collections.abc import Sequence

import pandas as pd

from pipeline.analysis import cells, duels, policies
from pipeline.analysis.conditions import narrowed
from pipeline.analysis.study import Study, studies
from pipeline.cli.options import Format
from pipeline.cli.output import show_cells, show_data, show_rows
from pipeline.cli.streams import show
from pipeline.config.experiment import Config
from pipeline.errors import InputError
from pipeline.store import columns
from pipeline.support.wording import figure, percent
from pipeline.workflow import result_tables

GRID_STEPS = 10
MAX_ROWS, MAX_NARROWED = 40, 400


def show_strategy(config: Config, where: Sequence[str], format: Format) -> None:
    """Print the policies of a config's solved players, or their rows that fit `where`."""
    results = result_tables.exact(config, columns.POLICIES)
    found = [table for table in columns.POLICIES if table in results.tables]
    if not found:
        raise InputError("every seat is given a strategy; leave one out for it to be solved")
    if len(found) > 1:
        raise InputError("these games keep their policies in different tables; name one of them")
    rows = narrowed(results.tables[found[0]], where)
    if format is not Format.TABLE:
        show_data(rows, format)
        return
    variants = [(study, label) for study in studies(results) for label in study.variants.index]
    for number, (study, label) in enumerate(variants):
        show("\n" * bool(number) + label)
        own = rows[rows["experiment"] == label]
        if own.empty:
            show(
                "No choice fits --where."
                if where
                else "No solved player ever has a choice to make."
            )
        elif found == ["policy"] and not where:
            for policy in policies.by_player(own, study.game):
                _show_thresholds(policy)
        else:
            _show_choices(study, own, MAX_NARROWED if where else MAX_ROWS)
        _show_result(study, label)


def _show_choices(study: Study, rows: pd.DataFrame, most: int) -> None:
    """Whole choices, up to about so many rows."""
    shown = rows.head(most).dropna(axis="columns", how="all").drop(columns="experiment")
    if "option" not in rows:
        show_cells(cells.keys(shown, list(shown)))
    else:
        fields = list(shown.loc[:, "position":"option"])[1:-1]
        if len(rows) > most and shown["position"].nunique() > 1:
            shown = shown[shown["position"] != rows["position"].iloc[most]]
        is_chance = (
            rows["worth"].between(0, 1 + 1e-9).all()
            and study.game.outcomes
            and duels.in_shares(study)
        )
        worth = percent if is_chance else figure
        show_cells(
            [
                *cells.keys(shown, ["player"] * (len(study.game.seats) > 1)),
                *cells.keys(shown, [*(fields or ["position"]), "option"]),
                *cells.column(shown, "worth", worth),
                *cells.column(shown, "cost", lambda cost: worth(cost) if cost else ""),
                *cells.column(shown, "chosen", lambda chosen: "yes" * chosen),
            ]
        )
        if _has_rivals_who_can_both_miss(study, rows):
            how = "counts a draw as half a win" if duels.in_shares(study) else "is the mean lead"
            show(f"For a player who expects a perfect rival, worth {how}.")
    if len(shown) < len(rows):
        example = f"{shown.columns[-5 if 'option' in rows else 2]}=VALUE"
        show(
            f"These are the first {len(shown):,} of {len(rows):,} rows. --where {example} narrows "
            "them, and --format csv gives them all."
        )


def _has_rivals_who_can_both_miss(study: Study, rows: pd.DataFrame) -> bool:
    label = rows["experiment"].iloc[0]
    goals = duels.goals_of(study, label)
    if len(set(goals)) < 2:
        return False
    if not duels.in_shares(study):
        return len({goal.partition(" ")[2] for goal in goals}) == 2
    wins = (
        m.of([label]).rows["exact"].sum()
        for m in study.measures
        if m.sign(goals[0]) or m.sign(goals[1])
    )
    return bool(sum(wins) < 1 - 1e-12)


def _show_result(study: Study, label: str) -> None:
    values = [(m, m.of([label]).rows["exact"]) for m in study.measures]
    for kind in ("chance", "mean")[: 2 if study.game.from_rules else 1]:
        told = [
            f"{m.name} {m.show(own.item())}" for m, own in values if m.kind == kind and len(own)
        ]
        if told:
            show(f"Exact {kind}s: {', '.join(told)}.")


def _show_thresholds(policy: policies.Thresholds) -> None:
    players, words = policy.players, policy.words
    if sentence := policy.sentence:
        show(f"{players}: {sentence}.")
        return
    sample, stop = _sample(policy.first_stop), words.stop
    show(f"{players}: {stop} when {words.total} reaches this (- means never {stop}).")
    heading = [f"{sample.index.name} \\ {sample.columns.name}", *map(str, sample.columns)]
    body = [
        [str(own), *("-" if pd.isna(total) else f"{total:.0f}" for total in totals)]
        for own, totals in sample.iterrows()
    ]
    show_rows([heading, *body], [True] * len(heading), indent="  ")
    show(f"This is a sample of first places to {stop}; --format csv gives the whole policy.")


def _sample(grid: pd.DataFrame) -> pd.DataFrame:
    """Round scores such as 0, 10 and 20; or, if those miss every stop, some places to stop."""
    down, across = (math.ceil(size / GRID_STEPS) for size in grid.shape)
    sample = grid.loc[grid.index % down == 0, grid.columns % across == 0]
    if sample.notna().any(axis=None):
        return sample
    stopping = grid.dropna(how="all").dropna(how="all", axis="columns")
    down, across = (math.ceil(size / GRID_STEPS) for size in stopping.shape)
    return stopping.iloc[::down, ::across]
