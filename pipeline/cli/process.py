"""The command as a process: signals, messages on stderr, and the exit status."""

import atexit
import contextlib
import gc
import logging
import os
import re
import signal
import sys
import threading
import traceback
import warnings
from collections.abc import Iterator
from typing import Any, NoReturn

from pipeline.cli import streams
from pipeline.cli.streams import say
from pipeline.errors import InputError, PipelineWarning
from pipeline.support import progress

INCONSISTENT, BAD_INPUT, OUTSIDE_FAULT, BUG = 1, 2, 3, 4
GRACE_SECONDS = 1.2

_stopped_by: signal.Signals | None = None
_is_working = False


class Inconsistent(SystemExit):
    """Ends the command with status 1, which means that a statistical test has failed."""

    def __init__(self) -> None:
        super().__init__(INCONSISTENT)


def prepare() -> None:
    """Take over the signals that end a run, and the standard streams."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _on_signal)
    # The libraries make a million objects that live to the end. Not searching them for garbage,
    # while importing and again on exit, saves a third of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # We do not use OpenBLAS's threads, and it ends the process if it lacks the memory for them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # After a hasty exit, a process of loky's frees the workers' locks, and need not say so.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    os.environ.pop("MPLBACKEND", None)  # we draw with no backend, but a wrong one would fail
    streams.prepare()


@contextlib.contextmanager
def last_resort() -> Iterator[None]:
    """Give faults another status than 1, which Python and Typer would use for all of them."""
    try:
        yield
    except SystemExit as ending:
        if ending.code == INCONSISTENT and not isinstance(ending, Inconsistent):
            sys.exit(OUTSIDE_FAULT)
        raise
    except Exception as error:
        _end_with(error)


@contextlib.contextmanager
def reporting() -> Iterator[None]:
    """Turn notices, warnings and errors into lines on stderr, and errors into an exit status."""
    global _is_working
    logger, handler = logging.getLogger("pipeline"), _Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    silent, progress.display = progress.display, streams.display
    try:
        _is_working = True
        with warnings.catch_warnings():
            warnings.simplefilter("default", PipelineWarning)
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            yield
            sys.stdout.flush()
    except BrokenPipeError:
        streams.discard_output()
    except KeyboardInterrupt:
        _leave()
    except Exception as error:
        if type(error).__module__.startswith(("typer", "click")):  # such as a wrong option
            raise
        _end_with(error)
    finally:
        _is_working = False
        logger.removeHandler(handler)
        progress.display = silent


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def _end_with(error: Exception) -> NoReturn:
    if _stopped_by:  # a library has turned the interrupt into an error of its own
        _leave()
    if os.getenv("PIPELINE_TRACEBACK"):
        traceback.print_exception(error)
    if isinstance(error, MemoryError):
        status, message = OUTSIDE_FAULT, "out of memory; free some, or ask for less at a time"
    elif isinstance(error, InputError | OSError):
        status, message = BAD_INPUT if isinstance(error, InputError) else OUTSIDE_FAULT, str(error)
    else:
        status, message = BUG, f"unexpected {type(error).__name__}: {error}"
        message += "\n  To see where, set PIPELINE_TRACEBACK=1 and run the command again."
    with contextlib.suppress(OSError):
        say(re.sub(r"(?m)^(?=\S)", "error: ", message))
    sys.exit(status)


def _on_signal(number: int, frame: object) -> NoReturn:
    """Raise KeyboardInterrupt, so that a checkpoint is saved. Exit soon even if it is caught."""
    global _stopped_by
    _stopped_by = signal.Signals(number)
    if not _is_working or _is_importing(frame):
        _leave()
    sys.unraisablehook = lambda swallowed: None
    timer = threading.Timer(GRACE_SECONDS, _leave)
    timer.daemon = True
    timer.start()
    raise KeyboardInterrupt


def _is_importing(frame: Any) -> bool:
    """Some libraries print a traceback if their import is interrupted."""
    files = (caller.f_code.co_filename for caller, _ in traceback.walk_stack(frame))
    return any("importlib._bootstrap" in file for file in files)


def _leave() -> NoReturn:
    # A normal exit would wait for the threads, and one of them may be compiling.
    with contextlib.suppress(OSError, RuntimeError):
        sys.stdout.flush()
        say("\nInterrupted.")
    os._exit(128 + (_stopped_by or signal.SIGINT))
