"""A study's card: one number that answers its question, and the values around that number."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from pipeline.analysis import conditions, duels, margins, seats, sentences, sweeps
from pipeline.analysis.aim import Aim, read_chief
from pipeline.analysis.claims import Best, Claim, Extremes, Fairest, Seats, Values
from pipeline.analysis.footnotes import left_out
from pipeline.analysis.leaders import Cell, Leaders, leaders_of
from pipeline.analysis.measure import Measure
from pipeline.analysis.naming import name_of
from pipeline.analysis.study import Study, given, studies
from pipeline.errors import InputError, naming, unknown
from pipeline.store.frames import Results
from pipeline.support.wording import amount, figure, percent, rounded

MARGIN = "margin"  # as a chief measure: how close the simulation comes, by its number of trials
MAX_BARS, MIN_POINTS, MAX_COLUMNS = 6, 4, 40
SHOWN_MASS, MAX_UNTRIMMED = 0.999, 12


class Panel(NamedTuple):
    """The picture on a card."""

    kind: Literal["bars", "line", "histogram"]
    # `x`, which for bars is a name; `value`; `is_marked`; and but for a histogram, `margin`, `text`
    rows: pd.DataFrame
    axis: str  # what x is, or for bars the value
    is_chance: bool
    is_log: bool = False  # on both axes


class Card(NamedTuple):
    """The answer to a study's question."""

    number: str
    caption: str
    panel: Panel
    warning: str = ""  # of what a simulated mean may leave out


class _Answer(NamedTuple):
    leaders: Leaders
    rank: str  # what the leaders are, such as "the highest"; or nothing
    labels: pd.Index  # the variants that it is about
    given: str = ""  # what sets those variants apart, as in ", given sides=6"


def card(study: Study, claims: Sequence[Claim], distributions: pd.DataFrame) -> Card:
    """The card for the config's chief measure; or else for the first claim that has one number."""
    is_named = study.game.chief and not fault(study)
    if is_named and _is_about_margins(study):
        return _of_margins(study)
    answer = _of_chief(study) if is_named else next(_of_claims(study, claims))
    cell, rank = answer.leaders.cells[0], answer.rank
    if not answer.leaders.is_settled:
        rank = f"whether that is {rank} is {sentences.why_unsettled(answer.leaders)}"
    elif len(answer.leaders.cells) > 1:
        is_even = {c.measure for c in answer.leaders.cells} == set(study.rivals.get(cell.row, ()))
        rank = "no seat has an edge" if is_even else f"tied for {rank}"
    name = _namer(study, answer)
    caption = cell.measure.words + (f" with {name(cell.row)}" if name(cell.row) else "")
    caption += answer.given + given(study.condition) + (f": {rank}" if rank else "")
    behind = [cell.row] if cell.row in study.variants.index else answer.labels
    is_mean = cell.measure.kind == "mean"
    warning = left_out(study, study.unsolved.intersection(behind)) if is_mean else ""
    return Card(cell.text, caption, _panel(study, answer, distributions), warning)


def _namer(study: Study, answer: _Answer) -> Callable[[str], str]:
    """Names variants, without what the answer has as given."""
    if not answer.given or answer.leaders.cells[0].row not in study.variants.index:
        return functools.partial(name_of, study)
    differs = study.variants.loc[answer.labels].nunique(dropna=False) > 1
    return lambda label: study.describe(label, list(differs.index[differs]), " ")


def fault(study: Study) -> str:
    """What is wrong with the config's chief measure, which only the results can show."""
    try:
        with naming(f"chief of {study.game.name}"):
            if study.game.chief:
                _of_margins(study) if _is_about_margins(study) else _of_chief(study)
    except InputError as error:
        return f"{error} The card shows the first finding instead."
    return ""


def faults(results: Results) -> list[str]:
    """The `fault` of each game of a config that has one."""
    has_chief = any(game.chief for game in results.games.values())
    return list(filter(None, map(fault, studies(results)))) if has_chief else []


def _of_claims(study: Study, claims: Sequence[Claim]) -> Iterator[_Answer]:
    labels = study.variants.index
    for claim in claims:
        match claim:
            case Values(cells):
                yield _Answer(Leaders(cells[:1], is_settled=True), "", labels)
            case Extremes():
                yield _Answer(claim.highest, "the highest", labels)
            case Best():
                rules = sentences.given_rules(study, claim)
                yield _Answer(claim.leaders, "the best", claim.labels, rules)
            case Fairest(leaders):
                yield _Answer(leaders, "the lowest", labels)
            case Seats():
                label, leaders = next(iter(claim.leaders.items()))
                yield _Answer(leaders, "the most of any seat", pd.Index([label]))


def _picked(study: Study) -> pd.Index:
    """The variants that the chief measure is about."""
    _, wanted = read_chief(study.game.chief)
    labels = conditions.narrowed(study.variants.reset_index(), wanted, "with")["experiment"]
    if labels.empty:
        raise InputError(f"no variant has {' '.join(wanted)}.")
    return pd.Index(labels)


def _of_chief(study: Study) -> _Answer:
    aim, labels = study.chief_aim, _picked(study)
    measure = study.measure_named(aim.name)
    if not measure:
        of_seats = [duels.edge(study), seats.gap(study)] if study.rivals else []
        ranked = [r for r in seats.rankings(study) if r.labels.isin(labels).any()]
        scores = [next(iter(ranking.mean_scores.values())) for ranking in ranked[:1]]
        others = {m.name: m for m in (*of_seats, *scores) if len(m.known)}
        if not (measure := others.get(aim.name)):
            known = [*(m.name for m in study.measures), *others, MARGIN]
            message = str(unknown("measure", aim.name, known))
            raise InputError(message if message.endswith("?") else f"{message}.")
        if measure in scores:
            cells = [Cell(strategy, measure) for strategy in measure.known.index]
            rules = given(study.describe(ranked[0].labels[0], study.swept_rules))
            return _ranked(cells, aim, labels)._replace(given=rules)
    cells = [Cell(label, measure) for label in measure.among(labels).index]
    if not cells:
        raise InputError(f"none of these variants has the {measure.words}.")
    usual = cells if len(cells) == 1 else [cell for cell in cells if cell.row in study.standard]
    if usual and (len(cells) == 1 or (not aim.sign and aim.near is None)):
        return _Answer(Leaders(usual, is_settled=True), "", labels)
    answer = _ranked(cells, replace(aim, sign=aim.sign or measure.sign(study.lone_goal)), labels)
    _, wanted = read_chief(study.game.chief)
    return answer._replace(given=given(" ".join(wanted)))


def _ranked(cells: Sequence[Cell], aim: Aim, labels: pd.Index) -> _Answer:
    rank = "the lowest" if aim.sign < 0 else "the highest"
    if aim.near is not None:
        is_chance = cells[0].measure.kind == "chance"
        rank = f"the nearest to {f'{100 * aim.near:g}%' if is_chance else f'{aim.near:g}'}"
    return _Answer(leaders_of(cells, replace(aim, sign=aim.sign or 1)), rank, labels)


def _is_about_margins(study: Study) -> bool:
    return study.chief_aim.name == MARGIN and not study.measure_named(MARGIN)


def _of_margins(study: Study) -> Card:
    """The margin of a variant's first measure, by the length of a run and averaged over seeds."""
    label = _picked(study)[0]
    measure = study.by_run[0]
    runs = margins.best_known(measure.of([label]).rows)
    by_trials = margins.of(runs).groupby(runs["trials"]).mean()
    if (by_trials := by_trials[by_trials > 0]).empty:
        raise InputError(f"the {measure.words} has no margin.")
    show = percent if measure.kind == "chance" else figure
    texts = [f"± {rounded(margin, margin, show)}" for margin in by_trials]
    variant = name_of(study, label)
    caption = f"95% margin of the {measure.words}{f' with {variant}' if variant else ''}"
    caption += f" after {amount(by_trials.index[-1])} trials"
    if len(texts) > 1:
        caption += f"; after {amount(by_trials.index[0])} it is {texts[0]}"
    rows = pd.DataFrame({"x": by_trials.index, "value": by_trials.to_numpy(), "text": texts})
    rows = rows.assign(margin=0.0, is_marked=rows["x"] == rows["x"].max())
    return Card(texts[-1], caption, Panel("line", rows, "trials", show is percent, is_log=True))


def _panel(study: Study, answer: _Answer, distributions: pd.DataFrame) -> Panel:
    """The number among its like: other strategies, variants or outcomes, or its distribution."""
    cell, labels = answer.leaders.cells[0], answer.labels
    measure, is_chance = cell.measure, cell.measure.kind == "chance"
    rows = measure.among(labels) if cell.row in study.variants.index else measure.known
    rows = rows.assign(is_marked=rows.index == cell.row)
    if len(rows) == 1 or rows["text"].nunique() == 1:
        if cell.row in study.variants.index:
            return _of_one_variant(study, cell, distributions)
    elif cell.row in study.variants.index:
        for sweep in sweeps.sweeps(study, rows.index):
            for line in sweep.lines.values() if sweep.is_numeric else ():
                if cell.row in line.index and len(line) >= MIN_POINTS:
                    points = rows.loc[line.index].assign(x=line[sweep.x].astype(float))
                    return Panel("line", points, sweep.x, is_chance)
    return _bars(rows, measure.words, is_chance, _namer(study, answer))


def _bars(rows: pd.DataFrame, axis: str, is_chance: bool, name: Callable[[str], str]) -> Panel:
    """Of many rows, the marked one and those nearest to it in value."""
    if len(rows) > MAX_BARS:
        axis += f", {MAX_BARS} of {len(rows):,}"
        distance = (rows["value"] - rows["value"][rows["is_marked"]].iloc[0]).abs()
        nearest = distance.mask(rows["is_marked"], -1).nsmallest(MAX_BARS).index
        rows = rows.loc[nearest].sort_values("value", ascending=False, kind="stable")
    return Panel("bars", rows.assign(x=list(map(name, rows.index))), axis, is_chance)


def _of_one_variant(study: Study, cell: Cell, distributions: pd.DataFrame) -> Panel:
    measure = cell.measure
    own = distributions[distributions["experiment"] == cell.row]
    own = own[own["statistic"] == measure.name]
    if measure.kind == "mean" and not measure.title and len(own):
        return Panel("histogram", _columns(own), measure.name, is_chance=True)
    like: list[Measure] = [measure]
    if measure.title:  # the edge or the seat gap
        like = study.rivals.get(cell.row, like)
    elif measure.is_outcome:
        like = [m for m in study.possible if m.is_outcome and cell.row in m.known.index] or like
    rows = pd.concat([m.known.loc[[cell.row]] for m in like]).set_axis([m.name for m in like])
    rows = rows.assign(is_marked=[m is measure or measure not in like for m in like])
    return _bars(rows, measure.kind, measure.kind == "chance", str)


def _columns(listing: pd.DataFrame) -> pd.DataFrame:
    """A distribution without its far tails. Many values are joined into columns of one width."""
    up_to = listing["chance"].cumsum()
    is_shown = (up_to > 1 - SHOWN_MASS) & (up_to - listing["chance"] < SHOWN_MASS)
    chances = listing[is_shown | (len(listing) <= MAX_UNTRIMMED)].set_index("value")["chance"]
    values = chances.index.to_numpy(float)
    if len(values) > MAX_COLUMNS:
        step = np.diff(values).min()
        width = step * np.ceil(np.ptp(values) / MAX_COLUMNS / step)
        start = values[0] - step / 2
        chances = chances.groupby(start + ((values - start) // width + 0.5) * width).sum()
    return pd.DataFrame({"x": chances.index.astype(float), "value": chances.to_numpy()}).assign(
        is_marked=True
    )
