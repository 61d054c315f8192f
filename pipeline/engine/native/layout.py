"""The memory of compiled code: one array of 64-bit words. An address is an index of it."""

from pipeline.rules.validation import MAX_STATISTICS

# What Python and the compiled code tell each other.
(
    KEY_0,
    KEY_1,
    FIRST_TRIAL,
    COUNT,  # of trials
    PLACE,  # among them, of the trial that is being played
    WIDTH_BITS,  # each trial gets 2 ** WIDTH_BITS words ahead, and then more as it needs them
    NEW_FORM,  # the node of a form of result that has no number yet
    NODES_USED,
    SHUFFLED,  # what lies from this address on may be shuffled,
    OWN,  # and from this one on it may be changed in any way
    ARENA,  # what a trial makes lies from here on
) = range(11)

ROOTS, MAX_ROOTS = 16, 2032  # the arguments and the module-level values, so that code holds none

# The stream's words, in 32 bits each: of a block of trials, of one that needs more, and of a retry.
WORDS, AHEAD, MORE, RETRY = ROOTS + MAX_ROOTS, 0, 1024, 1280
SECOND_GROUP = 1344  # how much further on those of a float's second die lie
AT_ONCE = 64  # the fewest words that are made at a time

# The results. A tree of their forms has three words for each node: its parent, its mark, and the
# form's number. Each trial has that number, and a value in each column of numbers that it uses.
TREE, NODES = WORDS + SECOND_GROUP, 2**16
MAX_TRIALS = 2**16
FORMS = TREE + 3 * NODES
COLUMNS, COLUMN = FORMS + MAX_TRIALS, MAX_TRIALS + 8  # an odd stride spares the cache

TABLES, MAX_TABLES = COLUMNS + MAX_STATISTICS * COLUMN, 2**18  # what is there before a trial
END = TABLES + MAX_TABLES + 2**22  # of the arena
BACKUP = END  # of all between SHUFFLED and ARENA, which is put back before each trial
SIZE = BACKUP + MAX_TABLES

# A cell of several kinds holds a number as it is. Any other kind has its place in the top bits.
TAG_SHIFT, FIRST_TAG = 40, 0x7FFF00
UNSET = 2**63 - 1  # an attribute that has no value yet

# A round of a loop burns fuel, and more if it is long. A trial has so much at least. After as much
# in all, the code returns, so that Python can hear Ctrl-C.
FUEL, LINES_FOR_FUEL = 2**26, 64
