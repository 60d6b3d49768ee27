"""Reads GAP: a passage from Wikipedia, two names, and a pronoun that means one or neither."""

from pathlib import Path

from modelserver.records import MAX_LABEL_CHARACTERS, LinkedRecord, Mention
from modelserver.tasks.corpora.lines import blaming, composed, numbered_rows

HEADER = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL"
_COLUMNS = HEADER.split("\t")


def is_gap(file: Path) -> bool:
    return any(cells == _COLUMNS for _, cells in numbered_rows(file)[:1])


def read_gap(file: Path) -> list[LinkedRecord]:
    records = []
    for number, cells in numbered_rows(file)[1:]:
        with blaming(file, number):
            records.append(_record(cells))
    return [record for record in records if record]


def _record(cells: list[str]) -> LinkedRecord | None:
    if len(cells) != len(_COLUMNS):
        raise ValueError(f"expected GAP's {len(_COLUMNS)} columns, found {len(cells)}")
    row = dict(zip(_COLUMNS, cells, strict=True))
    text, pronoun, offset = row["Text"], row["Pronoun"], row["Pronoun-offset"]
    if not (pronoun and offset.isdecimal() and text.startswith(pronoun, int(offset))):
        raise ValueError(f"the pronoun {pronoun!r} does not stand at offset {offset}")
    labels = [row[f"{side}-coref"].upper() for side in "AB"]
    if not set(labels) <= {"TRUE", "FALSE"}:
        raise ValueError("A-coref and B-coref must be TRUE or FALSE")
    names = [composed(row[side]) for side in "AB"]
    if labels.count("TRUE") != 1 or names[0] == names[1]:
        return None
    start = len(composed(text[: int(offset)]))
    return LinkedRecord(
        id=row["ID"],
        story=composed(text),
        names=names,
        mentions=[Mention(start=start, end=start + len(pronoun), name=names[labels.index("TRUE")])],
        group=row["URL"].strip().rpartition("/wiki/")[2][:MAX_LABEL_CHARACTERS] or None,
    )
