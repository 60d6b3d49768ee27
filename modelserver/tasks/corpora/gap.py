"""Reads GAP: a passage from Wikipedia, two names, and a pronoun that means one or neither."""

from pathlib import Path

from modelserver.records import MAX_LABEL_CHARACTERS, LinkedRecord, Mention
from modelserver.tasks.corpora.lines import blaming, composed, numbered_rows

HEADER = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL"
_COLUMNS = {name.lower(): name for name in HEADER.split("\t")}


def is_gap(file: Path) -> bool:
    return any(_as_header(cells) for _, cells in numbered_rows(file))


def read_gap(file: Path) -> list[LinkedRecord]:
    records = []
    header: list[str] = []
    for number, cells in numbered_rows(file):
        if not header:  # a title may stand above it
            header = _as_header(cells)
            continue
        with blaming(file, number):
            records.append(_record(header, cells))
    return [record for record in records if record]


def _as_header(cells: list[str]) -> list[str]:
    """Empty unless they name all of GAP's columns, in any order and letter case."""
    names = [cell.strip().lower() for cell in cells]
    return [_COLUMNS.get(name, name) for name in names] if _COLUMNS.keys() <= {*names} else []


def _record(header: list[str], cells: list[str]) -> LinkedRecord | None:
    row = {name: cell.strip() for name, cell in zip(header, cells, strict=False)}
    if len(cells) > len(header) or not row.keys() >= {*_COLUMNS.values()}:
        raise ValueError(f"expected GAP's {len(header)} columns, found {len(cells)}")
    text = cells[header.index("Text")]  # as it stands, since the offsets count its spaces
    pronoun, offset = row["Pronoun"], row["Pronoun-offset"]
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
        group=row["URL"].rpartition("/wiki/")[2][:MAX_LABEL_CHARACTERS] or None,
    )
