from modelserver.serving.messages import Answer, Query, Reply, Slots
from modelserver.tasks.passages import Passage
from modelserver.training.guesser import Guesser


def answer(guesser: Guesser, query: Query) -> Reply:
    """A name that is no candidate gets nothing, and a tie goes to the one mentioned first."""
    passage, nobody = query.passage(), dict.fromkeys(query.names, 0.0)
    if not passage.candidates:
        return Reply(answers=[Answer(name="", probabilities=nobody) for _ in query.descriptions])
    answers = []
    for row in guesser.probabilities([passage]):
        shares = dict(zip(passage.candidates, row, strict=True))
        answers.append(
            Answer(name=max(shares, key=shares.__getitem__), probabilities=nobody | shares)
        )
    mentioned = {passage.candidates[owner] for _, owner in passage.story.mentions()}
    return Reply(
        answers=answers,
        unmentioned=[name for name in query.names if name not in mentioned],
        slots=_slots(guesser, passage) if query.slots else None,
    )


def _slots(guesser: Guesser, passage: Passage) -> Slots | None:
    if (reading := guesser.read(passage)) is None:
        return None
    return Slots(
        words=passage.story.written,
        names=passage.candidates if reading.slots_are_names else None,
        writes=reading.writes.astype(float).round(3).tolist(),
    )
