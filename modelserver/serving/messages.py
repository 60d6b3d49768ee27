"""What passes to the serving process and back, one JSON object a line."""

from pydantic import BaseModel

from modelserver.records import Expression, StoryRecord
from modelserver.tasks.passages import Passage, to_passage


class Query(BaseModel):
    story: str
    names: list[str]
    descriptions: list[str]
    slots: bool = False
    seconds: float = 0  # after which the work is dropped; 0 for no limit

    def passage(self) -> Passage:
        # No model looks at the target, which is not known here.
        asked = [Expression(text=text, target=self.names[0]) for text in self.descriptions]
        return to_passage(
            StoryRecord(id="-", story=self.story, names=self.names, expressions=asked)
        )


class Answer(BaseModel):
    name: str  # empty if the story holds none of the names
    probabilities: dict[str, float]


class Slots(BaseModel):
    words: list[str]
    names: list[str] | None  # of the slots, where each stands for one
    writes: list[list[float]]  # for each word and slot, from 0 to 1


class Reply(BaseModel):
    answers: list[Answer] = []
    unmentioned: list[str] = []
    slots: Slots | None = None
    error: str = ""
