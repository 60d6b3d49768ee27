"""A story with its expressions: one line of a release, an import or the `ann` task."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

MAX_STORY_CHARACTERS = 100_000
MAX_EXPRESSION_CHARACTERS = 2_000
MAX_LABEL_CHARACTERS = 200
MAX_NAMES = 100
MAX_EXPRESSIONS = 1_000

SPLIT_SPELLINGS = {"dev": "validation", "val": "validation", "valid": "validation"}


def _require_text(text: str) -> str:
    if not text.strip():
        raise ValueError("is empty")
    if "\0" in text:
        raise ValueError("holds a NUL character")
    return text


def _keyword(value: object) -> object:
    return (value.strip().lower() or None) if isinstance(value, str) else value


def _split_name(value: object) -> object:
    word = _keyword(value)
    return SPLIT_SPELLINGS.get(word, word) if isinstance(word, str) else word


Label = Annotated[str, Field(max_length=MAX_LABEL_CHARACTERS), AfterValidator(_require_text)]
Split = Literal["train", "validation", "test"]


class Expression(BaseModel):
    text: Annotated[str, Field(max_length=MAX_EXPRESSION_CHARACTERS), AfterValidator(_require_text)]
    target: Label


class Mention(BaseModel):
    """The characters `story[start:end]`, a pronoun or a noun phrase, refer to a name."""

    start: int = Field(ge=0)
    end: int = Field(ge=1)
    name: Label


class StoryRecord(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Label
    story: Annotated[str, Field(max_length=MAX_STORY_CHARACTERS), AfterValidator(_require_text)]
    names: list[Label] = Field(min_length=1, max_length=MAX_NAMES)
    expressions: list[Expression] = Field(default=[], max_length=MAX_EXPRESSIONS)
    split: Annotated[Split | None, BeforeValidator(_split_name)] = None
    group: Label | None = None
    origin: Annotated[Literal["human", "model", "bot"] | None, BeforeValidator(_keyword)] = None

    @model_validator(mode="after")
    def _targets_are_names(self) -> Self:
        if len(set(self.names)) < len(self.names):
            raise ValueError(f"a name stands twice in names {self.names}")
        for expression in self.expressions:
            if expression.target not in self.names:
                raise ValueError(f"target {expression.target!r} is not one of names {self.names}")
        return self


class LinkedRecord(StoryRecord):
    """A story from a coreference corpus, which says whom some of its words mean."""

    mentions: list[Mention]
