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
import warnings
from collections.abc import Iterator
from typing import NoReturn

from pipeline import progress
from pipeline.cli import streams
from pipeline.cli.progress import display
from pipeline.cli.streams import say
from pipeline.errors import InputError, PipelineWarning

INCONSISTENT, BAD_INPUT, OUTSIDE_FAULT = 1, 2, 3
GRACE_SECONDS = 1.2

_stopped_by = signal.SIGINT


def prepare() -> None:
    """Take over the signals that end a run, and let any text pass the standard streams."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _on_signal)
    # The libraries make a million objects that live to the end. Not searching them for garbage,
    # while importing and again on exit, saves a third of a short run.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    streams.prepare()


@contextlib.contextmanager
def reporting() -> Iterator[None]:
    """Turn notices, warnings and errors into lines on stderr, and errors into an exit status."""
    logger, handler = logging.getLogger("pipeline"), _Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    silent, progress.display = progress.display, display
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", PipelineWarning)
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            yield
            sys.stdout.flush()
    except BrokenPipeError:
        streams.discard_output()
    except (InputError, OSError) as error:
        say(re.sub(r"(?m)^(?=\S)", "error: ", str(error)))
        sys.exit(BAD_INPUT if isinstance(error, InputError) else OUTSIDE_FAULT)
    except KeyboardInterrupt:
        _leave()
    finally:
        logger.removeHandler(handler)
        progress.display = silent


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def _on_signal(number: int, frame: object) -> NoReturn:
    """Unwind, which saves a checkpoint; and leave in time even if something swallows that."""
    global _stopped_by
    _stopped_by = signal.Signals(number)
    timer = threading.Timer(GRACE_SECONDS, _leave)
    timer.daemon = True
    timer.start()
    raise KeyboardInterrupt


def _leave() -> NoReturn:
    # A normal exit would wait for the threads, and one of them may be compiling.
    with contextlib.suppress(OSError):
        sys.stdout.flush()
        say("\nInterrupted.")
    os._exit(128 + _stopped_by)
