"""Prints what solved players do."""

import math
import textwrap

import pandas as pd

from pipeline.analysis import advice, cells, duels, policies, views
from pipeline.analysis.conditions import narrowed
from pipeline.analysis.study import Study, studies
from pipeline.cli.options import Asked, Format
from pipeline.cli.streams import show, show_cells, show_data, show_rows
from pipeline.config import arguments
from pipeline.config.grid import Keys
from pipeline.games.definition import Adviser
from pipeline.store import columns
from pipeline.store.frames import Results
from pipeline.support.wording import figure, percent
from pipeline.workflow import best_play

GRID_STEPS, WIDTH = 10, 100
MAX_ROWS, MAX_NARROWED = 40, 400


def show_strategy(keys: Keys, asked: Asked, seat_all: bool) -> None:
    """Print what solved players do. With `seat_all`, every empty seat plays perfectly."""
    if asked.table in (None, "choices") and (adviser := best_play.adviser_of(keys)):
        _show_position(best_play.advice(keys, adviser, asked.options), adviser, asked)
        return
    config = arguments.read(keys)
    _show_table(*best_play.solved(config, keys, asked.table, asked.options, seat_all), asked)


def _show_position(rows: pd.DataFrame, adviser: Adviser, asked: Asked) -> None:
    rows = views.in_order(rows, asked.sort)
    if asked.format is not Format.TABLE:
        show_data(rows, asked.format)
        return
    for label, part in rows.groupby("experiment", sort=False):
        varying = [name for name in adviser.keys if part[name].nunique() > 1]
        show(
            " ".join([label, *(f"{n}={part[n].iloc[0]}" for n in adviser.keys if n not in varying)])
        )
        figures = cells.column(part, "worth", figure)
        if not varying:
            figures += cells.column(part, "cost", lambda cost: figure(cost) if cost else "")
        show_cells([*cells.keys(part, [*varying, "option"]), *figures])
    show("Worth is the mean of what is still to come." if len(rows) else "No row fits --where.")
    if rows["position"].nunique() > 1:
        show("To see every option at one position, give it with these keys:")
        show_rows(list(adviser.keys.items()), indent="  ")


def _show_table(results: Results, table: str, asked: Asked) -> None:
    where = asked.options.where
    rows = narrowed(results.tables[table], where)
    rows = views.in_order(best_play.in_order(rows) if table == "choices" else rows, asked.sort)
    if asked.format is not Format.TABLE:
        show_data(rows, asked.format)
        return
    variants = [(study, label) for study in studies(results) for label in study.variants.index]
    for number, (study, label) in enumerate(variants):
        show(f"\n{label}" if number else label)
        part = rows[rows["experiment"] == label]
        if part.empty:
            show("No row fits --where." if where else "No solved player ever has a choice to make.")
        elif table == columns.RULE:
            _show_advice(study, part)
            continue
        elif table == "policy" and not (where or asked.table):
            for policy in policies.by_player(part, study.game):
                _show_thresholds(policy)
        else:
            _show_choices(
                study, part, len(part) if asked.table else MAX_NARROWED if where else MAX_ROWS
            )
        _show_result(study, label)


def _show_advice(study: Study, rows: pd.DataFrame) -> None:
    for number, found in enumerate(advice.advice(study, rows, with_variant=False)):
        if number:
            show("")
        show(f"{found.players}: {found.rule}." if found.rule else f"{found.players}:")
        if found.remark:
            show(textwrap.fill(found.remark, WIDTH))
        show_cells(found.decisions or found.worths)
        if found.code:
            show("\n" + textwrap.indent(found.code, "    "))


def _show_choices(study: Study, rows: pd.DataFrame, most: int) -> None:
    """Print up to `most` rows, without cutting a position's options in two."""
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
                *cells.keys(shown, ["player"] if len(study.game.seats) > 1 else []),
                *cells.keys(shown, [*(fields or ["position"]), "option"]),
                *cells.column(shown, "worth", worth),
                *cells.column(shown, "cost", lambda cost: worth(cost) if cost else ""),
                *cells.column(shown, "chosen", lambda chosen: "yes" if chosen else ""),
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
        show("--simplify boils them down to something to remember.")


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
    for kind in ("chance", "mean") if study.game.from_rules else ("chance",):
        told = [
            f"{m.name} {m.show(exact.item())}"
            for m, exact in values
            if m.kind == kind and len(exact)
        ]
        if told:
            show(f"Exact {kind}s: {', '.join(told)}.")


def _show_thresholds(policy: policies.Thresholds) -> None:
    players, words = policy.players, policy.words
    if sentence := policy.sentence:
        show(f"{players}: {sentence}.")
        return
    sample, stop = _sample(policy.first_stop), words.stop
    resumes = policy.resumes.loc[sample.index, sample.columns].notna()
    show(f"{players}: the first value of {words.total} at which to {stop} (- means never).")
    marks = resumes.map(lambda again: "*" if again else "")
    texts = marks + sample.map(lambda total: "-" if pd.isna(total) else f"{total:.0f}")
    heading = [f"{sample.index.name} \\ {sample.columns.name}", *map(str, sample.columns)]
    body = [[str(at), *row] for at, row in texts.iterrows()]
    show_rows([heading, *body], [True] * len(heading), indent="  ")
    if resumes.any(axis=None):
        show(f"After a total with *, there are higher ones at which to {words.go} again.")
    show("This is a sample; --format csv gives the whole policy, and --simplify a short rule.")


def _sample(grid: pd.DataFrame) -> pd.DataFrame:
    """The grid at round scores such as 0, 10 and 20; if none of those stops, at some that do."""
    down, across = (math.ceil(size / GRID_STEPS) for size in grid.shape)
    sample = grid.loc[grid.index % down == 0, grid.columns % across == 0]
    if sample.notna().any(axis=None):
        return sample
    stopping = grid.dropna(how="all").dropna(how="all", axis="columns")
    down, across = (math.ceil(size / GRID_STEPS) for size in stopping.shape)
    return stopping.iloc[::down, ::across]
