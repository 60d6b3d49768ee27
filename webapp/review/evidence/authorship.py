"""Signs that the writer did not write the text. Each has innocent causes, so none holds it back."""

import re
from collections.abc import Iterator, Mapping

from stories.typing_record import UNREADABLE
from webapp.review.evidence.signs import Kind, Sign

PASTED_SHARE = 0.25  # more than the four names would come to
LITTLE_TYPING_SHARE = 0.25
ACCOUNTED_SHARE = 0.5
CLOCK_SLACK_SECONDS = 60
FASTEST_CHARACTERS_A_SECOND = 17  # about 200 words a minute, which is faster than dictation

_BOILERPLATE = re.compile(
    r"\bas an? (?:AI|(?:large )?language model)\b(?=,| language| assistant| I\b)"
    r"|\A\W*(?:(?:sure|certainly|of course|absolutely|okay)\W+)?"
    r"here(?:['’]s| is) (?:a|an|your) [^.\n]{0,40}\bstory\b"
    r"|\b(?:let me know if you|would you like me to)\b[^.\n\"”]{0,60}"
    r"\b(?:story|version|changes|adjust\w*|revis\w+|longer|shorter|tone)\b"
    r"|\bword count\W{1,4}\d+|\(\d+ words\)|^\*\*[^*\n]+\*\*|^#{1,3} \w.*",
    re.IGNORECASE | re.MULTILINE,
)


def boilerplate(text: str) -> Iterator[Sign]:
    if spans := [match.span() for match in _BOILERPLATE.finditer(text)]:
        summary = "Has a chat assistant's phrases or formatting."
        yield Sign(Kind.MACHINE, 0.7, summary, spans=spans, source=1)


def pasting(record: Mapping[str, int], *, characters: int) -> Iterator[Sign]:
    pasted, typed = record.get("pasted", 0), record.get("typed", 0)
    if pasted >= PASTED_SHARE * characters:
        yield Sign(Kind.PASTED, 0.3, f"{pasted} characters were pasted; it has {characters}.")
        if typed < LITTLE_TYPING_SHARE * characters:
            yield Sign(Kind.MACHINE, 0.4, f"Only {typed} characters were typed.", source=2)


def implausible_typing(
    record: Mapping[str, int], *, characters: int, seconds: float
) -> Iterator[Sign]:
    """`seconds` is the server's own measure, from handing out the names to taking the story."""
    if characters > FASTEST_CHARACTERS_A_SECOND * seconds:
        summary = f"{characters} characters came {seconds:.0f} seconds after the names were shown."
        yield Sign(Kind.MACHINE, 0.5, summary, source=3)
    if not record:
        yield Sign(Kind.TYPING, 0.2, "The browser sent no typing record.")
    elif UNREADABLE in record:
        yield Sign(Kind.TYPING, 0.4, "The browser sent a typing record that this page never makes.")
    elif record["typed"] + record["pasted"] < ACCOUNTED_SHARE * characters:
        yield Sign(Kind.TYPING, 0.4, "Most of the text was neither typed nor pasted.")
    elif record["seconds"] > seconds + CLOCK_SLACK_SECONDS:
        yield Sign(Kind.TYPING, 0.4, "The typing record claims more time than had passed.")


def refused_repeats(count: int) -> Iterator[Sign]:
    if count:
        summary = f"Earlier tries refused for repeating a stored story: {count}."
        yield Sign(Kind.COPY, 0.5, summary)
