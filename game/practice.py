"""The practice round: one clue to guess and one to give. It never becomes data."""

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
    example = Round(
        pk=-2,
        target="Ann",
        clue="the medicine student",
        guesser_id=player.pk,
        answer=player.practice_answer,
    )
    return [example, Round(pk=-1, target="Kofi", clue=player.practice_clue, describer_id=player.pk)]
