from typing import Literal, NamedTuple

from pipeline import End, InputError, Play, Rules

Needed = Literal[2, 3, 4, 5, 6, 7]  # on a d6, so 7 is never


class Shots(NamedTuple):
    phase: str
    left: int  # shots that are still going
    slain: int = 0
    hurt: int = 0  # damage on the model that is next to fall


def reaching(needed: int, dice: int, play: Play) -> int:
    """Roll some d6, and count those that show at least `needed`."""
    return play.roll(dice, faces={False: needed - 1, True: 7 - needed}).count(True)


class Volley(Rules):
    """A wargame volley: each shot must hit, must wound, and must get past the armour save.

    Each one that does deals a die of damage to one model. Damage beyond what slays that
    model is lost.
    """

    shots: int = 40
    hit: Needed = 3
    wound: Needed = 4
    save: Needed = 5
    damage: int = 3  # the sides of the damage die
    health: int = 2  # of each model
    models: int = 10

    outcomes = ("wiped_out",)
    default_trials = 10_000

    def start(self) -> Shots:
        if min(self.damage, self.health, self.models) < 1:
            raise InputError("use damage, health and models from 1 up")
        return Shots("hit", self.shots)

    def step(self, now: Shots, play: Play) -> Shots | End:
        if now.phase == "hit":
            return Shots("wound", reaching(self.hit, now.left, play))
        if now.phase == "wound":
            return Shots("save", reaching(self.wound, now.left, play))
        if now.phase == "save":
            unsaved = now.left - reaching(self.save, now.left, play)
            play.count("unsaved", unsaved)
            return Shots("damage", unsaved)
        if not now.left or now.slain == self.models:
            return End("wiped_out" if now.slain == self.models else None, slain=now.slain)
        hurt = now.hurt + sum(play.roll(1, self.damage))
        if hurt >= self.health:
            return Shots("damage", now.left - 1, now.slain + 1)
        return Shots("damage", now.left - 1, now.slain, hurt)
