"""Chooses how to explore a game, and remembers one that is too large."""

import functools

from pipeline.engine.graph import explorer, forecast, growth
from pipeline.engine.graph.explorer import Explored
from pipeline.errors import InputError, PastLimit
from pipeline.games.definition import Depth
from pipeline.rules.diagnostics import TooLarge
from pipeline.rules.seats import Seated
from pipeline.support import solution_cache
from pipeline.support.dependencies import Dependencies

PAUSED_BUDGET = 1_500_000  # what exact=auto spends on a whole game; see `paused`
_REMEDY = "(exact=yes tries all the same)"


def explore(
    needs: Dependencies, params: object, depth: Depth, is_large: bool, game: Seated
) -> Explored:
    """The graph of a game, whose code has these needs."""
    if game.is_whole:
        return _explore_paused(needs, params, depth, is_large, game)
    # Under exact=auto a simulation can do without a solution, unless a player needs one.
    is_wanted = depth.is_patient or not depth.to_be_played or _has_solved_seat(game)
    take_over = functools.partial(_take_over, needs, is_wanted, depth.is_patient)
    if depth.is_patient:
        return explorer.explore(game, is_wanted, take_over)
    if is_large:
        reason = "the game says that it is too large to solve"
        raise PastLimit(f"{reason} {_REMEDY}.", f"{reason} {_REMEDY}")
    found: list[Explored] = []

    def refusal() -> solution_cache.Arrays:
        try:
            found.append(explorer.explore(game, is_wanted, take_over))
        except PastLimit as error:
            return {"message": str(error), "reason": error.reason}
        return {}

    limits = growth.USUAL, growth.WANTED
    identity = needs.digest, params, sorted(game.deciders), is_wanted, limits
    if note := solution_cache.lasting(identity, refusal, depth.is_fresh or bool(needs.doubt)):
        raise PastLimit(str(note["message"]), f"{note['reason']} {_REMEDY}")
    return found[0]


def _explore_paused(
    needs: Dependencies, params: object, depth: Depth, is_large: bool, game: Seated
) -> Explored:
    """Whatever goes wrong with the paused form only costs the solution."""
    from pipeline.engine.pausing import checks

    try:
        return explore(needs, params, depth, is_large, checks.paused(game, True))
    except PastLimit:
        raise
    except InputError as error:
        raise PastLimit(str(error), str(error).partition("\n")[0]) from None


def _has_solved_seat(game: Seated) -> bool:
    return len(game.deciders) < len(game.goals) or _is_against_a_solution(game)


def _is_against_a_solution(game: Seated) -> bool:
    """Whether a seat looks its choices up in a solution, which makes a path of each position."""
    return any(hasattr(decider, "__self__") for decider in game.deciders.values())


def _take_over(
    needs: Dependencies, is_wanted: bool, is_patient: bool, game: Seated
) -> Explored | None:
    """Explore from the learnt paths. Failing that, refuse a game that is plainly too large."""
    from pipeline.engine.pausing.paused import PausedRules
    from pipeline.engine.traces import screening

    if (is_paused := isinstance(game.rules, PausedRules)) and not is_wanted:
        game.rules.budget = PAUSED_BUDGET
    if not screening.doubt(needs, is_paused) and not _is_against_a_solution(game):
        from pipeline.engine.fast_graph.explorer import FastExplorer
        from pipeline.engine.traces.shapes import Unlearnable

        try:
            return FastExplorer(game, growth.WANTED if is_wanted else growth.USUAL).explore()
        except (TooLarge, MemoryError):
            raise
        except (Unlearnable, Exception):
            pass
    if not is_patient:
        forecast.refuse_if_too_large(game)
    return None
