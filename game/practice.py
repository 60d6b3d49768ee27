"""The practice round: one clue to guess and one to give. It never becomes data."""

from functools import lru_cache

from game.models import Player, Round
from stories.models import Story

STORY = Story(
    text=(
        "Ann was up until dawn, learning the bones of the hand for her anatomy exam. "
        "Kofi baked a lemon cake to cheer her up, but he mixed up the sugar and the salt. "
        "Mei ate two slices anyway, to be polite. Tomás slept through it all on the sofa."
    ),
    names=["Ann", "Kofi", "Mei", "Tomás"],
)


def practice_rounds(player: Player) -> list[Round]:
    return _rounds(player.pk, player.practice_answer, player.practice_clue)


@lru_cache(maxsize=16)  # one move asks several times
def _rounds(player: int, answer: str, clue: str) -> list[Round]:
    return [
        Round(pk=-2, target="Ann", clue="the medicine student", guesser_id=player, answer=answer),
        Round(pk=-1, target="Kofi", clue=clue, describer_id=player),
    ]
