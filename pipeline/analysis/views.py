"""Finds a table or a view by its name, and works out the views `summary` and `ranking`."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from pipeline.analysis import conditions, duels, quantiles, seats, shared_dice
from pipeline.analysis.measure import Measure
from pipeline.analysis.study import Study, studies
from pipeline.analysis.view_options import USUAL, ViewOptions
from pipeline.comparison import binomial, verdicts
from pipeline.comparison.estimates import LEAST_TRIALS
from pipeline.comparison.verdicts import WORST_FIRST
from pipeline.errors import InputError, unknown
from pipeline.store import columns, reader
from pipeline.store.columns import JOINT, OF_CONDITION, RUN
from pipeline.store.frames import Results
from pipeline.support.notation import word
from pipeline.support.wording import counted

SUMMARY, RANKING = "summary", "ranking"
QUANTILES, TAILS, DIFFERENCES = "quantiles", "tails", "differences"
NAMES = (SUMMARY, RANKING, QUANTILES, TAILS, DIFFERENCES, JOINT)
SIMULATED = "simulated_"
_RANKED = ("rank", "strategy")
OPEN_RANKS = ("best_rank", "worst_rank")
_SIMULATED_COLUMNS = {"exact": "rate", "exact_mean": "mean"}
SAME = 1e-12  # exact values with a smaller relative difference count as equal
NO_RANKING = (
    "a ranking needs several strategies: for a lone player, in each of two seats, or at one table "
    "of three seats and more"
)
NO_DIFFERENCES = (
    "differences are between the variants of a sweep, and there is only one; give a parameter or "
    "a seat several values (other seeds or trials are the same variant)"
)


def usual(configs: Sequence[Results]) -> str:
    """The table that is given when none is named: the rates, unless no game has outcomes."""
    return "rates" if any(len(results.tables["rates"]) for results in configs) else "statistics"


def needs(name: str | None) -> list[str]:
    """The table that has to be made or read for a table or a view, beside the tested ones."""
    return ["distributions"] if name in (QUANTILES, TAILS) else [name] if name else []


def table(configs: Sequence[Results], name: str, options: ViewOptions = USUAL) -> pd.DataFrame:
    """A table or a view of several configs, as one frame."""
    rows = _view(configs, name, options) if name in NAMES else reader.joined(configs, name)
    return conditions.narrowed(rows, options.where).reset_index(drop=True)


def _view(configs: Sequence[Results], name: str, options: ViewOptions) -> pd.DataFrame:
    if name == JOINT:
        if not all(JOINT in results.tables for results in configs):
            raise InputError(
                "the table joint is not stored; ask `pipeline run` or `simulate` for it"
            )
        return pd.concat([results.tables[JOINT] for results in configs], ignore_index=True)
    with_alpha = [(study, results.alpha) for results in configs for study in studies(results)]
    every = [study for study, _ in with_alpha]
    taken = {name for results in configs for name in results.parameters}
    if name == RANKING:
        parts = [rows for s in every if len(rows := ranking(s, taken)) or len(rows := alone(s))]
        if not parts:
            raise InputError(NO_RANKING)
    elif name == DIFFERENCES:
        parts = [differences(with_alpha, options.baseline)]
    elif name == QUANTILES:
        parts = [rows for s in every if len(rows := quantiles.quantiles(s, options.levels))]
    elif name == TAILS:
        asked = conditions.values_asked(options.where, "value")
        also = [(s, asked | conditions.shared_values(s, options.where)) for s in every]
        parts = [rows for s, values in also if len(rows := quantiles.tails(s, values))]
    else:
        parts = [summary(study, taken) for study in every]
    if not parts:
        raise InputError(f"{name} are of a statistic's distribution, and there is none; see rates")
    rows = pd.concat(parts, ignore_index=True)
    head = (*columns.KEY, "game", *(name for results in configs for name in results.parameters))
    order = sorted(rows, key=lambda name: (name not in head, name == "verdict"))
    return rows[order]


def column_names(study: Study, taken: Collection[str] = ()) -> dict[Measure | str, str]:
    """The column of each measure, and that of the edge. None is called like a parameter."""
    used = {*columns.KEY, "game", "verdict", *study.variants, *taken}
    wanted: dict[Measure | str, tuple[str, str]] = {
        m: (m.column, "chance_" if m.is_outcome else "mean_") for m in study.by_run
    }
    names = {}
    wanted |= {"edge": ("edge", "first_seat_"), "seat_gap": ("seat_gap", "widest_")}
    for measure, (name, prefix) in wanted.items():
        while name in used or SIMULATED + name in used:
            name = prefix + name
        names[measure] = name
        used |= {name, SIMULATED + name}
    return names


def summary(study: Study, taken: Collection[str] = ()) -> pd.DataFrame:
    """A row for each experiment. Each measure has an exact column and a simulated one."""
    names, key = column_names(study, taken), study.key
    parts = {names[measure]: measure.rows for measure in study.by_run}
    parts |= {names[measure.name]: measure.rows for measure in seats.of_seats(study, by_run=True)}
    found = {}
    for name, rows in parts.items():
        lined_up = study.runs[key].merge(rows, how="left", on=key)
        found[name] = lined_up["exact"]
        if study.is_played:
            found[SIMULATED + name] = lined_up["simulated"]
    if study.is_played:
        tests = pd.concat([measure.rows[[*key, "verdict"]] for measure in study.by_run])
        tests = tests.sort_values("verdict", key=lambda v: v.map(WORST_FIRST.index))
        worst = study.runs[key].merge(tests.drop_duplicates(key), how="left")
        found["verdict"] = worst["verdict"]
    return pd.concat([study.runs.reset_index(drop=True), pd.DataFrame(found)], axis="columns")


def open_rank_names(study: Study, taken: Collection[str] = ()) -> dict[str, str]:
    """The columns of the ranks that the intervals leave open. A parameter keeps its name."""
    used = {*study.variants, *taken}
    return {name: f"ranking_{name}" if name in used else name for name in OPEN_RANKS}


def score_names(score: str) -> dict[str, str]:
    """What a ranking calls the columns of its score, which is `share` or `lead`."""
    return {"exact": score, "simulated": SIMULATED + score, "low": "ci_low", "high": "ci_high"}


def ranking(study: Study, taken: Collection[str] = ()) -> pd.DataFrame:
    """A row for each strategy of each tournament."""
    parts = []
    for tournament in seats.rankings(study):
        score, rows = "share" if tournament.in_shares else "lead", tournament.ranking()
        scores, ranks = rows.filter(duels.SCORES), rows.filter(OPEN_RANKS)
        rows = rows[["seat", "rank", "strategy", *scores, "pairings", *ranks]]
        rows = rows.rename(columns=score_names(score) | open_rank_names(study, taken))
        run = study.runs[study.runs["experiment"] == tournament.labels[0]]
        shared = run.drop(columns=[*RUN, *OF_CONDITION, *study.game.seats], errors="ignore")
        shared = shared.iloc[[0] * len(rows)].reset_index(drop=True)
        clashing = {name: f"parameter_{name}" for name in shared if name in rows}
        parts.append(pd.concat([shared.rename(columns=clashing), rows], axis="columns"))
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def alone(study: Study) -> pd.DataFrame:
    """A lone player's strategies under each set of rules, ranked by what the goal is worth."""
    measure = study.measure_of(study.lone_goal)
    seat = next(iter(study.game.seats), "")
    if not measure or [name for name in study.game.seats if name in study.swept] != [seat]:
        return pd.DataFrame()
    variants = study.runs.drop_duplicates("experiment")
    variants = variants.drop(columns=[*RUN[1:], *OF_CONDITION], errors="ignore")
    names = {"exact": "worth", "simulated": f"{SIMULATED}worth"}
    scores = measure.rows[["experiment", *measure.rows.filter(duels.SCORES)]]
    rows = variants.merge(scores.rename(columns=names | {"low": "ci_low", "high": "ci_high"}))
    worth = rows[names["exact" if study.unsolved.empty else "simulated"]]
    basis = worth * measure.sign(study.lone_goal)
    others = [rows[name] for name in study.swept if name != seat]
    group = basis.groupby(others or (lambda _: 0), dropna=False, sort=False).ngroup()
    rank = basis.round(12).groupby(group).rank(method="min", ascending=False).astype(int)
    rows = rows.drop(columns="experiment").rename(columns={n: f"parameter_{n}" for n in _RANKED})
    rows.insert(rows.columns.get_loc(names["exact"]), "strategy", rows[seat])
    rows.insert(rows.columns.get_loc("strategy"), "rank", rank)
    return rows.drop(columns=seat).iloc[np.lexsort((rank, group))].reset_index(drop=True)


def in_order(rows: pd.DataFrame, wanted: str | None) -> pd.DataFrame:
    """Rows sorted by a column: ascending, or descending after a minus.

    A statistic's name stands for its mean. A missing exact value gives way to the simulated one.
    """
    if not wanted:
        return rows
    asked = wanted.lstrip("+-")
    by_word = {word(name): name for name in rows}
    if (name := by_word.get(word(asked)) or by_word.get(f"mean_{word(asked)}")) is None:
        raise unknown("column to sort by", asked, list(rows))
    simulated = next(
        (n for n in (SIMULATED + name, _SIMULATED_COLUMNS.get(name)) if n in rows), None
    )
    return rows.sort_values(
        name,
        ascending=not wanted.startswith("-"),
        kind="stable",
        key=lambda values: values.fillna(rows[simulated]) if simulated else values,
    )


def differences(studies: Sequence[tuple[Study, float]], baseline: Sequence[str]) -> pd.DataFrame:
    """The rows of some studies, each with its config's `alpha`. All their tests are one family."""
    sweeps = [(study, alpha) for study, alpha in studies if len(study.variants) > 1]
    if not sweeps:
        raise InputError(NO_DIFFERENCES)
    parts, refusals = [], []
    for study, alpha in sweeps:
        try:
            parts.append(_differences_from(study, _baseline(study, baseline)).assign(alpha=alpha))
        except _NoMatch as refusal:  # it may be meant for another game
            refusals.append(refusal)
    if not parts:
        raise InputError(str(refusals[0]))
    rows = pd.concat(parts, ignore_index=True)
    alpha, size, difference = rows.pop("alpha"), rows.pop("size"), rows["difference"]
    if "p_value" in rows:
        rows["p_adjusted"] = verdicts.holm(rows["p_value"].to_numpy(float))
        is_clear = rows["p_adjusted"] < alpha
    else:
        is_clear = difference.abs() > SAME * size
    reading = np.select([~is_clear, difference > 0], ["unclear", "higher"], "lower")
    return rows.assign(reading=reading)


class _NoMatch(InputError):
    """No variant of a study is the baseline."""


def _baseline(study: Study, wanted: Sequence[str]) -> str:
    variants = study.runs.drop_duplicates("experiment")
    example = study.describe(study.variants.index[0], study.swept)
    try:
        labels = conditions.narrowed(variants, wanted, "baseline")["experiment"]
    except InputError as error:
        raise _NoMatch(str(error)) from None
    if wanted and len(labels) != 1:
        problem = f"the baseline {' '.join(wanted)} matches {counted(len(labels), 'variant')}"
        kind = InputError if len(labels) else _NoMatch
        raise kind(f"{problem} of {study.game.name}; name exactly one, as in {example}")
    return str(labels.iloc[0])


def _differences_from(study: Study, baseline: str) -> pd.DataFrame:
    """Seeds are pooled, and a run that is only the start of a longer one is left out."""
    parts = []
    shared_dice.mention_other_baseline(study, baseline)
    for measure in study.measures:
        rows = measure.rows.set_index("experiment")
        if study.is_played:
            is_in_doubt = rows["exact"].notna() | rows.index.isin(list(study.game.unsampled))
            rows["lacks_jackpot"] = rows["low"].isna() & is_in_doubt
        if baseline in rows.index:
            others, base = rows.drop(index=baseline), rows.loc[baseline]
            exact = others["exact"] - base["exact"]
            found = exact.to_frame("difference")
            if study.is_played:
                found = _simulated_differences(measure.kind, others, base)
                if study.game.asked_with:
                    found = shared_dice.corrected(study, measure, found, others, base)
            found.insert(0, "measure", measure.column)
            found = found.assign(exact=exact, size=others["exact"].abs())
            parts.append(found.dropna(subset="difference").reset_index())
    variants = study.runs.drop_duplicates("experiment")
    variants = variants.drop(columns=[*RUN[1:], *OF_CONDITION], errors="ignore")
    return variants.assign(baseline=baseline).merge(pd.concat(parts), on="experiment")


def _simulated_differences(kind: str, others: pd.DataFrame, base: pd.Series) -> pd.DataFrame:
    """The interval joins those of the two variants (Newcombe; Zou and Donner)."""
    difference = others["simulated"] - base["simulated"]
    down = np.hypot(others["simulated"] - others["low"], base["high"] - base["simulated"])
    up = np.hypot(others["high"] - others["simulated"], base["simulated"] - base["low"])
    if kind == "chance":
        p_value = binomial.p_value_of_two(
            others["hits"], others["trials"], base["hits"], base["trials"]
        )
    else:
        from scipy.stats import ttest_ind_from_stats  # late, as it takes a second to load

        both = [
            rows[["simulated", "std_error", "trials"]].to_numpy(float).T for rows in (others, base)
        ]
        samples = [part for mean, error, n in both for part in (mean, error * np.sqrt(n), n)]
        with np.errstate(all="ignore"):
            p_value = ttest_ind_from_stats(*samples, equal_var=False).pvalue
        enough = np.minimum(others["trials"], base["trials"]) >= LEAST_TRIALS
        enough &= ~(others["lacks_jackpot"] | base["lacks_jackpot"])
        p_value = np.where(enough, np.nan_to_num(p_value, nan=1), np.nan)
    ends = {"ci_low": difference - down, "ci_high": difference + up}
    return pd.DataFrame({"difference": difference, **ends, "p_value": p_value}, dtype=float)
