"""The rows of the table `rule`, as a person reads them at the terminal and on the page."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from pipeline.analysis import cells
from pipeline.analysis.cells import Cells
from pipeline.analysis.study import Study
from pipeline.description import BEST_RESPONSE
from pipeline.support.wording import figure, percent


@dataclass(frozen=True)
class Advice:
    """What one solved player should remember: a rule, or else a few decisions."""

    players: str
    rule: str
    remark: str  # what the rule is worth, or what the decisions are
    code: str
    decisions: list[Cells]


def advice(study: Study, rows: pd.DataFrame, with_variant: bool = True) -> Iterator[Advice]:
    """That for each solved player. One who expects a perfect rival is told once for all rivals."""
    told = set()
    for (label, seat, strategy), own in rows.groupby(
        ["experiment", "player", "strategy"], sort=False
    ):
        rivals = [name for name in study.game.seats if name != study.game.seats[seat - 1]]
        rivals = [name for name in rivals if pd.notna(study.variants.at[label, name])]
        known = rivals if strategy == BEST_RESPONSE else []
        names = study.swept_rules * with_variant + known
        who = f"{strategy} as player {seat}" if rivals else strategy
        who += f", with {variant}" if (variant := study.describe(label, names)) else ""
        if who not in told:
            told.add(who)
            yield _advice(who, own, has_perfect_rival=bool(rivals and not known))


def _advice(who: str, rows: pd.DataFrame, has_perfect_rival: bool) -> Advice:
    first = rows.iloc[0]
    is_chance = first["measure"].startswith("chance")
    show = percent if is_chance else figure
    opening, perfect = f"The {first['measure']}", first["perfect_worth"]
    opening += "," * ("," in opening)
    if pd.isna(first["rule"]):
        remark = (
            "No short rule was found for these options. These decisions matter most: a perfect "
            "game comes to them often, and even the next best option costs much. "
            f"{opening} is {show(perfect)} in perfect play."
        )
        decisions = [
            *cells.keys(rows, ["position", "option"]),
            *cells.column(rows, "next_best", str, "next best"),
            *cells.column(rows, "cost", show, "its cost"),
            *cells.column(rows, "visits", "{:#.3g}".format, "times a game"),
        ]
        return Advice(who, "", remark, "", decisions)
    is_perfect = abs(first["rule_worth"] - perfect) <= 1e-9 * abs(perfect)
    against = "just as" if is_perfect else f"against {show(perfect)}"
    remark = f"{opening} is {show(first['rule_worth'])} by this rule, {against} in perfect play."
    remark += " In both, the other seat plays perfectly." * has_perfect_rival
    return Advice(who, first["rule"], remark, "" if pd.isna(first["code"]) else first["code"], [])
