"""The results of one game in one config, as measures that can be set side by side."""

import contextlib
import functools
import math
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from pipeline.analysis.aim import Aim, read_chief
from pipeline.analysis.measure import Measure, pooled, with_intervals
from pipeline.comparison import binomial
from pipeline.comparison.estimates import LEAST_TRIALS
from pipeline.comparison.verdicts import UNSOLVED
from pipeline.description import GIVEN, Description, ParameterColumn
from pipeline.store.columns import RUN, SHARED_NAMES
from pipeline.store.frames import TESTED, Results

_SEAT_WINS = re.compile(r"(?:player|seat)_?(\d+)_wins")


@dataclass(frozen=True, eq=False)
class Study:
    """One game's rows. A variant is one label, which may have been run with several seeds."""

    game: Description
    runs: pd.DataFrame  # a row for each experiment, with this game's parameters
    tables: dict[str, pd.DataFrame]

    @property
    def is_played(self) -> bool:
        """Whether there are counts, and not only exact answers."""
        return "trials" in self.runs

    @property
    def games(self) -> dict[str, Description]:
        """Its game by name, as a config has them."""
        return {self.game.name: self.game}

    @property
    def key(self) -> list[str]:
        """The columns that tell its runs apart."""
        return RUN if self.is_played else ["experiment"]

    @functools.cached_property
    def unsolved(self) -> pd.Index:
        """The variants that have no exact answer."""
        tested = [self.tables[name] for name in TESTED if self.is_played]
        labels = (label for t in tested for label in t["experiment"][t["verdict"] == UNSOLVED])
        return pd.Index(list(dict.fromkeys(labels)), dtype=object)

    @functools.cached_property
    def variants(self) -> pd.DataFrame:
        """The parameters of each variant, by label. Strategies with one name are told apart."""
        rows = self.runs.drop_duplicates("experiment").set_index("experiment")
        rows = rows[[parameter.name for parameter in self.game.parameters]]
        rules = {seat: [rule_in(label, seat) for label in rows.index] for seat in self.game.seats}
        pairs = {pair for seat in rules for pair in zip(rows[seat], rules[seat], strict=True)}
        names = pd.Series([name for name, _ in pairs], dtype=object)
        shared = set(names[names.duplicated()].dropna())
        for seat, in_labels in rules.items():
            both = zip(rows[seat], in_labels, strict=True)
            rows = rows.assign(
                **{seat: [f"{n} ({rule})" if n in shared else n for n, rule in both]}
            )
        return rows

    @functools.cached_property
    def swept(self) -> list[str]:
        """The parameters that differ between the variants."""
        return [name for name in self.variants if self.variants[name].nunique(dropna=False) > 1]

    @functools.cached_property
    def seated(self) -> pd.Series:
        """How many players each variant has."""
        return self.variants[list(self.game.seats)].notna().sum(axis="columns")

    @property
    def swept_rules(self) -> list[str]:
        """The swept parameters other than the seats."""
        return [name for name in self.swept if name not in self.game.seats]

    @functools.cached_property
    def standard_rules(self) -> pd.Index:
        """The variants whose rules are all at their defaults, whoever plays."""
        if self.game.readings:  # no formula is more usual than another
            return self.variants.index[:0]
        rules = [p for p in self.game.parameters if p.name not in self.game.seats]
        return self._at_defaults([p for p in rules if p.default is not None])

    @functools.cached_property
    def standard(self) -> pd.Index:
        """The one variant, if any, with the standard rules and each swept seat's default."""
        seats = [p for p in self.game.parameters if p.name in self.game.seats]
        usual = self._at_defaults([p for p in seats if p.name in self.swept and p.default])
        found = self.standard_rules.intersection(usual, sort=False)
        return found if len(found) == 1 else found[:0]

    @property
    def words(self) -> list[str]:
        """The parameters that are words of formulas. A formula that lacks one has no value."""
        numbers = (p.name for p in self.game.parameters if p.kind == "int")
        return list(numbers) if self.game.readings else []

    def _at_defaults(self, parameters: Sequence[ParameterColumn]) -> pd.Index:
        usual = pd.Series(True, self.variants.index)
        for parameter in parameters:
            usual &= (self.variants[parameter.name] == parameter.default).fillna(False).astype(bool)
        return usual.index[usual]

    @functools.cached_property
    def by_run(self) -> list[Measure]:
        """Each outcome's chance and each statistic's mean, with a row for each experiment."""
        rates = self.tables["rates"].rename(
            columns={"rate": "simulated", "ci_low": "low", "ci_high": "high"}
        )
        means = self.tables["statistics"].rename(
            columns={"mean": "simulated", "exact_mean": "exact"}
        )
        means = means.assign(exact_sd=means.get("exact_sd", math.nan))
        kept = [*self.key, "exact", "exact_fraction"]
        hits = ["hits"] if self.is_played else []
        if self.is_played:
            means = with_intervals(means)
            kept += ["simulated", "low", "high", "std_error", "verdict", "trials_needed"]
        of_rates = [
            Measure("chance", name, rows[[*kept, *hits]])
            for name, rows in rates.groupby("outcome", sort=False)
        ]
        return of_rates + [
            self._chance_that(name, rows, kept)
            if name in self.game.chances
            else Measure("mean", name, rows[[*kept, "exact_sd"]])
            for name, rows in means.groupby("statistic", sort=False)
        ]

    def _chance_that(self, statistic: str, means: pd.DataFrame, kept: list[str]) -> Measure:
        rows = means[kept].assign(exact=means["exact"].clip(0, 1))
        if self.is_played:
            hits = (means["simulated"] * means["trials"]).round().astype("int64")
            rows = rows.assign(hits=hits, low=means["ci_low"], high=means["ci_high"])
        return Measure("chance", statistic, rows, is_truth=True)

    @functools.cached_property
    def longest_runs(self) -> pd.DataFrame:
        """The keys of the runs that are not just the start of a longer one."""
        most = self.runs.groupby(["experiment", "seed"])["trials"].transform("max")
        return self.runs.loc[self.runs["trials"] == most, RUN]

    @functools.cached_property
    def measures(self) -> list[Measure]:
        """The measures with a row for each variant, in which its seeds are pooled."""
        if not self.is_played:
            return self.by_run
        every = (pooled(m, self.longest_runs, self.game.unsampled) for m in self.by_run)
        return [self._with_missed(m) if m.kind == "mean" else m for m in every]

    def _with_missed(self, mean: Measure) -> Measure:
        """Add `missed`: how far off a mean can be whose trials are all alike.

        That is the greatest chance that so many trials can miss, times the distance to the farthest
        value that any variant has given. A variant that is known to lack something gets no bound.
        """
        rows, stored = mean.rows, self.tables["statistics"]
        is_alike = (rows["std_error"] == 0) & (rows["trials"] >= LEAST_TRIALS)
        is_alike &= rows["exact"].isna() & ~rows["experiment"].isin(list(self.game.unsampled))
        if not is_alike.any():
            return mean
        seen = stored.loc[stored["statistic"] == mean.name, ["least", "greatest"]].astype(float)
        below = rows["simulated"] - seen["least"].min()
        farthest = (seen["greatest"].max() - rows["simulated"]).clip(lower=below)
        _, chance = binomial.interval(0, rows["trials"])
        return replace(mean, rows=rows.assign(missed=(chance * farthest).where(is_alike)))

    @functools.cached_property
    def possible(self) -> list[Measure]:
        """The `measures`, without outcomes that can never happen.

        The config's chief measure is first, and then come those of the goals.
        """
        possible = [m for m in self.measures if not m.is_outcome or m.rows["exact"].ne(0).any()]
        chief = self.measure_named(self.chief_aim.name)
        return sorted(
            possible or self.measures,
            key=lambda m: (m is not chief, not any(map(m.sign, self.game.goals))),
        )

    @property
    def chief_aim(self) -> Aim:
        """What the config's key `chief` aims for. Without that key it has no name."""
        return read_chief(self.game.chief)[0]

    def measure_named(self, name: str) -> Measure | None:
        """The outcome of this name, or else the statistic, which may be called mean_NAME."""
        by_name = {m.column: m for m in self.measures} | {m.name: m for m in self.measures[::-1]}
        return by_name.get(name)

    def goals_of(self, label: str) -> Sequence[str]:
        """Each seat's goal in a variant, or the one goal that all share; nothing if not stored."""
        goals = self.game.goals_by_label.get(label, self.game.goals)
        return goals if len(goals) in (1, self.seated[label]) else ()

    def measure_of(self, goal: str) -> Measure | None:
        """The measure that a goal is about."""
        return next((measure for measure in self.measures if measure.sign(goal)), None)

    @functools.cached_property
    def rivals(self) -> dict[str, list[Measure]]:
        """For each variant in which the seats play for different measures, those measures.

        Where no goals are stored, outcomes with names such as player1_wins stand for them.
        """
        wins = [m for m in self.measures if m.is_outcome and seat_named_by(m.name) is not None]
        wins.sort(key=lambda measure: seat_named_by(measure.name) or 0)
        found = {}
        for label in self.variants.index:
            goals = self.goals_of(label)
            measures = [measure for goal in goals if (measure := self.measure_of(goal))]
            measures = [m for m in (measures if goals else wins) if label in m.known.index]
            if len(set(measures)) == len(measures) > 1 and len({m.kind for m in measures}) == 1:
                found[label] = measures
        return found

    def seat_of(self, label: str, rival: Measure) -> int:
        """The number of the seat that plays for one of a variant's `rivals`."""
        named = None if self.goals_of(label) else seat_named_by(rival.name)
        return self.rivals[label].index(rival) + 1 if named is None else named

    @property
    def condition(self) -> str:
        """The key `given`, if all variants have the same; or else nothing."""
        is_shared = GIVEN in self.game.asked_with and GIVEN not in self.swept
        return plain(self.variants[GIVEN].iloc[0]) if is_shared else ""

    @property
    def lone_goal(self) -> str:
        """The goal of a game that has exactly one, or else nothing."""
        return self.game.goals[0] if len(self.game.goals) == 1 else ""

    @property
    def pooling(self) -> str:
        """Words such as "pooled over 3 seeds", or nothing if no variant has several seeds."""
        seeds = self.longest_runs.groupby("experiment").size() if self.is_played else pd.Series([1])
        if seeds.max() == 1:
            return ""
        bound = "up to " if seeds.nunique() > 1 else ""
        return f"pooled over {bound}{seeds.max():,} seeds"

    def arguments(self, label: str) -> str:
        """A variant, as a command names it."""
        return shlex.quote(self.game.file or self.game.name) + label.removeprefix(self.game.name)

    def describe(self, label: str, names: Sequence[str], joint: str = ", ") -> str:
        """Some parameters of a variant, written as in a label."""
        values = ((name, self.variants.at[label, name]) for name in names)
        return joint.join(f"{name}={plain(value)}" for name, value in values if pd.notna(value))


def studies(results: Results) -> list[Study]:
    """A study for each game of a config."""
    found = []
    for name, runs in results.experiments.groupby("game", sort=False):
        game, labels = results.games[name], runs["experiment"].unique()
        others = set(results.parameters) - {parameter.name for parameter in game.parameters}
        tables = {t: rows[rows["experiment"].isin(labels)] for t, rows in results.tables.items()}
        found.append(Study(game, runs.drop(columns=list(others)), tables))
    return found


def seat_named_by(outcome: str) -> int | None:
    """The seat that an outcome such as player2_wins is about."""
    found = _SEAT_WINS.fullmatch(outcome)
    return int(found[1]) if found else None


def rule_in(label: str, seat: str) -> str | None:
    """The strategy in a seat as a label has it: by its rule, and not by a name of the user's."""
    pairs = label.split()
    if "'" in label:
        with contextlib.suppress(ValueError):  # the game's name may have an apostrophe
            pairs = shlex.split(label)
    values = dict(pair.split("=", 1) for pair in reversed(pairs) if "=" in pair)
    bare = seat.removeprefix("my_")  # a shared name stands in the label as it is
    return values.get(seat, values.get(bare) if bare.casefold() in SHARED_NAMES else None)


def plain(value: Any) -> str:
    """A parameter's value as text, written as in a config."""
    if pd.isna(value):
        return ""
    return str(value).lower() if pd.api.types.is_bool(value) else str(value)


def is_unusual(parameter: ParameterColumn, values: pd.Series) -> bool:
    """Whether a parameter has a default, and some value other than that."""
    return parameter.default is not None and bool((values.dropna() != parameter.default).any())


def given(rules: str) -> str:
    """The words ", given ..." for a title, or nothing if there are no rules to name.

    >>> given("seats=3"), given("seats=3, given=win"), given("")
    (', given seats=3', ', for seats=3, given=win', '')
    """
    has_condition = f" {GIVEN}=" in f" {rules}"
    return f", {'for' if has_condition else 'given'} {rules}" if rules else ""
