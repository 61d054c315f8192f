"""Sets tallies against exact answers: intervals, tests and verdicts."""
