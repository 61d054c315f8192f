"""The chances or the means in a returned table, as the measures that the report's figures draw."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import pandas as pd

from pipeline.analysis import returned, sweeps
from pipeline.analysis.aim import SEAT_GAP
from pipeline.analysis.charts import Panel
from pipeline.analysis.measure import Measure
from pipeline.analysis.returned import numbers, parameters, some_of
from pipeline.analysis.study import Study
from pipeline.analysis.sweeps import Sweep
from pipeline.analysis.views import SIMULATED
from pipeline.comparison import binomial, estimates
from pipeline.description import Description, ParameterColumn
from pipeline.errors import InputError
from pipeline.store.columns import KEY, OF_CONDITION

Kind = Literal["chance", "mean"]
MAX_MEASURES = 24
_ENDS = {"low": "ci_low", "high": "ci_high"}


class Values(NamedTuple):
    """Measures that share an axis, for some variants."""

    panel: Panel
    variants: pd.DataFrame  # the keys of each, by the words that name it
    notes: Sequence[str] = ()
    in_rows: bool = False  # whether the order of the rows matters more than any sweep

    @property
    def sweep(self) -> Sweep | None:
        """The one sweep that holds all variants, if there is one."""
        if self.in_rows or not self.variants.shape[1]:
            return None
        renamed = self.variants.rename(columns={"experiment": "variant"})
        kinds = {name: "int" if sweeps.is_number(renamed[name]) else "" for name in renamed}
        columns = [ParameterColumn(name, kind, None, "") for name, kind in kinds.items()]
        formulas = dict.fromkeys(renamed.get("formula", ()), "")
        runs = renamed.rename_axis("experiment").reset_index()
        study = Study(Description("", "", columns, (), {}, readings=formulas), runs, {})
        for sweep in sweeps.sweeps(study, self.variants.index):
            if len(sweep.points) == len(runs) and sweep.filled.points[sweep.x].notna().all():
                return sweep
        return None


def _values(
    table: pd.DataFrame,
    keys: Sequence[str],
    by: str,
    kind: Kind,
    rows: pd.DataFrame,
    title: str = "",
) -> Values:
    """A measure for each value in the column `by`, from `rows` of `exact` and `simulated`."""
    is_known = rows[["exact", "simulated"]].notna().any(axis="columns")
    if not is_known.any():
        raise InputError("plot: these rows have no exact and no simulated value")
    notes = some_of(int(is_known.sum()), len(rows), "row")
    table, rows = table[is_known], rows[is_known]
    which = table[by].astype(str) if by in table else pd.Series(title or kind, table.index)
    found = returned.keys(table, [name for name in keys if name != by])
    if (repeats := which.groupby([returned.names(found), which]).cumcount()).any():
        found = found.assign(repeat=(repeats + 1).astype(str))
    labels = returned.names(found)
    parts = list(rows.assign(experiment=labels).groupby(which, sort=False))
    notes += some_of(MAX_MEASURES, len(parts), by)
    measures = [Measure(kind, name, part) for name, part in parts[:MAX_MEASURES]]
    if len(measures) == 1 and by in table:
        title = f"{title} of {measures[0].name}" if title else measures[0].words
    values = rows["exact"].fillna(rows["simulated"])
    panel = Panel(title or kind, measures, [0.0] if values.min() < 0 < values.max() else [], "zero")
    variants = found.set_axis(pd.Index(labels, name=None))
    return Values(panel, variants[~variants.index.duplicated()], notes)


def rates(table: pd.DataFrame) -> Values:
    """The chance of each outcome."""
    rows = numbers(table, exact="exact", simulated="rate", **_ENDS)
    return _values(table, parameters(table), "outcome", "chance", rows)


def statistics(table: pd.DataFrame) -> Values:
    """The mean of each statistic. A solved one has the interval that its exact spread gives."""
    spread = {"exact_sd": "exact_sd", "trials": "trials", "std_error": "std_error"}
    rows = numbers(table, exact="exact_mean", simulated="mean", **_ENDS, **spread)
    return _values(table, parameters(table), "statistic", "mean", rows)


def outcomes_of_trials(table: pd.DataFrame) -> Values:
    """The share of some rows of `trials` that ends in each outcome."""
    keys = returned.keys(table, parameters(table))
    counts = pd.crosstab(returned.names(keys), table["outcome"].astype(str))
    hits = counts.stack().rename_axis(["name", "outcome"]).reset_index(name="hits")
    variants = keys.assign(name=returned.names(keys)).drop_duplicates("name")
    rows = variants.merge(hits.assign(trials=hits["name"].map(counts.sum(axis="columns"))))
    rows = estimates.with_rates(rows)
    found = numbers(rows, exact="exact", simulated="rate", **_ENDS)
    return _values(rows, list(keys), "outcome", "chance", found)


def summary(table: pd.DataFrame) -> Values:
    """The chances of a summary; or if it has none, its means. It holds no interval of a mean."""
    keys = returned.parameters_of_summary(table)
    filled = table.select_dtypes("floating").dropna(axis="columns", how="all")
    columns = [name for name in filled if name not in (*keys, *KEY, *OF_CONDITION)]
    every = list(dict.fromkeys(str(name).removeprefix(SIMULATED) for name in columns))
    if not every:
        raise InputError("plot: this table has no column of results; keep one, such as exact")
    # These two are no shares of the trials, so their intervals cannot be worked out from here.
    plain = [name for name in every if name not in ("edge", SEAT_GAP)]
    chances = [name for name in plain if not name.startswith("mean_")]
    shown = chances or plain or every
    parts = [numbers(table, exact=n, simulated=SIMULATED + n, trials="trials") for n in shown]
    rows = pd.concat(parts, ignore_index=True).assign(low=float("nan"), high=float("nan"))
    if chances and rows["trials"].notna().all():
        hits = (rows["simulated"].fillna(0) * rows["trials"]).round()
        rows["low"], rows["high"] = binomial.interval(hits, rows["trials"])
    names = [name if chances else name.removeprefix("mean_") for name in shown]
    long = pd.concat([table.assign(measure=name) for name in names], ignore_index=True)
    is_known = rows[["exact", "simulated"]].notna().any(axis="columns")
    kind: Kind = "chance" if chances else "mean"
    found = _values(long[is_known], keys, "measure", kind, rows[is_known])
    return found._replace(notes=[*found.notes, *some_of(len(shown), len(every), "measure")])


def quantiles(table: pd.DataFrame) -> Values:
    """Each statistic's value at each level. Where nothing is played, `value` is the exact one."""
    is_played = "ci_low" in table or "trials" in table or "exact" not in table
    rows = numbers(table, exact="exact", simulated="value" if is_played else "", **_ENDS)
    found = _values(table, [*parameters(table), "level"], "statistic", "mean", rows, "quantile")
    bounds = ["some values are only bounds; see the column note"]
    has_notes = "note" in table and table["note"].astype(str).str.contains("at least").any()
    return found._replace(notes=[*found.notes, *(bounds if has_notes else [])])


def differences(table: pd.DataFrame) -> Values:
    """The differences in the chances; or if there are none, those in the means."""
    measures = table.get("measure", pd.Series("mean_", table.index)).astype(str)
    is_chance = ~measures.str.startswith("mean_")
    shown = table[is_chance] if is_chance.any() else table
    is_played = "ci_low" in table or not table["difference"].equals(table.get("exact"))
    rows = numbers(shown, exact="exact", simulated="difference" if is_played else "", **_ENDS)
    kind: Kind = "chance" if is_chance.any() else "mean"
    found = _values(shown, parameters(table), "measure", kind, rows, "difference")
    panel = found.panel._replace(levels=[0.0], level_name="the baseline")
    panel = panel._replace(title=panel.title.replace("difference of", "difference in", 1))
    notes = some_of(measures[shown.index].nunique(), measures.nunique(), "measure")
    return found._replace(panel=panel, notes=[*found.notes, *notes])


def tune(table: pd.DataFrame) -> Values:
    """The estimate of each variant, which is exact where it has no trials."""
    rows = numbers(table, simulated="estimate", trials="trials", **_ENDS)
    is_exact = rows["trials"] == 0
    rows = rows.mask(is_exact, axis="index").assign(exact=rows["simulated"].where(is_exact))
    return _values(table, parameters(table), "", "mean", rows, "estimate")


def ranking(table: pd.DataFrame) -> Values:
    """Each strategy's score, in the order of the rows."""
    after_rank = list(table.loc[:, "rank":].dropna(axis="columns", how="all"))
    score = next((n for n in ("share", "lead", "worth") if {n, SIMULATED + n} & {*after_rank}), "")
    rows = numbers(table, exact=score, simulated=SIMULATED + score, **_ENDS)
    keys = ["strategy", *(n for n in table.loc[:, :"rank"] if n not in ("rank", "strategy", *KEY))]
    kind: Kind = "chance" if score == "share" else "mean"
    return _values(table, keys, "", kind, rows, score)._replace(in_rows=True)


def choices(table: pd.DataFrame) -> Values:
    """What each option is worth, by the fields of the position if it has any."""
    fields = list(table.loc[:, "position":"option"])[1:-1] if "position" in table else []
    keys = ["player", *(fields or ["position"])] if "position" in table else ["player"]
    rows = numbers(table, exact="worth", simulated="", low="", high="")
    return _values(table, keys, "option", "mean", rows, "worth")


def rule(table: pd.DataFrame) -> Values:
    """What each rule is worth, beside perfect play; or else what each of its decisions costs."""
    rules = table[table["rule_worth"].notna()]
    if rules.empty:
        rows = numbers(table, exact="cost", simulated="", low="", high="")
        found = _values(table, ["player", "position"], "", "mean", rows, "cost of the next best")
        return found._replace(in_rows=True)
    plays = {"the rule": "rule_worth", "perfect play": "perfect_worth"}
    parts = [rules.assign(option=name, worth=rules[column]) for name, column in plays.items()]
    long = pd.concat(parts, ignore_index=True)
    rows = numbers(long, exact="worth", simulated="", low="", high="")
    return _values(long, ["player", "rule"], "option", "mean", rows, "worth")._replace(in_rows=True)


READERS: dict[str, Callable[[pd.DataFrame], Values]] = {
    read.__name__: read
    for read in (rates, statistics, summary, quantiles, differences, tune, ranking, choices, rule)
}
