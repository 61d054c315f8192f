"""A game's own `step` as a kernel."""

import threading
from collections.abc import Sequence

from pipeline.dice.kernel import Kernel, Played
from pipeline.dice.stream import Key
from pipeline.engine.plain import digests
from pipeline.engine.plain.player import Player
from pipeline.errors import OutsideError
from pipeline.rules.seats import Seated


class Steps:
    """A game that is played by its `step`, with the digest of how its first trials go."""

    def __init__(self, game: Seated, digest: str, has_travelled: bool = False) -> None:
        self.game, self.digest, self._is_in_doubt = game, digest, has_travelled
        self._of_thread = threading.local()

    def __reduce__(self) -> tuple[object, ...]:
        return Steps, (self.game, self.digest, True)

    def kernel(self, modules: Sequence[str]) -> Kernel:
        """The kernel, which takes these installed modules with it."""
        return Kernel(self, Steps.play, in_python=True, modules=modules)

    def play(self, key: Key, first: int, count: int) -> Played:
        """The results of some trials."""
        if self._is_in_doubt and digests.digest(self.game) != self.digest:
            raise OutsideError(
                "the game plays differently in another process; if it goes through a set of "
                "strings, whose order differs, write sorted(...) round it"
            )
        self._is_in_doubt = False
        if not hasattr(self._of_thread, "player"):
            self._of_thread.player = Player(self.game)
        player: Player = self._of_thread.player
        return player.play(key, first, count)
