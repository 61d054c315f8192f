"""The odds of dice games: simulated by the billion, solved exactly, and compared."""

import importlib

from pipeline.version import __version__ as __version__

TYPE_CHECKING = False  # importing `typing` would delay the command's hold on Ctrl-C
if TYPE_CHECKING:
    from pipeline.api import check, exact, load, plot, report, run, simulate, tune
    from pipeline.dice.die import Die
    from pipeline.errors import InputError, PipelineWarning
    from pipeline.rules.interface import End, Play, Rules, strategy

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
    "plot",
    "report",
    "run",
    "simulate",
    "strategy",
    "tune",
]

_MODULES = {
    "Die": "dice.die",
    **dict.fromkeys(("InputError", "PipelineWarning"), "errors"),
    **dict.fromkeys(("End", "Play", "Rules", "strategy"), "rules.interface"),
}


def __getattr__(name: str) -> object:
    """Import each name on first use, so that a game's file and `--help` need no heavy library."""
    if name not in __all__:
        raise AttributeError(f"module 'pipeline' has no attribute {name!r}")
    found = getattr(importlib.import_module(f"pipeline.{_MODULES.get(name, 'api')}"), name)
    globals()[name] = found  # a step may look `pipeline.End` up millions of times
    return found


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
