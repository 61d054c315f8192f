from pipeline import End, InputError, Play, Rules

Armies = tuple[int, int]


class Risk(Rules):
    """A battle to the last army: up to three dice attack two, and ties go to the defender."""

    attackers: int = 10  # not counting the army that must stay behind
    defenders: int = 10

    outcomes = ("attacker_wins", "defender_wins")

    def start(self) -> Armies:
        if min(self.attackers, self.defenders) < 1:
            raise InputError("each side needs an army; use attackers and defenders from 1 up")
        return self.attackers, self.defenders

    def step(self, armies: Armies, play: Play) -> Armies | End:
        attackers, defenders = armies
        attack, defence = play.roll(min(attackers, 3)), play.roll(min(defenders, 2))
        for attacking, defending in zip(attack[::-1], defence[::-1], strict=False):  # highest first
            if attacking > defending:
                defenders -= 1
            else:
                attackers -= 1
        if attackers and defenders:
            return attackers, defenders
        winner = "attacker_wins" if attackers else "defender_wins"
        return End(winner, attackers_left=attackers, defenders_left=defenders)
