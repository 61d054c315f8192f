"""What a study has found, in sentences. Those made here are about exact chances and means."""

from collections.abc import Iterator

import pandas as pd

from pipeline.analysis import duels, sweeps, unsolved_findings
from pipeline.analysis.duels import Tournament
from pipeline.analysis.study import Measure, Study
from pipeline.analysis.sweeps import Sweep
from pipeline.support.wording import counted, listing, one_in, percent

MAX_FINDINGS = 3
MAX_NAMED = 5
SAME = 1e-9


def findings(study: Study) -> list[str]:
    """The most telling first."""
    if len(study.unsolved):
        return unsolved_findings.findings(study)
    alone = list(_best_alone(study))
    found = [
        *alone,
        *map(_best_strategy, _likeliest_first(study, duels.tournaments(study))[:2]),
        *_best_reply(study),
        *_going_first(study),
        *(s for sweep in sweeps.sweeps(study, study.variants.index) for s in _half(study, sweep)),
    ]
    if len(study.variants) == 1 and not found:
        found += [*_closing_in(study), _values(study)]
    elif len(study.variants) > 1 and len(found) < 2 and not alone:
        found.append(_span(study, study.telling[0]))
    return found[:MAX_FINDINGS]


def _likeliest_first(study: Study, tournaments: list[Tournament]) -> list[Tournament]:
    """The tournament under the standard rules is the one that a reader looks for."""
    return sorted(tournaments, key=lambda t: not t.pairings.index.isin(study.standard).any())


def _best_alone(study: Study) -> Iterator[str]:
    """For a sweep of a lone player's strategy, and of nothing else."""
    measure = study.telling[0]
    if (sign := measure.sign(study.lone_goal)) and study.swept == list(study.game.seats[:1]):
        exact = _exact(measure)
        names, worth = study.variants[study.swept[0]].reindex(exact.index), sign * exact
        ends = worth.max(), worth.min()
        best, worst = (names[(worth - end).abs() <= SAME * abs(end)] for end in ends)
        high, low = (measure.show(exact[some.index[0]]) for some in (best, worst))
        if len(best) < len(names):
            yield (
                f"The best of {len(names)} strategies {_are(best)}, with a {measure.words} of "
                f"{high}; the worst {_are(worst)}, with {low}."
            )


def _best_strategy(tournament: Tournament) -> str:
    told = []
    for seat, ranking in tournament.ranking().groupby("seat"):
        best, worst = (ranking[ranking["rank"] == pick(ranking["rank"])] for pick in (min, max))
        high, low = (tournament.show(rows["exact"].iloc[0]) for rows in (best, worst))
        where = "" if seat == duels.BOTH else f" in the {seat} seat"
        told.append(
            f"The {len(ranking)} strategies{where} are equally good."
            if len(best) == len(ranking)
            else f"The best of {len(ranking)} strategies{where} {_are(best['strategy'])}, with a "
            f"mean {tournament.words} of {high}; the worst {_are(worst['strategy'])}, with {low}."
        )
    return _with(tournament.rules, " ".join(told))


def _with(rules: str, sentence: str) -> str:
    return f"With {rules}, {sentence[0].lower()}{sentence[1:]}" if rules else sentence


def _are(names: pd.Series) -> str:
    more = [f"{len(names) - MAX_NAMED} more"] if len(names) > MAX_NAMED else []
    return f"{'is' if len(names) == 1 else 'are'} {listing([*names[:MAX_NAMED], *more])}"


def _best_reply(study: Study) -> Iterator[str]:
    """For a sweep of one seat's strategy, and of nothing else."""
    pairings = duels.pairings(study)
    if len(study.swept) != 1 or study.swept[0] not in study.game.seats[:2] or len(pairings) < 2:
        return
    own, other = (
        ("first", "second") if study.swept[0] == study.game.seats[0] else ("second", "first")
    )
    edge = pairings["exact"] * (1 if own == "first" else -1)
    best, worst = (pairings[own][(edge - end).abs() <= SAME] for end in (edge.max(), edge.min()))
    yield (
        f"Against {pairings[other].iloc[0]}, the best in the {own} seat {_are(best)}, with an edge "
        f"of {duels.show_edge(study, edge.max())}; the worst {_are(worst)}, with "
        f"{duels.show_edge(study, edge.min())}."
    )


def _going_first(study: Study) -> Iterator[str]:
    """From the pairings in which both seats play alike."""
    pairings = duels.pairings(study)
    alike = pairings[pairings["first"] == pairings["second"]]
    if alike.empty:
        return
    edge, others = alike["exact"], [n for n in study.swept if n not in study.game.seats[1:]]
    top = edge.abs().round(12).idxmax()

    def told(label: str) -> str:
        handicap = ", a handicap" if edge[label] < -SAME else ""
        return f"{duels.show_edge(study, edge[label])}{handicap}{_wins_and_ties(study, label)}"

    if len(alike) == 1:
        yield f"When both play {alike['first'][top]}, going first is worth {told(top)}."
    elif abs(edge[top]) <= SAME:
        example = f"with {study.describe(top, others)} it is {told(top)}"
        yield f"When both play alike, going first is worth nothing: {example}."
    else:
        least = edge.abs().round(12).idxmin()
        yield (
            f"When both play alike, going first matters most with {study.describe(top, others)}: "
            f"{told(top)}. It matters least with {study.describe(least, others)}: {told(least)}."
        )


def _wins_and_ties(study: Study, label: str) -> str:
    if not duels.in_shares(study):
        return ""
    chances = {m.name: _exact(m).get(label, 0.0) for m in study.measures if m.kind == "chance"}
    first, second = (chances[goal] for goal in duels.goals_of(study, label))
    ties = 1 - first - second
    tied = f"{percent(ties)} ties" if ties > 1e-12 else "no ties"
    return f" ({percent(first)} against {percent(second)}, and {tied})"


def _half(study: Study, sweep: Sweep) -> Iterator[str]:
    """Where each curve first crosses one half."""
    measure = study.telling[0]
    if (
        measure.kind != "chance"
        or not (sweep.is_numeric and sweep.fits_curves)
        or len(study.game.goals) > 1
    ):
        return
    exact, places, rising, unmet = _exact(measure), [], set(), []
    for name, points in sweep.lines.items():
        above = exact.reindex(points.index).dropna() >= 0.5
        if above.nunique() < 2:
            unmet.append(name)
            continue
        at = int((above != above.iloc[0]).to_numpy().argmax())
        before, after = points.loc[above.index[[at - 1, at]], sweep.x]
        low, high = (sweeps.assignment(sweep.x, value) for value in (before, after))
        place = f"at {high}" if after - before == 1 else f"between {low} and {high}"
        places.append(f"{place} for {name}" if name else place)
        rising.add(bool(above.iloc[at]))
    if places:
        verb = "crosses" if len(rising) > 1 else "passes" if True in rising else "falls below"
        rest = f"; for {listing(unmet)} it does not" if unmet else ""
        yield _with(sweep.held, f"The {measure.words} {verb} one half {'; '.join(places)}{rest}.")


def _span(study: Study, measure: Measure) -> str:
    exact = _exact(measure)
    if exact.max() - exact.min() <= 1e-12 * abs(exact.max()):
        return (
            f"The {measure.words} is {measure.show(exact.iloc[0])} in all {len(exact):,} variants."
        )
    low, high = (
        f"{measure.show(exact[at])} ({study.describe(at, study.swept)})"
        for at in (exact.idxmin(), exact.idxmax())
    )
    usual = exact.reindex(study.standard).dropna()
    standard = (
        f" In the standard game it is {measure.show(usual.iloc[0])}." if len(usual) == 1 else ""
    )
    return f"The {measure.words} runs from {low} to {high}.{standard}"


def _values(study: Study) -> str:
    chances = [m for m in study.telling if m.kind == "chance"]
    told = []
    for measure in [*chances[:3], *study.telling[len(chances) :][: 1 if chances else 3]]:
        value = _exact(measure).iloc[0]
        odds = f" ({one_in(value)})" if len(chances) == 1 and measure in chances else ""
        told.append(f"the {measure.words} is {measure.show(value)}{odds}")
    return f"T{listing(told)[1:]}."


def _closing_in(study: Study) -> Iterator[str]:
    measure = next(
        m
        for m in study.by_run
        if (m.kind, m.name) == (study.telling[0].kind, study.telling[0].name)
    )
    if study.is_played and measure.rows["trials"].nunique() > 1:
        errors = (measure.rows["simulated"] - measure.rows["exact"]).abs()
        mean = errors.groupby(measure.rows["trials"]).mean()
        scale, unit = (100, " points") if measure.kind == "chance" else (1, "")
        ends = (
            f"{scale * mean[n]:.2g}{unit} after {counted(n, 'trial')}" for n in mean.index[[0, -1]]
        )
        yield f"A simulation is off by {' and by '.join(ends)}, on average."


def _exact(measure: Measure) -> pd.Series:
    return measure.rows.set_index("experiment")["exact"]
