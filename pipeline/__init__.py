"""The odds of dice games: simulated by the billion, solved exactly, and compared."""

from typing import TYPE_CHECKING, Any

from pipeline.dice.die import Die
from pipeline.errors import InputError, PipelineWarning
from pipeline.games.own.interface import End, Play, Rules, strategy
from pipeline.version import __version__ as __version__

if TYPE_CHECKING:
    from pipeline.api import check, exact, load, run, simulate

__all__ = [
    "Die",
    "End",
    "InputError",
    "PipelineWarning",
    "Play",
    "Rules",
    "check",
    "exact",
    "load",
    "run",
    "simulate",
    "strategy",
]


def __getattr__(name: str) -> Any:
    """Import the functions on first use, so that `Die` and `--help` need no heavy library."""
    if name not in __all__:
        raise AttributeError(f"module 'pipeline' has no attribute {name!r}")
    from pipeline import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
