"""The standard streams: results go to stdout, and messages to stderr."""

import io
import os
import sys

from pipeline.support.wording import printable


def prepare() -> None:
    """Let any text pass the standard streams. What goes to a file or a pipe is UTF-8 everywhere."""
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")


def say(message: object) -> None:
    """Write a message to stderr."""
    print(printable(str(message)), file=sys.stderr, flush=True)


def show(text: str = "") -> None:
    """Write results to stdout. A reader that has seen enough, such as `head`, is no fault."""
    try:
        print(printable(text), flush=True)
    except BrokenPipeError:
        discard_output()


def discard_output() -> None:
    """Send all further output nowhere."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
