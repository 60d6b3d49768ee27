import csv
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modelserver.errors import BadInput
from modelserver.tasks.corpora.conll import read_documents
from modelserver.tasks.corpora.rewording import from_question
from modelserver.tasks.files import read_file
from modelserver.tasks.passages import to_passage
from modelserver.tasks.splits import read_for_scoring, read_for_training
from tests.model.corpus_samples import FILLER, SCENE, STORY, conll, gap, write_book, write_mctest
from tests.model.samples import trade_stories, write_lines

quick = settings(max_examples=40, derandomize=True, deadline=None)
ROW = ("Ann met Bea Low, and ", "she", " sang.", "FALSE", "TRUE")


def mentioned(record):
    return [(record.story[one.start : one.end], one.name) for one in record.mentions]


def described(record):
    return {one.text: one.target for one in record.expressions}


def written(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def test_a_book_becomes_a_passage_about_its_people(tmp_path):
    [record] = read_file(write_book(tmp_path))
    assert record.story.startswith(
        'Mr. Hale opened the gate, and he called to his daughter. "You are late," said the vicar. '
        "Poor Margaret didn't answer Mr. Hale, for she was tired of Milton. "
        "It was cold, and Margaret's hands were blue."
    )
    assert (record.names, record.group) == (["Mr. Hale", "Margaret"], "7_north")
    assert described(record) == {"the vicar": "Mr. Hale", "his daughter": "Margaret"}
    assert mentioned(record) == [
        *[(words, "Mr. Hale") for words in ("he", "his", "the vicar")],
        *[(words, "Margaret") for words in ("his daughter", "You", "she")],
    ]


def test_a_description_of_two_people_is_only_a_mention(tmp_path):
    scene = ["[1 Ann] , [1 my dear] , [1 you] and [2 Bob] , [2 my dear] , and [2 he] ."]
    [record] = read_file(write_book(tmp_path, scene=scene))
    assert (record.expressions, len(record.mentions)) == ([], 4)
    train = write_lines(tmp_path / "stories.jsonl", trade_stories(9))
    assert read_for_training([train], [tmp_path / "7_north_brat.conll"], seed=0).pretrain == [
        record
    ]


SENTENCES = [
    *SCENE,
    FILLER.format("us"),
    "[4 Zoe\u0308] said that [4 she] liked [5 [4 her] friend [6 Dr. Hale]] .",
    "[7 Miss Margaret Lennox] came , and [7 the girl] sat , [7 herself] .",
    "[8 Hale] , [8 he] and [9 Bo] , [9 he] and [10 Cy] , [10 she] .",
]


@quick
@given(st.lists(st.sampled_from(SENTENCES), min_size=15, max_size=60))
def test_every_passage_keeps_the_rules(tmp_path_factory, sentences):
    file = written(tmp_path_factory.mktemp("book") / "book.conll", conll(sentences))
    [document] = read_documents(file)
    assert len(document.spans) == "".join(sentences).count("[")
    end = 0
    for record in read_file(file):
        start, stop = map(int, record.id.split("-")[1:])
        assert end <= start and start in document.sentence_starts
        end = stop
        assert 100 <= sum(word[0].isalnum() for word in document.words[start:stop]) <= 250
        assert 2 <= len(record.names) <= 5
        assert unicodedata.is_normalized("NFC", record.story)
        assert {owner for _, owner in to_passage(record).story.mentions()} == set(
            range(len(record.names))
        )
        for words, _ in mentioned(record):
            assert words in ("he", "his", "You", "she", "her", "herself") or " " in words
        assert all(one.target not in one.text for one in record.expressions)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("#begin document", "#", "line 2: expected '#begin document'"),
        ("\t(1\n", "\t\n", "line 3: chain 1 is closed, but was not opened"),
        ("\t1)\n", "\t\n", "chain 1 is never closed"),
        ("\t(1\n", "\t(one\n", "line 2: .* is not a chain's bracket"),
        ("\t_" * 8 + "\t(1\n", "\n", "line 2: expected at least 5 columns"),
    ],
)
def test_a_broken_conll_file_says_where(tmp_path, old, new, cause):
    file = written(tmp_path / "book.conll", conll(SCENE).replace(old, new, 1))
    with pytest.raises(BadInput, match=cause):
        read_file(file)


@quick
@given(st.text("ae\u0301\u0308\"' é\u2028", max_size=20), st.booleans())
def test_a_gap_pronoun_keeps_its_place(tmp_path_factory, noise, first):
    row = (f"Ann met Bea Low {noise} ", "her", f" {noise}.", first, not first)
    [record] = read_file(written(tmp_path_factory.mktemp("gap") / "gap.tsv", gap([row])))
    assert mentioned(record) == [("her", "Ann" if first else "Bea Low")]
    assert unicodedata.is_normalized("NFC", record.story)
    assert (record.expressions, record.group) == ([], "Page_0")
    assert list(to_passage(record).links.values()) == [0 if first else 1]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\t21\t", "\t20\t", "line 2: the pronoun 'she' does not stand at offset 20"),
        ("TRUE", "yes", "line 2: A-coref and B-coref must be"),
        ("\tTRUE", "", "line 2: expected GAP's 11 columns, found 10"),
        ("ID\t", "", "line 1: neither"),
    ],
)
def test_a_broken_gap_file_says_where(tmp_path, old, new, cause):
    with pytest.raises(BadInput, match=cause):
        read_file(written(tmp_path / "gap.tsv", gap([ROW]).replace(old, new, 1)))


def test_gap_as_a_spreadsheet_saves_it(tmp_path):
    plain = gap([('Ann said "Hi" to Bea Low, and ', *ROW[1:])])
    with (tmp_path / "GAP.TSV").open("w", newline="", encoding="utf-8-sig") as file:
        rows = [line.split("\t") for line in plain.splitlines()]
        csv.writer(file, "excel-tab", quoting=csv.QUOTE_ALL).writerows(rows)
    [record] = read_file(tmp_path / "GAP.TSV")
    assert [record] == read_file(written(tmp_path / "plain.tsv", plain))


def test_gap_with_a_title_and_its_columns_rearranged(tmp_path):
    header, row = (line.split("\t") for line in gap([ROW]).splitlines())
    row[2] = f" {row[2]} "
    lines = [
        ["My copy"],
        ["note", *(f"{name.upper()} " for name in header[::-1])],
        ["", *row[::-1]],
    ]
    file = written(tmp_path / "mine.tsv", "\n".join(map("\t".join, lines)))
    assert read_file(file) == read_file(written(tmp_path / "plain.tsv", gap([ROW]))) != []


def test_only_gaps_development_file_is_trained_on(tmp_path):
    neither = ("Ann met Bea Low and ", "her", ".", "FALSE", "FALSE")
    file = written(tmp_path / "gap/gap-development.tsv", gap([ROW, neither]))
    closed = [
        written(tmp_path / f"gap/gap-{name}.tsv", "broken") for name in ("test", "validation")
    ]
    train = write_lines(tmp_path / "stories.jsonl", trade_stories(9))
    stories = read_for_training([train], [file.parent], seed=0)
    assert ([one.id for one in stories.pretrain], stories.files) == (["row-0"], [train, file])
    for path in closed:
        with pytest.raises(BadInput, match="never trained on"):
            read_for_training([train], [path], seed=0)
    with pytest.raises(BadInput, match="give it as --pretrain"):
        read_for_training([file], [], seed=0)


def test_mctest_gives_descriptions_from_questions_and_sentences(tmp_path):
    [record] = read_file(write_mctest(tmp_path))
    assert (record.names, record.group) == (["Tom", "Sue", "Mr. Lee"], "mctest-12")
    assert "Sue. On Monday" in record.story
    assert described(record) == {
        "the one who baked the cake": "Sue",
        "Sue's friend": "Tom",
        "the one who lived in Boston with his friend Sue": "Tom",
        "the one who baked a big cake for Mr. Lee": "Sue",
    }


@pytest.mark.parametrize(
    ("question", "description"),
    [
        ("Who didn't go home?", "the one who didn't go home"),
        ("Who did not go?", "the one who did not go"),
        ("Who was the new friend?", "the new friend"),
        ("Who was knocking?", "the one who was knocking"),
        ("Whose ice cream fell?", "the one whose ice cream fell"),
        ("Which kitten got the yarn?", "the kitten who got the yarn"),
        ("What is Tom's dog's name?", "Tom's dog"),
        ("Who did Tom see?", None),
        ("Whose house did Mary visit?", None),
        ("Who was Billy?", None),
        ("Where was Tom?", None),
    ],
)
def test_rewording(question, description):
    assert from_question(question) == description


def test_mctest_keeps_its_splits_and_needs_its_key(tmp_path):
    files = [
        write_mctest(tmp_path, split, f"{split} " * 3 + STORY if split == "train" else STORY[:100])
        for split in ("train", "dev", "test")
    ]
    train = write_lines(tmp_path / "own/stories.jsonl", trade_stories(9))
    stories = read_for_training([train], [tmp_path], seed=0)
    assert stories.files == [train, files[0], files[0].with_suffix(".ans")]
    assert [one.id for one in read_for_scoring(tmp_path)[1]] == ["mc1.test.0"]
    files[0].with_suffix(".ans").write_text("A\tB\tC\tE\n")
    with pytest.raises(BadInput, match="four letters"):
        read_file(files[0])
    files[0].with_suffix(".ans").unlink()
    with pytest.raises(BadInput, match=r"needs its answers beside it, in mc1\.train\.ans"):
        read_file(files[0])


@pytest.mark.parametrize("option", ["data", "pretrain"])
@pytest.mark.parametrize("known_by", ["words", "id"])
def test_a_validation_book_is_never_trained_on(tmp_path, option, known_by):
    books = tmp_path / "books"
    write_book(books, "8_south")
    # The passage that the validation story shares words with is not the book's only one.
    sentences = [*SCENE, *[FILLER.format("us")] * 12, *SCENE, *[FILLER.format("ships")] * 6]
    written(books / "7_north.conll", conll(sentences))
    story = "Pia: the rain fell on ships and the wind blew over the hills till the night came. Al."
    [line] = trade_stories(1, seed=5)
    line |= {"story": story} if known_by == "words" else {"id": "7_north-9000-9100"}
    write_lines(tmp_path / "own/dev.jsonl", [line])
    write_lines(tmp_path / "own/train.jsonl", trade_stories(1, id="9_east-0000-0217"))
    paths = {"data": [tmp_path / "own"], "pretrain": []}
    paths[option].append(books)
    stories = read_for_training(**paths, seed=0)
    assert stories.groups == ["8_south", "9_east"]
    assert stories.pretrain_left_out == (2 if option == "pretrain" else 0)


def test_data_without_a_validation_file_is_trained_on_whole(tmp_path):
    write_lines(tmp_path / "a/train.jsonl", trade_stories(3, seed=1, group=1))
    write_lines(tmp_path / "a/dev.jsonl", trade_stories(2, seed=2, group=2))
    other = write_lines(tmp_path / "b.jsonl", trade_stories(20, seed=3, group=2))
    stories = read_for_training([tmp_path / "a", other], [], seed=0)
    assert (len(stories.train), len(stories.validation)) == (23, 2)
