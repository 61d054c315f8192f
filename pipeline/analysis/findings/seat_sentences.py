"""Words the claims about strategies and seats."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.analysis import duels
from pipeline.analysis.findings import phrases
from pipeline.analysis.findings.claims import (
    AboutSeats,
    BestAlone,
    BestReply,
    Duel,
    Favoured,
    GoingFirst,
    Matchup,
    OpenRanking,
    Ranking,
    TiedDuels,
)
from pipeline.analysis.measure import SAME
from pipeline.analysis.study import Study
from pipeline.description import SOLVED
from pipeline.support.wording import listing

_SEATS = ("first", "second")


class Told(NamedTuple):
    """Sentences without their opening, which is to give the `rules` as one variant has them."""

    body: str
    label: str
    rules: list[str]
    named: list[str]  # the parameters that the body gives itself


def told(study: Study, claim: AboutSeats | OpenRanking) -> Told:
    """A claim in words."""
    rules, seats, any_one = study.swept_rules, list(study.game.seats[:2]), study.variants.index[0]
    match claim:
        case BestAlone():
            return Told(_best_alone(study, claim), any_one, [], [])
        case Ranking():
            return Told(_ranking(study, claim), claim.labels[0], rules, [])
        case OpenRanking():
            return Told(_open_ranking(study, claim), claim.labels[0], rules, [])
        case BestReply():
            return Told(_best_reply(study, claim), any_one, [], seats)
        case Matchup():
            return Told(_matchup(study, claim), claim.first.label, rules, seats)
        case Favoured():
            is_alone = claim.first + claim.second + claim.neither == 1
            return Told(_favoured(study, claim), claim.low.duel.label, rules * is_alone, seats)
    is_alone = claim.variants == 1
    return Told(_going_first(study, claim), claim.most.duel.label, rules * is_alone, seats)


def _player(study: Study, label: str, seat: int = 1) -> str:
    return str(study.variants.at[label, study.game.seats[seat - 1]])


def _ends(among: str, best: Sequence[str], high: str, worst: Sequence[str], low: str) -> str:
    def placed(names: Sequence[str], place: str) -> str:
        are = f"{phrases.some(names)} are tied for {place}"
        return are if len(names) > 1 else f"the {place} is {names[0]}"

    return f"{among}, {placed(best, 'best')}, {high}; {placed(worst, 'worst')}, {low}."


def _best_alone(study: Study, claim: BestAlone) -> str:
    best, worst = ([_player(study, n) for n in end.names] for end in (claim.best, claim.worst))
    high, low = (phrases.value(claim.subject, end.value) for end in (claim.best, claim.worst))
    among = f"of {claim.strategies} strategies"
    low = _apart_from(high, low)
    return _ends(among, best, f"with a {claim.subject.words} of {high}", worst, f"with {low}")


def _field(claim: Ranking | OpenRanking) -> str:
    where = "" if claim.seat == duels.BOTH else f" in the {claim.seat} seat"
    return f"{claim.strategies} strategies{where}"


def _ranking(study: Study, claim: Ranking) -> str:
    if len(claim.best.names) == claim.strategies:
        return f"the {_field(claim)} are tied."
    in_shares, ends = duels.in_shares(study), (claim.best.value, claim.worst.value)
    if claim.seat != duels.BOTH and duels.contested(study, label := claim.labels[0]):
        high, low = (_contested_mean(study, label, _SEATS.index(claim.seat) + 1, n) for n in ends)
    else:
        top, end = (phrases.chance(n) if in_shares else phrases.number(round(n, 9)) for n in ends)
        high, low = f"a mean {duels.score_words(in_shares)} of {top}", _apart_from(top, end)
    best, worst = claim.best.names, claim.worst.names
    return _ends(f"of {_field(claim)}", best, f"with {high}", worst, f"with {low}")


def _apart_from(high: str, low: str) -> str:
    return "the same to these digits" if low == high else low


def _open_ranking(study: Study, claim: OpenRanking) -> str:
    among, in_shares = f"by simulation, the best of {_field(claim)}", duels.in_shares(study)
    if len(claim.leaders) > 1:
        names = phrases.some(claim.leaders, "or")
        return f"{among} could be {names}, which the intervals cannot separate."
    score = phrases.estimate(claim.score, in_shares)
    return f"{among} is {claim.leaders[0]}, with a mean {duels.score_words(in_shares)} of {score}."


def _size(study: Study, edge: float) -> str:
    return phrases.points(edge) if duels.in_shares(study) else phrases.number(abs(edge))


def _contested_mean(study: Study, label: str, seat: int, edge: float) -> str:
    """The mean that a seat's edge stands for, if both seats fight over one statistic."""
    if not (name := duels.contested(study, label)):
        return ""
    sign = 1 if duels.goals_of(study, label)[seat - 1] == f"max {name}" else -1
    return f"a mean {name} of {phrases.number(sign * edge)}"


def _standing(study: Study, edge: float, label: str, seat: int = 1) -> str:
    if mean := _contested_mean(study, label, seat, edge):
        return f"at {mean}"
    return f"{'ahead' if edge > 0 else 'behind'} by {_size(study, edge)}" if edge else "level"


def _best_reply(study: Study, claim: BestReply) -> str:
    rival = _player(study, claim.best.names[0], 3 - claim.seat)
    among, ends = f"in the {_SEATS[claim.seat - 1]} seat against {rival}", (claim.best, claim.worst)
    best, worst = ([_player(study, label, claim.seat) for label in end.names] for end in ends)
    high, low = (_standing(study, end.value, end.names[0], claim.seat) for end in ends)
    if best == worst:
        return f"{among}, all {len(best)} strategies are tied: each is {high}."
    high, low = (f"{words} with it" if words == "level" else words for words in (high, low))
    return _ends(among, best, high, worst, low)


def _chances(duel: Duel, seat: int = 1) -> str:
    """From the side of one seat."""
    if duel.chances is None:
        return ""
    own, other = duel.chances[:: 1 if seat == 1 else -1]
    draws = phrases.chance(1 - own - other) if own + other < 1 - SAME else "no"
    return f" ({phrases.chance(own)} against {phrases.chance(other)}, and {draws} draws)"


def _matchup(study: Study, claim: Matchup) -> str:
    own, other = (_player(study, claim.first.label, seat) for seat in (1, 2))
    first = _standing(study, claim.first.edge, claim.first.label) + _chances(claim.first)
    second = _standing(study, -claim.second.edge, claim.second.label, 2) + _chances(claim.second, 2)
    seats = f"Going first, {own} is {first}; going second, it is {second}."
    said = f"over both seats, neither {own} nor {other} is favoured"
    if claim.gain:
        size = abs(claim.gain)
        score = f"a mean lead of {phrases.number(size)}"
        if duels.in_shares(study):
            score = f"{phrases.chance(0.5 + size)} of the games (a draw counts half)"
        ahead, behind = (own, other) if claim.gain > 0 else (other, own)
        said = f"over both seats, {ahead} is favoured against {behind}, with {score}"
    if own in SOLVED and other not in SOLVED and claim.gain >= 0:
        said += f": perfect play gains {_size(study, claim.gain) if claim.gain else 'nothing'}"
    return f"{said}. {seats}"


def _favoured(study: Study, claim: Favoured) -> str:
    duel, total = claim.low.duel, claim.first + claim.second + claim.neither
    first, second = (_player(study, duel.label, seat) for seat in (1, 2))
    opening = f"when {first} goes first against {second}, "
    if total == 1:
        size = f" by {_size(study, duel.edge)}" * bool(duel.edge)
        who = first if claim.first else second if claim.second else "neither"
        return f"{opening}{who} is favoured{size}{_chances(duel, 2 if claim.second else 1)}."
    counts = [(first, claim.first), (second, claim.second), ("neither", claim.neither)]
    (who, count), *others = (pair for pair in counts if pair[1])
    where = f"{count:,} of {total:,} variants" if others else phrases.every(total)
    shares = [f"{who} is favoured in {where}", *(f"{name} in {n:,}" for name, n in others)]
    if claim.low.others == total - 1:
        same = f"{shares[0]}, by {_size(study, duel.edge)}"
        return f"{opening}{same if duel.edge else f'they are level in {where}'}."

    def end(tied: TiedDuels) -> str:
        where = study.describe(tied.duel.label, study.swept_rules) + phrases.tied(tied.others)
        standing = _standing(study, tied.duel.edge, tied.duel.label)
        return f"{standing}{_chances(tied.duel)} with {where}"

    ends = f"At best {first} is {end(claim.high)}; at worst, {end(claim.low)}."
    return f"{opening}{listing(shares)}. {ends}"


def _going_first(study: Study, claim: GoingFirst) -> str:
    def worth(duel: Duel) -> str:
        size = _size(study, duel.edge)
        said = f"worth {size}" if duel.edge > 0 else f"a handicap of {size}"
        return (said if duel.edge else "worth nothing") + _chances(duel)

    by_seat = study.game.seats[0] in study.swept
    both = "alike" if by_seat and claim.variants > 1 else _player(study, claim.most.duel.label)

    def where(tied: TiedDuels) -> str:
        players = [f"both playing {_player(study, tied.duel.label)}"] * by_seat
        rules = study.describe(tied.duel.label, study.swept_rules)
        return ", ".join(filter(None, [*players, rules])) + phrases.tied(tied.others)

    opening, most, least = f"when both play {both}, going first", claim.most, claim.least
    if claim.variants == 1:
        return f"{opening} is {worth(most.duel)}."
    if most.others == claim.variants - 1:
        same = "matters equally" if most.duel.edge else "is worth nothing"
        example = f"with {where(TiedDuels(most.duel, 0))} it is {worth(most.duel)}"
        return f"{opening} {same} in {phrases.every(claim.variants)}: {example}."
    has_both_signs = least.duel.edge < 0 < most.duel.edge
    high, low = (
        ("helps most", "hurts most") if has_both_signs else ("matters most", "matters least")
    )
    ends = (
        f"{high} with {where(most)}, where it is {worth(most.duel)}. "
        f"It {low} with {where(least)}, where it is {worth(least.duel)}."
    )
    if claim.standard is None:
        return f"{opening} {ends}"
    player = f", with both playing {_player(study, claim.standard.label)}" * by_seat
    return f"{opening} is {worth(claim.standard)} in the standard game{player}. It {ends}"
