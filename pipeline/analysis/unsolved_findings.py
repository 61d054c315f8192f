"""What a study with unsolved variants has found. It claims no more than the intervals support."""

import pandas as pd
from scipy.stats import norm

from pipeline.analysis import duels, margins
from pipeline.analysis.duels import Tournament
from pipeline.analysis.study import Measure, Study
from pipeline.comparison.binomial import Z_95
from pipeline.support.wording import listing

MAX_TOLD = 4


def findings(study: Study) -> list[str]:
    """The most telling first."""
    if len(study.variants) == 1:
        return [_values(study)]
    unsolved = [one for one in duels.tournaments(study) if not one.is_solved]
    return [*map(_best_strategy, unsolved[:2]), _span(study, study.telling[0])]


def _values(study: Study) -> str:
    chances = [m for m in study.telling if m.kind == "chance"][:MAX_TOLD]
    means = [m for m in study.telling if m.kind == "mean"][: 1 if chances else MAX_TOLD]
    told = [f"the {m.words} is {margins.worded(m.rows.iloc[0], m.show)}" for m in chances + means]
    return f"In simulation, with 95% intervals, {listing(told)}."


def _best_strategy(tournament: Tournament) -> str:
    told = []
    for seat, ranking in tournament.ranking().groupby("seat"):
        where = "" if seat == duels.BOTH else f" in the {seat} seat"
        among = f"the best of {len(ranking)} strategies{where}"
        open_to = ranking[ranking["best_rank"] == 1]
        if len(open_to) == 1:
            score = margins.worded(open_to.iloc[0], tournament.show)
            name = open_to["strategy"].item()
            told.append(f"{among} is {name}, with a mean {tournament.words} of {score}")
        else:
            more = [f"{len(open_to) - MAX_TOLD} more"] * (len(open_to) > MAX_TOLD)
            names = listing([*open_to["strategy"][:MAX_TOLD], *more], "or")
            told.append(f"{among} could be {names}, which the intervals cannot separate")
    rules = f" with {tournament.rules}" if tournament.rules else ""
    return f"In simulation{rules}, {'; '.join(told)}."


def _span(study: Study, measure: Measure) -> str:
    """The extremes of many variants differ by luck alone, so Bonferroni widens their intervals."""
    rows = margins.best_known(measure.rows).set_index("experiment")
    reach = rows["margin"] * norm.isf(0.025 / len(rows)) / Z_95
    floors, ceilings = (rows["value"] - reach).dropna(), (rows["value"] + reach).dropna()

    def told(label: str) -> str:
        row = rows.loc[label]
        is_solved = pd.notna(row["exact"])
        value = measure.show(row["exact"]) if is_solved else margins.worded(row, measure.show)
        return f"{study.describe(label, study.swept)} ({'' if is_solved else 'simulated: '}{value})"

    if floors.max() > ceilings.min():
        higher, lower = told(floors.idxmax()), told(ceilings.idxmin())
        return f"The {measure.words} is higher with {higher} than with {lower}."
    return (
        f"The simulations cannot tell the {len(study.variants):,} variants apart by the "
        f"{measure.words}; one of them is {told(rows.index[0])}."
    )
