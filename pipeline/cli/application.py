"""The Typer application, and how a command is registered with it."""

import functools
import inspect
import itertools
import re
from collections.abc import Callable
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from pipeline.cli import process
from pipeline.cli.options import Asked
from pipeline.support.limits import USUAL_CONDITIONS

_NUMBER = re.compile(r"-?[\d.,]+$")


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        with process.reporting():
            return super().invoke(ctx)
        return None


class WithOptionalNumber(TyperCommand):
    """Typer has no option whose value may be left out, so `--simplify` is given its default."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = [
            f"{word}={USUAL_CONDITIONS}"
            if word == "--simplify" and not _NUMBER.match(after)
            else word
            for word, after in itertools.pairwise([*args, ""])
        ]
        return super().parse_args(ctx, words)


app = typer.Typer(
    cls=_Commands,
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def command(epilog: str, cls: type[TyperCommand] | None = None) -> Callable[..., None]:
    """Register a command. In place of a parameter `asked`, it gets the options of `Asked`."""

    def register(function: Callable[..., None]) -> None:
        parameters = dict(inspect.signature(function).parameters)
        fields = inspect.signature(Asked).parameters if parameters.pop("asked", None) else {}
        shared = {name: field for name, field in fields.items() if field.kind != field.KEYWORD_ONLY}

        @functools.wraps(function)
        def call(**given: Any) -> None:
            if shared:
                given["asked"] = Asked(*map(given.pop, shared))
            function(**given)

        vars(call)["__signature__"] = inspect.Signature([*parameters.values(), *shared.values()])
        # Unknown options reach the key=value reader, which can say how to write them.
        settings = {"ignore_unknown_options": "pairs" in parameters}
        app.command(cls=cls, context_settings=settings, epilog=f"Example: {epilog}")(call)

    return register
