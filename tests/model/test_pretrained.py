import json
import shutil
from copy import deepcopy
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from modelserver.network.pretrained import packing
from modelserver.network.pretrained import reader as reading
from modelserver.network.pretrained.families import FAMILIES
from modelserver.network.pretrained.loading import load_encoder, word_vectors
from modelserver.network.pretrained.reader import PretrainedReader
from modelserver.network.vocabulary import SPECIAL_WORDS
from modelserver.tasks.files import read_file
from modelserver.tasks.passages import to_passage
from modelserver.training import plan
from modelserver.training.guesser import Design, Guesser
from modelserver.training.loop import learn
from tests.model.encoders import write_encoder
from tests.model.samples import record, trade_stories, write_lines
from tests.model.test_commands import invoke, succeed, training

STORY = "Cy met Di and Ed. He sings, and Di bakes daily for Cy."
CLUES = [("the baker of Cy", "Di"), ("the singer", "Ed"), ("the author", "Cy")]
PASSAGE = to_passage(record(STORY, ["Cy", "Di", "Ed"], CLUES))
OTHER = to_passage(record("Ann swims. " * 150 + "Bob farms.", ["Ann", "Bob"], [("farmer", "Bob")]))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="module", params=FAMILIES)
def guesser(request, tmp_path_factory):
    encoder = write_encoder(tmp_path_factory.mktemp("encoder"), request.param)
    reader = PretrainedReader(load_encoder(str(encoder), torch.float32))
    design = Design(model="library", vocabulary=SPECIAL_WORDS)
    return Guesser.untrained(design, torch.device("cpu"), reader)


@pytest.fixture(scope="module")
def packer(folder):
    return packing.Packer(load_encoder(str(folder), torch.float32).tokenizer)


@pytest.mark.parametrize("learning", [True, False])
def test_the_layers_compute_what_transformers_does(guesser, learning):
    model = guesser.network.reader.encoder
    tokens, positions = torch.randint(1, 40, (2, 50)), torch.arange(50).expand(2, -1)
    sees = torch.ones(2, 50, 50, dtype=torch.bool)
    with torch.set_grad_enabled(learning):
        ours = guesser.network.reader.layers(tokens, positions, sees)
    assert len(ours) == 1 + 3  # the top layer of the four is cut off
    torch.testing.assert_close(ours[-1], model(tokens).last_hidden_state)


def test_scoring_follows_what_was_learned_since_it_last_ran(guesser):
    guesser = deepcopy(guesser)
    before = guesser.probabilities([PASSAGE])
    guesser.network.begin()
    optimiser = torch.optim.SGD(guesser.network.parameters(), lr=1)
    for _ in range(2):
        guesser.probabilities([PASSAGE])
        learn(guesser.network, optimiser, guesser.batch([PASSAGE]))
    after = guesser.probabilities([PASSAGE])
    expected = guesser.network(guesser.batch([PASSAGE])).scores.softmax(dim=1)
    torch.testing.assert_close(torch.tensor(after), expected)
    assert after != before


def test_encoding_again_to_save_memory_changes_no_gradient(guesser, monkeypatch):
    guesser, gradients = deepcopy(guesser), []
    guesser.network.begin()
    for kept in (0, 100):
        monkeypatch.setattr(reading, "KEPT_TURNS", kept)
        torch.manual_seed(0)
        optimiser = torch.optim.SGD(guesser.network.parameters(), lr=0)
        learn(guesser.network, optimiser, guesser.batch([PASSAGE, OTHER]))
        weights = guesser.network.reader.encoder.parameters()
        gradients.append(torch.cat([one.grad.flatten() for one in weights if one.requires_grad]))
    assert gradients[0].any()
    torch.testing.assert_close(*gradients)


def test_each_description_is_answered_by_itself(guesser, monkeypatch):
    alone = [replace(PASSAGE, questions=[question]) for question in PASSAGE.questions]
    expected = torch.tensor([guesser.probabilities([one])[0] for one in alone])
    assert not torch.allclose(expected[1], expected[2])
    torch.testing.assert_close(torch.tensor(guesser.probabilities([OTHER, PASSAGE])[1:]), expected)
    monkeypatch.setattr(packing, "ROOM_FOR_DESCRIPTIONS", 1)
    torch.testing.assert_close(torch.tensor(guesser.probabilities([PASSAGE])), expected)


def test_names_and_their_order_change_nothing(guesser):
    def rename(text):
        return text.replace("Cy", "Sam").replace("Di", "Zoë Ng").replace("Ed", "ALEX")

    clues = [(rename(text), rename(target)) for text, target in CLUES]
    renamed = to_passage(record(rename(STORY), ["ALEX", "Sam", "Zoë Ng"], clues))
    assert guesser.probabilities([renamed]) == guesser.probabilities([PASSAGE])


@pytest.mark.parametrize("place", [0, 500, 1000])
def test_every_part_of_a_long_story_is_read(guesser, place):
    def read(verb):
        sentences = ["Ann met Bob.", *["Nothing happened."] * 1000]
        sentences.insert(place + 1, f"Ann {verb}.")
        return guesser.read(to_passage(record(" ".join(sentences), ["Ann", "Bob"])))

    sings, bakes = read("sings"), read("bakes")
    assert sings.writes.shape == (3007, 2)
    assert (sings.entities != bakes.entities).any()


@pytest.mark.parametrize(
    "story",
    ["Ann", "\u200b Ann \u200b", "[SEP] Ann [CLS] 🙂 Bob", "Ann " + "x" * 3000 + " Bob", "No one."],
)
def test_odd_stories_and_a_long_description_get_an_answer(guesser, story):
    passage = to_passage(record(story, ["Ann", "Bob"], [("a b " * 400, "Ann"), ("\u200b", "Ann")]))
    assert guesser.network(guesser.batch([passage, PASSAGE])).scores.isfinite().all()


@given(st.integers(1, 1500), st.integers(0, 90))
def test_every_word_is_read_once_with_every_description(packer, length, descriptions):
    words = [["bakes", "swims", "7x7"][place % 3] for place in range(length)]
    clues = [("the singer", "Ann")] * descriptions
    packed = packer.pack([to_passage(record(" ".join(words), ["Ann"], clues))], None)
    read = []
    for window in packed.windows[0]:
        rows = [packed.rows[row] for row in window.rows]
        assert sum(len(row.descriptions) for row in rows) == descriptions
        assert rows[0].parts.count(0) <= packing.WINDOW + 2
        read += [rows[0].tokens[start:stop] for start, stop in window.spans]
    assert read == packer.tokenizer(words, add_special_tokens=False)["input_ids"]


def test_a_stand_in_is_no_word_of_the_story(packer):
    passage = to_passage(record("Ann Alex", ["Ann"]))
    assert packer.tokenizer.decode(packer.pack([passage], None).rows[0].tokens[1:-1]) == "Sam Alex"


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_run_learns_and_needs_its_encoder_no_more(folder, tmp_path, monkeypatch, precision):
    monkeypatch.setenv("EPITHET_PRECISION", precision)
    monkeypatch.setattr(plan, "PRIMER", write_lines(tmp_path / "p.jsonl", trade_stories(500)))
    own, run = shutil.copytree(folder, tmp_path / "own"), tmp_path / "run"
    data = write_lines(tmp_path / "few.jsonl", trade_stories(8, seed=1))
    test = write_lines(tmp_path / "test.jsonl", trade_stories(25, seed=2))
    assert succeed(*training(data, run, "--encoder", own))["primer_examples"] == 2000
    shutil.rmtree(own)
    monkeypatch.delenv("EPITHET_PRECISION")
    assert succeed("evaluate", run, "--data", test)["accuracy"] > 0.7
    assert "2,000 expressions from Epithet's primer" in (run / "README.md").read_text()

    monkeypatch.delenv("EPITHET_ENCODER")
    result = succeed(*training(data, tmp_path / "next", "--start-from", run, "--epochs", 1))
    assert (result["primer_examples"], result["settings"]["encoder"]) == (0, str(own))
    card = (tmp_path / "next/README.md").read_text()
    assert "2,000 expressions from Epithet's primer" in card and str(tmp_path) not in card
    assert succeed("evaluate", tmp_path / "next", "--data", test)["accuracy"] > 0.7


def test_an_encoder_that_cannot_be_used_gets_a_message(tmp_path):
    data = write_lines(tmp_path / "few.jsonl", trade_stories(4))
    older = write_encoder(tmp_path / "older", share_att_key=False)
    (tmp_path / "decoder").mkdir()
    (tmp_path / "decoder/config.json").write_text(json.dumps({"model_type": "gpt2"}))
    for encoder, message in [
        (tmp_path / "missing", "There is no folder"),
        ("nobody/nothing", "Check its spelling"),
        (" Large", "did you mean `large`"),
        (tmp_path / "decoder", "is a gpt2 model"),
        (older, "must be a DeBERTa v3"),
    ]:
        result = invoke(*training(data, tmp_path / "run", "--encoder", encoder))
        assert result.exit_code == 1
        assert message in result.stderr


def test_a_word_vector_is_the_encoders_own(folder):
    model, tokenizer = load_encoder(str(folder), torch.float32)
    expected = model.get_input_embeddings().weight[tokenizer.convert_tokens_to_ids("bakes")]
    torch.testing.assert_close(word_vectors(str(folder), ["7x7", "bakes"])[1], expected)


def test_the_primer_is_labelled_and_names_every_target():
    records = read_file(plan.PRIMER)
    assert {one.origin for one in records} == {"model"}
    assert len({one.story for one in records}) == len(records)
    assert all(len(set(to_passage(one).story.owners)) == 1 + len(one.names) for one in records)
