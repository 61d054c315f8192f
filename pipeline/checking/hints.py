"""Says which mistakes would explain a claim that is inconsistent."""

import contextlib
import dataclasses
import math
import time
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pipeline.checking.claims import Claim, Counted, Rate, Row
from pipeline.config.experiment import Experiment
from pipeline.errors import InputError
from pipeline.games.definition import Definition, Depth, Params, Setup, Suspect
from pipeline.games.parameters import Whole
from pipeline.records import Exact
from pipeline.support import progress
from pipeline.support.wording import counted, figure, percent
from pipeline.workflow.solver import Solver

SECONDS = 10  # for all hints of one check; a game that is being explored then is given up
FITS = 0.01  # a mistake is named only if it fits well, and not if it merely escapes an alarm
ALIKE = 10  # a fit is nearly as good as the best if its p-value is within this factor
MIN_TRIALS = 100  # nearly anything fits fewer
MAX_NAMED = 4
NOT_RESET = "all or none of the trials had this result, as if the dice or the flag were not reset"


class Hint(NamedTuple):
    """What fits, if anything does; and what else there is to say."""

    hint: str | None
    note: str | None


class _Solved(NamedTuple):
    rule: str  # as keys, if there are keys for it
    cause: str
    setup: Setup
    exact: Exact


class _Fit(NamedTuple):
    p_value: float
    words: str


class Detective:
    """Solves each suspect once, and all of them within a limit of time."""

    def __init__(self, depth: Depth) -> None:
        self._solver, self._depth = Solver(), depth
        self._deadline = time.monotonic() + SECONDS
        self._solved: dict[tuple[Definition, str], list[_Solved]] = {}
        self._untried: dict[tuple[Definition, str], int] = {}

    def hint(self, experiment: Experiment, claims: Sequence[Claim], rows: Sequence[Row]) -> Hint:
        """The best explanations of all that one simulation claims."""
        first, trials = claims[0], min(claim.trials for claim in claims)
        is_stuck = all(map(_is_all_or_none, claims, rows))
        if trials < MIN_TRIALS:
            few = f"nearly any mistake would fit {counted(trials, 'trial')}; play more"
            return Hint(NOT_RESET, None) if is_stuck else Hint(None, few)
        suspects = self._suspects(experiment)
        fits = sorted(self._fits(suspects, claims), key=lambda fit: -fit.p_value)
        untried = self._untried[experiment.game, experiment.label]
        note = f"there was no time to try {counted(untried, 'other rule')}" if untried else None
        # Where a game has three outcomes, trials can differ although one of them never comes.
        if is_stuck and not (fits and len(experiment.game.description.outcomes) > 2):
            return Hint(NOT_RESET + (f"; it also fits {fits[0].words}" if fits else ""), None)
        if not fits:
            none = f"none of the {len(suspects)} mistakes that were tried fits"
            none = {0: "", 1: "the one mistake that was tried does not fit"}.get(
                len(suspects), none
            )
            notes = ", and ".join(filter(None, [none, note]))
            return Hint(None, notes or "this game has no other rules to try")
        alike = [fit.words for fit in fits if fit.p_value * ALIKE >= fits[0].p_value]
        noun = (
            "histogram"
            if isinstance(first, Counted)
            else "count"
            if isinstance(first, Rate)
            else "mean"
        )
        subject = f"the {noun} fits" if len(claims) == 1 else "the results fit"
        more = [f"{len(alike) - MAX_NAMED} more"] if len(alike) > MAX_NAMED else []
        if len(alike) > 1:
            return Hint(f"{subject} several alike: {'; or '.join(alike[:MAX_NAMED] + more)}", note)
        worse = f"; less well, {fits[1].words}" if len(fits) > 1 else ""
        return Hint(f"{subject} {alike[0]}{worse}", note)

    def _fits(self, suspects: Sequence[_Solved], claims: Sequence[Claim]) -> Iterator[_Fit]:
        seen = set()
        for rule, cause, setup, exact in suspects:
            try:
                rows = [claim.tested(setup, exact) for claim in claims]
            except InputError:  # the other game lacks what is claimed
                continue
            if all(
                isinstance(claim, Counted) and claim.trials < row["trials_needed"]
                for claim, row in zip(claims, rows, strict=True)
            ):
                continue  # such a test passes anything
            first = rows[0]
            shown = (
                percent(first["exact"])
                if "exact" in first
                else f"a mean of {figure(first['exact_mean'])}"
            )
            # Two ways to one mistake, such as those of swapping equal seats, are named once.
            same = rule or cause.split()[0], shown
            if min(row["p_value"] for row in rows) * len(rows) >= FITS and same not in seen:
                seen.add(same)
                words = ": ".join(filter(None, [f"{rule or cause} ({shown})", rule and cause]))
                yield _Fit(math.prod(row["p_value"] for row in rows), words)

    def _suspects(self, experiment: Experiment) -> list[_Solved]:
        if (key := (experiment.game, experiment.label)) not in self._solved:
            every = suspects(experiment.game, experiment.params)
            self._solved[key], self._untried[key] = [], len(every)
            with progress.until(self._deadline), warnings.catch_warnings(action="ignore"):
                for suspect in every:
                    if time.monotonic() > self._deadline:
                        break
                    with contextlib.suppress(InputError):  # rules that cannot be played
                        self._solved[key].append(self._solve(experiment, suspect))
                    self._untried[key] -= 1
        return self._solved[key]

    def _solve(self, experiment: Experiment, suspect: Suspect) -> _Solved:
        game = experiment.game
        params = game.make(**game.values(experiment.params) | dict(suspect.changes))
        solved = self._solver.solve_one(dataclasses.replace(experiment, params=params), self._depth)
        assert solved.exact  # a game that is not to be played is solved or refused
        if suspect.alter:
            return _Solved("", suspect.cause, solved.setup, suspect.alter(solved.exact))
        changed = (p for p in game.parameters if p.name in suspect.changes)
        rule = " ".join(f"{p.name}={p.spell(suspect.changes[p.name])}" for p in changed)
        return _Solved(rule, suspect.cause, solved.setup, solved.exact)


def of_unsolved(claims: Sequence[Claim], rows: Sequence[Row]) -> Hint:
    """The one mistake that can be told without solving anything."""
    if all(map(_is_all_or_none, claims, rows)):
        return Hint(NOT_RESET, None)
    return Hint(None, "there are no hints for a game that is not solved")


def suspects(game: Definition, params: Params) -> list[Suspect]:
    """A game's own suspects, and then each parameter's neighbouring values."""
    values = game.values(params)
    nearby = [
        Suspect("", {parameter.name: other})
        for parameter in game.parameters
        if values[parameter.name] is not None
        for other in parameter.neighbours(values[parameter.name])
    ]
    found: list[Suspect] = []
    for suspect in (*(game.extras.suspects(params) if game.extras.suspects else ()), *nearby):
        is_new = suspect.alter or all(suspect.changes != s.changes or s.alter for s in found)
        changes_something = any(values[name] != new for name, new in suspect.changes.items())
        in_limits = all(_allows(game, name, new) for name, new in suspect.changes.items())
        if is_new and in_limits and (changes_something or suspect.alter):
            found.append(suspect)
    return found


def _allows(game: Definition, name: str, value: Any) -> bool:
    parameter = next(parameter for parameter in game.parameters if parameter.name == name)
    return not isinstance(parameter, Whole) or parameter.low <= value <= parameter.high


def _is_all_or_none(claim: Claim, row: Row) -> bool:
    """Whether all trials came out alike, which chance cannot explain."""
    if not isinstance(claim, Rate):
        return (
            isinstance(claim, Counted) and len(+claim.histogram) == 1 and claim.trials >= MIN_TRIALS
        )
    at_an_end = claim.sums.start == 0 or claim.sums.stop > claim.trials
    return at_an_end and (row["p_value"] < 1e-9 or row.get("exact") == 0)
