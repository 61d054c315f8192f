"""The limits and defaults that several parts share."""

MAX_TRIALS = 10**13
MAX_EXPERIMENTS = 100_000
DEFAULT_TRIALS = 10**6
DEFAULT_ALPHA = 0.001
MAX_WORKERS = 4096
MAX_VALUES = 10_000  # of a statistic with no exact distribution; more are binned
MAX_PAIRS = 10_000  # of values, in the table `joint` of one experiment
USUAL_CONDITIONS, MAX_CONDITIONS = 3, 10  # of a simplified rule
MAX_SIMPLIFIED = 100  # a run stores no rules for a config with more variants
