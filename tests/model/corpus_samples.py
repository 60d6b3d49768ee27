"""Small files in the formats of LitBank, GAP and MCTest."""

import re

from modelserver.tasks.corpora.gap import HEADER

FILLER = "The rain fell on {} and the wind blew over the hills till the night came down ."
SCENE = [
    "[1 Mr. Hale] opened the gate , and [1 he] called to [2 [1 his] daughter] .",
    '" [2 You] are late , " said [1 the vicar] .',
    "[2 Poor Margaret] did n't answer [1 Hale] , for [2 she] was tired of [3 Milton] .",
    "[3 It] was cold , and [2 Margaret] 's hands were blue .",
]


def conll(sentences, name="7_north_brat"):
    """Mentions are written as [chain words]."""
    lines = [f"#begin document ({name}); part 0"]
    for sentence in sentences:
        words, opening, chains = [], [], []
        for token in re.findall(r"\[\d+|\]|[^\s\]]+", sentence):
            if token.startswith("["):
                chains.append(token[1:])
                opening.append(f"({token[1:]}")
            elif token == "]":
                marks, chain = words[-1][1], chains.pop()
                if marks and marks[-1] == f"({chain}":
                    marks[-1] += ")"
                else:
                    marks.append(f"{chain})")
            else:
                words.append((token, opening))
                opening = []
        for place, (word, marks) in enumerate(words):
            lines.append("\t".join([name, "0", str(place), word, *"________", "|".join(marks)]))
        lines.append("")
    return "\n".join([*lines, "#end document", ""])


def write_book(folder, name="7_north", scene=SCENE):
    """One passage, which shares no long run of words with another book's."""
    place = re.sub(r"[\d_]", "", name)
    filler = [FILLER.replace("the wind", f"the {place} wind").format(place)] * 5
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{name}_brat.conll"
    file.write_text(conll([*scene, *filler], f"{name}_brat"), encoding="utf-8")
    return file


def gap(rows):
    """Each row is the text before the pronoun, the pronoun, the rest, and the two labels."""
    lines = [HEADER]
    for number, (before, pronoun, after, a, b) in enumerate(rows):
        cells = [f"row-{number}", before + pronoun + after, pronoun, len(before)]
        cells += ["Ann", 0, a, "Bea Low", 8, b, f"http://example.org/wiki/Page_{number}"]
        lines.append("\t".join(map(str, cells)))
    return "\n".join(lines) + "\n"


STORY = (
    r"Tom lived in Boston with his friend Sue.\newline\newlineOn Monday, Tom fixed the old door. "
    r"Then Sue baked a big cake for Mr. Lee. Luckily Mr. Lee was hungry."
)
QUESTIONS = [
    ["one: Who baked the cake?", "Tom", "Sue", "Mr. Lee", "Nobody"],
    ["multiple: Who did Sue bake for?", "Tom", "Sue", "Mr. Lee", "Nobody"],
    ["one: Who was Sue's friend?", "Tom.", "Sue", "Mr. Lee", "Nobody"],
    ["one: Who was in Boston?", "Tom", "Sue", "Mr. Lee", "Tom and Sue"],
]


def write_mctest(folder, split="train", story=STORY):
    folder.mkdir(parents=True, exist_ok=True)
    cells = [f"mc1.{split}.0", "Author: 12;Work Time(s): 5", story]
    cells += [cell for question in QUESTIONS for cell in question]
    (folder / f"mc1.{split}.ans").write_bytes(b"B\tC\tA\tD\r\n")
    (file := folder / f"mc1.{split}.tsv").write_bytes("\t".join(cells).encode() + b"\r\n")
    return file
