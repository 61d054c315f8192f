"""Chooses how a user's game is explored and played. docs/engines.md has the same in a table."""

from __future__ import annotations

import contextlib
import enum
import math
import sys
import time
from typing import TYPE_CHECKING

from pipeline.dice.kernel import FailedTrial, Played, Retracted, RunSize
from pipeline.dice.stream import Key
from pipeline.engine.graph import forecast, growth
from pipeline.engine.graph.explorer import Explored, Explorer, Mistake
from pipeline.engine.graph.markov_chain import MarkovChain
from pipeline.engine.native.choice import Compiling
from pipeline.engine.pausing.paused import BRIEF_SHARE, PausedRules
from pipeline.engine.plain.player import PlainPlayer
from pipeline.engine.probes.cross_check import agrees
from pipeline.engine.traces import screening
from pipeline.errors import InputError, PastLimit, TooMuchWork, internal_fault
from pipeline.rules import diagnostics
from pipeline.rules.diagnostics import CAUGHT, Misuse, TooLarge
from pipeline.rules.seats import Seated
from pipeline.rules.side_effects import ChangedState
from pipeline.support import solution_cache
from pipeline.support.dependencies import Dependencies

if TYPE_CHECKING:
    from pipeline.engine.traces.player import LearntPlayer

PLAIN_SECONDS = 0.3  # for which plain Python is timed, before anything is learnt
MOST_LOST = 0.2  # to learning, as a share of the time that the run would take in plain Python
MOST_LOST_BEFORE_WORKERS = 0.6  # seconds, in a process whose workers will learn it all again
LEAST_TO_SPARE = 0.1  # seconds; less is not worth starting with
PATIENCE = 30  # learning that has not paid goes on after so many times as long in plain Python
TIMED_SECONDS = 0.02  # a batch that takes so long in plain Python tells whether to compile
MANY_EXITS = 0.05  # if a larger share of compiled trials is left to Python, learning is tried too
ALONE_SECONDS = 0.5  # a game that Python would explore for longer is worth loading the compiler for
_REMEDY = "(exact=yes tries all the same)"


class Effort(enum.IntEnum):
    """How much a solution is worth."""

    BRIEF = 0  # as OPTIONAL, but a smaller variant of this function has been given up
    OPTIONAL = 1  # a simulation can do without it, as under exact=auto
    REQUIRED = 2  # the higher limits hold
    UNLIMITED = 3  # nor is a game refused for what it says, or seems, to be


def explore(
    game: Seated, dependencies: Dependencies, effort: Effort, identity: object, is_fresh: bool
) -> Explored:
    """A game's graph. That a game of this `identity` is too large is remembered."""
    if len(game.deciders) < len(game.goals) or game.solved_seats:
        effort = max(effort, Effort.REQUIRED)
    if effort is Effort.UNLIMITED:
        return _explore(game, dependencies, effort)
    if game.declared("too_large_to_solve") is True:
        reason = "the game says that it is too large to solve"
        raise PastLimit(f"{reason} {_REMEDY}.", f"{reason} {_REMEDY}")
    found: list[Explored] = []

    def refusal() -> solution_cache.Arrays:
        try:
            found.append(_explore(game, dependencies, effort))
        except PastLimit as error:
            return {"message": str(error), "reason": error.reason}
        return {}

    limits = growth.QUICK, growth.USUAL, growth.WANTED
    identity = dependencies.digest, identity, sorted(game.deciders), effort.name, limits
    if note := solution_cache.get_or_compute(
        identity, refusal, is_fresh or bool(dependencies.why_uncacheable)
    ):
        is_size = any(sign in str(note["reason"]) for sign in ("too long", "is the limit"))
        remedy = f" {_REMEDY}" if is_size or not game.is_whole else ""
        kind = TooMuchWork if game.is_whole and effort <= Effort.OPTIONAL else PastLimit
        raise kind(str(note["message"]), f"{note['reason']}{remedy}")
    return found[0]


def _explore(game: Seated, dependencies: Dependencies, effort: Effort) -> Explored:
    """Whatever is given up leaves nothing behind. A whole game is explored in its paused form."""
    snapshot = game.watch.snapshot
    try:
        with contextlib.redirect_stdout(sys.stderr):
            if not game.is_whole:
                return _graph_of(game, screening.why_untraceable(dependencies), effort)
            explored = _graph_of_paused(game, effort)
    except BaseException:
        snapshot.restore()
        raise
    game.watch.refuse_change()
    return explored


def _graph_of_paused(game: Seated, effort: Effort) -> Explored:
    """Whatever goes wrong with the paused form only costs a reduction, or else the solution.

    A solved player's choices go by the position, so that of such a game is never reduced.
    """
    is_seated = len(game.deciders) == len(game.goals) and not game.solved_seats
    left_out = frozenset[str]() if is_seated else None
    share = {Effort.BRIEF: BRIEF_SHARE, Effort.OPTIONAL: 1}.get(effort, math.inf)
    while True:
        rules = PausedRules(game, left_out=left_out)
        try:
            return _graph_of(rules.seated(game, share), rules.why_untraceable, effort)
        except ChangedState:
            raise
        except InputError as error:
            cause = str(error).partition("\n")[0].removesuffix(".")
        if left_out is None or rules.obstacle in {"", *left_out}:
            break
        left_out |= {rules.obstacle}
        game.watch.snapshot.restore()
    message = (
        f"{rules.why_untraceable}, so it must be explored in one go; {cause}"
        if rules.why_untraceable
        else cause
    )
    raise PastLimit(f"{message}.", message)


def _graph_of(game: Seated, why_untraceable: str, effort: Effort) -> Explored:
    """Python explores a small game, and the learnt paths a larger one if they can."""
    python = Explorer(game, effort > Effort.OPTIONAL)
    if explored := python.run(ALONE_SECONDS):
        return explored
    if effort is Effort.BRIEF:
        return python.run_to_end()
    with python.explaining():
        # A seat that looks its choices up in a solution would make a path of each position.
        if not why_untraceable and not game.solved_seats:
            explored = _from_learnt_paths(game, effort, python)
        if not explored and effort is not Effort.UNLIMITED:
            forecast.refuse_if_too_large(game)
    return python.checked(explored) if explored else python.run_to_end()


def _from_learnt_paths(game: Seated, effort: Effort, python: Explorer) -> Explored | None:
    from pipeline.engine.fast_graph.explorer import FastExplorer
    from pipeline.engine.traces.shapes import Unlearnable

    optional = growth.QUICK if game.is_whole else growth.USUAL
    limits = optional if effort is Effort.OPTIONAL else growth.WANTED
    # Once a graph is found, it would be a waste to give it up for the cost of its checks.
    before_checks = game.rules.lift_budget if isinstance(game.rules, PausedRules) else None
    try:
        return FastExplorer(game, limits, before_checks).explore()
    except Mistake as mistake:
        python.repeat(mistake)
    except (TooLarge, MemoryError, ChangedState):
        raise
    except Unlearnable:
        pass
    except Exception as error:
        internal_fault(error, "the game is explored in plain Python")
    game.watch.snapshot.restore()
    return None


def cross_check(game: Seated, chain: MarkovChain) -> None:
    """Give up a solution whose trials are not those of the game's own step."""
    if not agrees(game, chain):
        reason = (
            f"{diagnostics.place_of(game.rules.step)}: the game plays differently from its graph, "
            "so something decides that is not in the position, such as a variable outside it"
        )
        raise PastLimit(f"{reason}.", reason)


def is_played_on_graph(game: Seated, chain: MarkovChain) -> bool:
    """Whether a solved game's trials come from its graph, and not from its own code.

    A whole game is played unchanged where it can be, so that its trials test its paused form. And a
    graph has no rolls for a wide draw, or for a random float.
    """
    draws_floats = game.has_our_random and bool(game.compared_calls)
    return chain.is_playable and not draws_floats and (not game.is_whole or bool(game.solved_seats))


def why_plain(game: Seated, dependencies: Dependencies, paused: PausedRules | None) -> str | None:
    """Why a game cannot be learnt; None if it can."""
    if game.solved_seats:
        return "a solved player looks each choice up"
    return (paused.why_untraceable if paused else screening.why_untraceable(dependencies)) or None


class Players:
    """Chooses among plain Python, a function compiled as it is written, and the learnt paths.

    They give the same trials, so the choice may go by the clock. Plain Python is timed first. A
    function is then compiled, if the run repays that. Anything else is learnt, but only while that
    is less than `MOST_LOST` of the whole run behind the pace without it.
    """

    def __init__(
        self, game: Seated, paused: PausedRules | None, why_plain: str | None, is_on_worker: bool
    ) -> None:
        """Unless `why_plain` is None, the game is not learnt; if it is empty, nor compiled."""
        self.size = RunSize()
        self._plain, self._paused, self._is_on_worker = PlainPlayer(game), paused, is_on_worker
        self._compiling = Compiling(self._plain, is_allowed=why_plain != "")
        self._learner: LearntPlayer | None = None
        self._why_plain = why_plain
        # The seconds of slow play before learning.
        self._wait = PLAIN_SECONDS if why_plain is None else math.inf
        self._pace = 0.0  # the seconds of a trial without learning, in the largest batch so far
        self._largest_batch = 0
        self._trials = 0  # that have been played, in any way
        self._seconds_learning = 0.0
        self._trials_learnt = 0  # that were played in those seconds

    def play(self, key: Key, first: int, count: int) -> Played:
        """The results of some trials."""
        if self._compiling.is_undecided:
            if self._pace * self._largest_batch >= TIMED_SECONDS:
                self._compiling.consider(self._pace, max(self.size.trials - self._trials, count))
            elif count > (few := 8 + 4 * self._largest_batch):
                pieces = (first, few), (first + few, count - few)
                return Played.joined([self.play(key, *piece) for piece in pieces])
        self._trials += count
        is_due = self._wait <= 0 and not self._compiling.is_untried
        may_learn = is_due and self._seconds_to_spare() > LEAST_TO_SPARE
        learnt = self._from_paths(key, first, count) if may_learn else None
        if not learnt:
            return self._as_written(key, first, count)
        if (done := len(learnt.outcomes)) == count:
            since = self._compiling.why_not and f", since {self._compiling.why_not}"
            return learnt._replace(engine=f"at compiled speed, from the learnt paths{since}")
        return Played.joined([learnt, self._as_written(key, first + done, count - done)])

    def _seconds_to_spare(self) -> float:
        """How much more time learning may lose against plain Python."""
        trials = max(self.size.trials / self.size.workers, self._trials)
        allowed = MOST_LOST * self._pace * trials
        if self.size.workers > 1 and not self._is_on_worker:
            allowed = min(allowed, MOST_LOST_BEFORE_WORKERS)
        return allowed - self._seconds_learning + self._pace * self._trials_learnt

    def _as_written(self, key: Key, first: int, count: int) -> Played:
        """The trials of the compiled function, or else of plain Python."""
        began, compiling = time.perf_counter(), self._compiling
        if not (played := compiling.play(key, first, count)):
            reasons = ", and ".join(filter(None, (compiling.why_not, self._why_plain)))
            engine = f"in plain Python{reasons and f', because {reasons}'}"
            played = self._plain.play(key, first, count)._replace(engine=engine)
        seconds = time.perf_counter() - began
        compiling.history.worth += seconds
        if compiling.player and compiling.player.share_for_python <= MANY_EXITS:
            self._wait = max(self._wait, LEAST_TO_SPARE)
            return played
        self._wait -= seconds
        if count >= self._largest_batch:
            self._largest_batch, self._pace = count, seconds / count
        return played

    def _from_paths(self, key: Key, first: int, count: int) -> Played | None:
        """The trials, or as many of the first ones as there is time for; None if learning fails."""
        from pipeline.engine.traces import kernel
        from pipeline.engine.traces.learner import NotPaying
        from pipeline.engine.traces.player import LearntPlayer
        from pipeline.engine.traces.shapes import Unlearnable
        from pipeline.engine.traces.tracer import Mismatch

        kernel.load()  # which is slow once on each machine, and says nothing about this game
        began = time.perf_counter()
        deadline = began + self._seconds_to_spare()

        def is_behind(done: int) -> bool:
            return time.perf_counter() > deadline + self._pace * done

        try:
            game, paused = self._plain.game, self._paused
            self._learner = self._learner or LearntPlayer(paused.seated(game) if paused else game)
            played = self._learner.play(key, first, count, is_behind)
            self._trials_learnt += len(played.outcomes)
            if len(played.outcomes) < count:
                self._why_plain = (
                    f"the run is too short to learn it: {self._learner.learner.cause()}"
                )
            return played
        except FailedTrial:
            raise
        except (Unlearnable, *CAUGHT) as why:
            self._plain.game.watch.snapshot.restore()
            if isinstance(why, Unlearnable | InputError | Misuse | MemoryError):
                self._why_plain = str(why)
            else:
                internal_fault(why, "the game is played in plain Python")
            self._wait = math.inf
            if isinstance(why, NotPaying):
                self._wait = PATIENCE * (self._seconds_learning + time.perf_counter() - began)
                return None
            self._learner = None
            if isinstance(why, Mismatch):
                raise Retracted(str(why)) from None
            return None
        finally:
            self._seconds_learning += time.perf_counter() - began
