from typing import NamedTuple

from pipeline import End, InputError, Play, Rules, strategy

Hand = tuple[int, ...]  # an ace is 1, and a picture card is 10


class Table(NamedTuple):
    hand: Hand = ()
    dealer: Hand = ()
    stake: int = 0  # in bets, once the player is done


def total(hand: Hand) -> int:
    """A hand's value. One ace counts as 11, unless that would bust."""
    return sum(hand) + 10 * (1 in hand and sum(hand) <= 11)


class Blackjack(Rules):
    """One hand of blackjack from a fresh deck: hit, stand or double, and beat the dealer to 21.

    The player gets two cards and sees one of the dealer's. Doubling, on two cards, doubles the bet
    for just one more. The dealer then draws to 17, stands on a soft 17, and has not peeked. A 21 of
    two cards beats any other, and pays the player 3 to 2. There is no splitting.
    """

    decks: int = 1
    bet: int = 10  # an even number, so that 3 to 2 is whole
    showing: int = 0  # the dealer's first card, with 1 for an ace; 0 deals it

    outcomes = ("win", "push", "lose")
    goals = ("max gain",)
    default_strategy = "basic"
    default_trials = 20_000
    too_large_to_solve = True

    def start(self) -> Table:
        if self.decks < 1 or self.bet % 2 or not 0 <= self.showing <= 10:
            raise InputError("use decks from 1 up, an even bet, and showing from 0 to 10")
        return Table(dealer=(self.showing,) if self.showing else ())

    def step(self, table: Table, play: Play) -> Table | End:
        hand, dealer, stake = table
        if not dealer or (stake and total(dealer) < 17 and total(hand) <= 21):
            return Table(hand, self.with_a_card(dealer, table, play), stake)
        if stake:
            return self.settle(table)
        move = "hit"
        if total(hand) >= 21:
            move = "stand"
        elif len(hand) >= 2:
            move = play.choose(["stand", "hit", "double"][: 3 if len(hand) == 2 else 2])
        if move != "stand":
            hand = self.with_a_card(hand, table, play)
        return Table(hand, dealer, {"hit": 0, "stand": 1, "double": 2}[move])

    def with_a_card(self, hand: Hand, table: Table, play: Play) -> Hand:
        dealt = table.hand + table.dealer
        deck = {c: self.decks * (16 if c == 10 else 4) - dealt.count(c) for c in range(1, 11)}
        card, _ = play.draw(deck)
        return tuple(sorted(hand + card))

    def settle(self, table: Table) -> End:
        def rank(hand: Hand) -> int:
            return 22 if hand == (1, 10) else total(hand) if total(hand) <= 21 else 0

        player, dealer, stake = rank(table.hand), rank(table.dealer), self.bet * table.stake
        dealer_busts = int(not dealer)
        if player == dealer:
            return End("push", gain=0, dealer_busts=0)
        if player < dealer:
            return End("lose", gain=-stake, dealer_busts=0)
        return End("win", gain=stake * 3 // 2 if player == 22 else stake, dealer_busts=dealer_busts)

    @strategy
    def basic(self, table: Table, options: list[str]) -> str:
        """Doubles 10 and 11 against less, and stands early where the dealer shows 2 to 6."""
        player, dealer = total(table.hand), total(table.dealer)
        if player in (10, 11) and player > dealer and "double" in options:
            return "double"
        if player > sum(table.hand):  # soft
            return "stand" if player >= (19 if dealer >= 9 else 18) else "hit"
        return "stand" if player >= (17 if dealer >= 7 else 12 if dealer >= 4 else 13) else "hit"

    @strategy
    def fixed(self, table: Table, options: list[str], stand_at: int = 17) -> str:
        """Hits below `stand_at`, whatever the dealer shows."""
        return "stand" if total(table.hand) >= stand_at else "hit"
