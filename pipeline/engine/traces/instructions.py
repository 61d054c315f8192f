"""The tree's instructions, with their operands. `a` and `b` are registers; `next` is a slot.

This file is compiled in, as is all that imports pipeline.support.jit.

A slot holds the place of an instruction, or 0 where no step has gone yet.
"""

ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, AND, OR, XOR = range(8)  # to, a, b
LESS, EQUAL = 8, 9  # a, b, next if not, next if so
SWITCH = 10  # a, lowest (a register), size, next if outside, and next for each value
ROLL = 11  # to, count, sides, dice a word, span, floor, faces, and each face's bound unless plain
# A mark; the number of results, each as column and register; of moves, each as to and from; and
# the slot of the next shape's root, or 0 for the end of the trial. A root's slot is followed by
# how many numbers its shape has.
FINISH = 12
GIVE_UP = 13  # this trial is for Python

MAX_INPUT = 2**48  # in a position; the trial of a larger number is for Python
MAX_TERM = 2**62
INPUTS, TEMPORARIES, REGISTERS = 512, 8192, 2**17  # where each part ends; the last has constants
