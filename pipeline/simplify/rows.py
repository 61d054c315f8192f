"""A rule in words, and as a row of the table `rule`."""

import itertools
from collections.abc import Sequence
from typing import Any

from pipeline.simplify.decisions import Decisions, Rule

Row = dict[str, Any]
MAX_DECISIONS = 10  # that are given in place of a rule


def row(decisions: Decisions, rule: Rule, worth: float, options: Sequence[str], code: str) -> Row:
    """The row of a rule whose options go by these names."""
    return {
        "rule": _in_words(decisions, rule, options),
        "conditions": len(rule.lines),
        "rule_worth": worth,
        "perfect_worth": decisions.perfect.worth,
        "code": code,
    }


def _in_words(decisions: Decisions, rule: Rule, options: Sequence[str]) -> str:
    def named(option: int) -> str:
        return options[option] + " (where offered)" * (not decisions.is_always_offered(option))

    parts = []
    for option, lines in itertools.groupby(rule.lines, lambda line: line.option):
        tests = [line.condition.spelled(decisions.fields) for line in lines]
        parts.append(f"{named(option)} if {' or '.join(tests)}" if all(tests) else named(option))
    parts.append(named(rule.otherwise))
    parts += [] if decisions.is_always_offered(rule.otherwise) else ["the first option"]
    return "; otherwise ".join(parts) if parts[1:] else f"always {parts[0]}"
