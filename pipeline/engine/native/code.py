"""Writes the body of one function in LLVM's language."""

import ast
import textwrap
from typing import NamedTuple, NoReturn

from pipeline.rules import diagnostics
from pipeline.support.wording import printable

MAX_LINES = 60_000
NOT_COMPILED, TOO_LARGE = "is not compiled", "goes beyond the numbers of compiled code"
TRUE, FALSE = "true", "false"


class Dead(Exception):
    """What would be written next cannot be reached."""


class NotCompiled(Exception):
    """A function is better not played as compiled code. The message says why."""


class Exit(NamedTuple):
    """Where and why a trial is left to Python."""

    file: str
    node: ast.stmt | ast.expr
    why: str

    def __str__(self) -> str:
        text = textwrap.shorten(ast.unparse(self.node).partition("\n")[0], 50, placeholder=" ...")
        place = diagnostics.place(self.file, self.node.lineno)
        if isinstance(self.node, ast.FunctionDef):
            return f"{place} has a function or a result that {self.why}"
        return f"{place} has `{printable(text.removesuffix(':'))}`, which {self.why}"


class Code:
    """Blocks of instructions. The function returns 0, or the number of an exit."""

    def __init__(self, file: str, node: ast.stmt | ast.expr, most_lines: float) -> None:
        self.subject = file, node  # the user's code that is being translated
        self.exits: dict[Exit, int] = {}
        self.block = "begin"  # the one that is being written
        self._blocks: dict[str, list[str]] = {self.block: []}
        self._variables: list[str] = []
        self.lines, self._most_lines = 0, most_lines

    def do(self, instruction: str) -> None:
        """Write an instruction that gives no value."""
        self.lines += 1
        if self.lines > min(self._most_lines, MAX_LINES):
            for_this_run = " for so short a run" if self._most_lines < MAX_LINES else ""
            raise NotCompiled(f"it is too large to compile{for_this_run}")
        self._blocks[self.block].append(instruction)

    def op(self, instruction: str) -> str:
        """Write an instruction, and return the name of its value."""
        self.do(f"{(name := f'%v{self.lines}')} = {instruction}")
        return name

    def variable(self, kind: str = "i64") -> str:
        """A place that is loaded and stored, and that LLVM keeps in a register."""
        self._variables.append(f"{(name := f'%at{len(self._variables)}')} = alloca {kind}")
        return name

    def label(self) -> str:
        """A new block."""
        self._blocks[name := f"b{len(self._blocks)}"] = []
        return name

    def jump(self, label: str) -> None:
        """End the present block."""
        self.do(f"br label %{label}")

    def fork(self, test: str) -> tuple[str, str]:
        """End the present block, and return those for a true and for a false test."""
        yes, no = self.label(), self.label()
        self.do(f"br i1 {test}, label %{yes}, label %{no}")
        return yes, no

    def check(self, test: str, why: str = NOT_COMPILED) -> None:
        """Leave the trial to Python unless a test holds."""
        onward = self.label()
        self.do(f"br i1 {test}, label %{onward}, label %{self._exit(why)}, !prof !0")
        self.block = onward

    def leave(self, why: str = NOT_COMPILED) -> NoReturn:
        """Leave the trial to Python."""
        self.jump(self._exit(why))
        raise Dead

    def text(self) -> str:
        """All that has been written."""
        blocks = {"entry": [*self._variables, "br label %begin"], **self._blocks}
        blocks |= {f"exit{number}": [f"ret i64 {number}"] for number in self.exits.values()}
        return "\n".join("\n  ".join([f"{name}:", *lines]) for name, lines in blocks.items())

    def _exit(self, why: str) -> str:
        return f"exit{self.exits.setdefault(Exit(*self.subject, why), len(self.exits) + 1)}"
