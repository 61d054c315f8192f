"""The game at the terminal, with an account of what the choices cost and what luck gave."""

import re
from collections import Counter
from collections.abc import Sequence

from pipeline.dice.die import Die
from pipeline.errors import InputError
from pipeline.games.yahtzee_card import players, positions, rules
from pipeline.games.yahtzee_card.params import MARGIN, Params
from pipeline.games.yahtzee_card.players import Outlook, Worths
from pipeline.games.yahtzee_card.rules import DICE, LOWER, UPPER, Card, Chooser, Faces, Option, Turn
from pipeline.support.wording import counted, listing, printable

HELP = (
    "Answer with a box, or with the dice to keep (as in 335, or none). "
    "? shows the best option, and Ctrl-C leaves."
)


def play(params: Params, dice: Sequence[Die], worths: Worths, computer: Chooser | None) -> None:
    """Play one game, until it or the input ends. Without a `computer`, a person chooses."""
    match = _Match(params, worths, computer)
    if not computer:
        print(HELP)
    try:
        for event in rules.game(params, dice, match.choose):
            if isinstance(event, Turn):
                match.turns.append(event)
                print(event)
    except EOFError:
        print("\nThe input has ended, and the game with it.")
        return
    print(match.card(), event, match.account(), sep="\n")


class _Match:
    def __init__(self, params: Params, worths: Worths, computer: Chooser | None) -> None:
        self.params, self.worths, self.computer = params, worths, computer
        self.turns: list[Turn] = []
        self.mistakes: list[tuple[float, str]] = []

    def choose(self, card: Card, dice: Faces, left: int) -> Option:
        outlook = Outlook(self.params, self.worths, card)
        option = self.computer(card, dice, left) if self.computer else self.ask(outlook, dice, left)
        worths, best = outlook.options(dice, left), outlook.best(dice, left)
        if (cost := worths[best] - worths[option]) > MARGIN:
            where = f"turn {len(self.turns) + 1} with {rules.spelled(dice)}"
            told = f"{positions.named(option)} in {where}, where {positions.named(best)} was best"
            self.mistakes.append((cost, told))
        return option

    def ask(self, outlook: Outlook, dice: Faces, left: int) -> Option:
        if left == self.params.rolls - 1:
            print(self.card())
        while True:
            answer = input(f"You have {rules.spelled(dice)}, and {counted(left, 'roll')} left: ")
            if answer.strip() == "?":
                best = outlook.best(dice, left)
                worth = outlook.options(dice, left)[best]
                print(f"  The best is {positions.named(best)}, with {worth:.2f} points to come.")
                continue
            try:
                return self.option(answer, outlook.card, dice, left)
            except InputError as error:
                print(printable(f"  {error}"))

    def option(self, answer: str, card: Card, dice: Faces, left: int) -> Option:
        text = re.sub(r"^\s*(keep|hold)\b", "", answer.lower()).strip()
        if not text:
            raise InputError(HELP)
        if text != "none" and re.search("[a-z]", text):
            allowed = rules.boxes_allowed(self.params, card, dice)
            try:
                box = positions.box(text, allowed)
            except InputError as error:
                raise InputError(f"{error}\n  {HELP}") from None
            if box not in allowed:
                why = "the joker is forced" if box in card.open else f"{box} is filled"
                raise InputError(f"{why}; choose {listing(allowed, 'or')}")
            return box
        kept = () if text == "none" else positions.faces(text)
        if left and Counter(kept) - Counter(dice):
            raise InputError(f"you do not have {rules.spelled(kept)}")
        if not left or len(kept) == DICE:
            raise InputError(f"{'to keep all five' if left else 'no roll is left, so'} name a box")
        return kept

    def card(self) -> str:
        """The score card, with its two sections side by side."""
        filled = {turn.box: turn.points for turn in self.turns}
        subtotal = sum(filled.get(box, 0) for box in UPPER)
        total = self.turns[-1].total if self.turns else self.params.head_start
        upper = [(box, filled.get(box, "-")) for box in UPPER]
        upper += [("upper", f"{subtotal}/{self.params.bonus_at}")]
        upper += [("bonuses", total - sum(filled.values()))]
        lower = [*((box, filled.get(box, "-")) for box in LOWER), ("score", total)]
        rows = zip(upper, lower, strict=True)
        return "\n".join(["", *(f"  {a:8}{b:>7}    {c:16}{d:>5}" for (a, b), (c, d) in rows), ""])

    def account(self) -> str:
        """The score is what perfect play expects, less the cost of the choices, plus luck."""
        expected = self.params.head_start + players.still_to_come(self.params, self.worths, Card())
        cost = sum(cost for cost, _ in self.mistakes)
        luck = self.turns[-1].total - expected + cost
        said = (
            f"Perfect play averages {expected:.2f}. The choices cost {cost:.2f}, and luck "
            f"{'gave' if luck >= 0 else 'took'} {abs(luck):.2f}."
        )
        if not self.mistakes:
            return said
        most, told = max(self.mistakes)
        return f"{said}\nThe costliest, at {most:.2f}, was {told}."
