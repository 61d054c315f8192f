"""The tree's instructions, with their operands. `a` and `b` are registers; `next` is a slot.

A slot holds the place of an instruction, or 0 where no step has gone yet.
"""

from pipeline.dice.stream import WORD, faces_per_word
from pipeline.rules.throws import Dice

ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, AND, OR, XOR = range(8)  # to, a, b
LESS, EQUAL = 8, 9  # a, b, next if not, next if so
SWITCH = 10  # a, lowest (a register), size, next if outside, and next for each value
ROLL = 11
# The places of its operands. The last is each face's bound, unless each side is a face.
TO, COUNT, SIDES, PER_WORD, SPAN, FLOOR, FACES, KIND, BOUNDS = range(1, 10)
CHOICE = 2**30  # KIND is the number of the dice, or this plus the seat for an open choice
# FINISH has these operands:
# - a mark, which stands for the statistics that the path mentions, and its kind of ending;
# - for handing it back to Python, its uses since the last time, the uses that are due, a hash of
#   its numbers at that time, and how many terms it works out;
# - the number of results, and each as a column and a register;
# - the number of moves, and each as the register to and the register from;
# - the slot of the next shape's root, or 0 for the end of the trial.
# A root's slot is followed by how many numbers its shape has.
FINISH = 12
MARK, ENDING, USES, DUE, LAST_HASH, TERMS, RESULTS = range(1, 8)  # the places of its first operands
GIVE_UP = 13  # this trial is for Python

MAX_INPUT = 2**48  # in a position; the trial of a larger number is for Python
MAX_TERM = 2**62
INPUTS, TEMPORARIES, REGISTERS = 512, 8192, 2**17  # where each part ends; the last has constants


def roll(to: int, dice: Dice, kind: int) -> list[int]:
    """The instruction that rolls some dice into the registers from `to` on."""
    per_word, faces = faces_per_word(dice.sides), len(dice.weights)
    span, bounds = dice.sides**per_word, dice.bounds if faces < dice.sides else []
    return [ROLL, to, dice.count, dice.sides, per_word, span, WORD % span, faces, kind, *bounds]
