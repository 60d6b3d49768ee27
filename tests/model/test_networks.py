from dataclasses import replace

import pytest
import torch

from modelserver.network import batch as batching
from modelserver.network.base import Sizes
from modelserver.network.models import NETWORKS
from modelserver.network.overlap import overlap_features
from modelserver.network.vocabulary import Vocabulary
from modelserver.settings import MODELS
from modelserver.tasks.passages import to_passage
from modelserver.training.guesser import Design, Guesser
from modelserver.training.loop import learn
from tests.model.samples import record

SHORT = to_passage(record("Ann sang to Bob.", ["Bob", "Ann"], [("the singer", "Ann")]))
LONG = to_passage(
    record(
        "Cy met Di and Ed. He sang, and Di baked all day for Cy.",
        ["Cy", "Di", "Ed"],
        [("the one who baked for Cy", "Di"), ("the singer", "Ed")],
    )
)
NARRATED = to_passage(record("I sang to Bob.", ["Bob", "Ann"], [("the singer", "Ann")]))
NAMELESS = to_passage(record("Nobody came.", ["Ann", "Bob"], [("the singer", "Ann")]))


def untrained(model, without=()):
    torch.manual_seed(0)
    vocabulary = Vocabulary.from_passages([SHORT, LONG] * 3)
    sizes = Sizes(dimensions=8, slots=3)
    design = Design(model=model, sizes=sizes, without=without, vocabulary=vocabulary.words)
    guesser = Guesser.untrained(design, torch.device("cpu"))
    guesser.network.eval()
    return guesser


def scores(guesser, passages):
    return guesser.network(guesser.batch(passages)).scores.detach()


def test_every_listed_model_has_a_network():
    assert {"library", *NETWORKS} == MODELS.keys()


@pytest.mark.parametrize("model", MODELS)
def test_scores_depend_on_no_other_story_or_description(model):
    guesser = untrained(model)
    together = scores(guesser, [SHORT, LONG, NAMELESS])
    torch.testing.assert_close(together[0, :2], scores(guesser, [SHORT])[0])
    alone = replace(LONG, questions=LONG.questions[1:])
    torch.testing.assert_close(together[2], scores(guesser, [alone])[0])
    assert together.isfinite().all()
    assert guesser.answer([NAMELESS]) == [0]


@pytest.mark.parametrize("model", MODELS)
def test_every_weight_gets_a_gradient(model):
    guesser = untrained(model)
    batch = guesser.batch([SHORT, LONG, NARRATED])
    output = guesser.network.train()(batch)
    (torch.nn.functional.cross_entropy(output.scores, batch.targets) + output.side_loss).backward()
    for name, weight in guesser.network.named_parameters():
        assert weight.grad.isfinite().all(), name
        # An LSTM reads a description as one cue, whose importance cannot matter.
        assert weight.grad.any() or name.endswith("bias") or name.startswith("importance"), name


def test_each_ablation_writes_words_as_it_says():
    def slots(part):
        writes = untrained("library", [part]).read(LONG).writes
        return "".join(str(row.argmax()) if (row > 0).sum() == 1 else "-" for row in writes)

    assert slots("slots") == "0-1-2-----1----0-"
    assert slots("routing") == "00112222221111100"
    assert slots("separate-words") == "-" * 17
    whole, pooled = (untrained("library", without) for without in ([], ["separate-words"]))
    assert not torch.allclose(scores(whole, [LONG]), scores(pooled, [LONG]))


def test_labelled_pronouns_teach_the_routing():
    guesser, he = untrained("library"), LONG.story.words.index("he")
    assert guesser.read(LONG).writes[he].argmax() == 2  # the last name, until it learns better
    optimiser = torch.optim.Adam(guesser.network.parameters(), lr=0.05)
    for _ in range(30):
        learn(
            guesser.network, optimiser, guesser.batch([replace(LONG, questions=[], links={he: 0})])
        )
    assert guesser.read(LONG).writes[he].argmax() == 0


def test_a_narrator_who_is_never_named_can_be_learned():
    other = to_passage(record("Bob sang to me.", ["Bob", "Ann"], [("the singer", "Bob")]))
    guesser = untrained("library")
    optimiser = torch.optim.Adam(guesser.network.parameters(), lr=0.05)
    for _ in range(40):
        learn(guesser.network, optimiser, guesser.batch([NARRATED, other]))
    assert guesser.answer([NARRATED, other]) == [1, 0]


def test_overlap_sees_words_outside_the_vocabulary():
    passage = to_passage(record("Al fed a red yak. A yak", ["Al"], [("the red yak", "Al")]))
    word, pair, rarity, *_ = overlap_features(untrained("library").batch([passage]))[0].T.tolist()
    assert word == [0, 0, 0, 1, 1, 0, 0, 1]
    assert pair == [0, 0, 0, 1, 0, 0, 0, 0]
    assert rarity == [0, 0, 0, 1, 0.5, 0, 0, 0.5]


def test_a_story_on_several_lines_is_read_once():
    guesser, sizes = untrained("library"), []
    first, second = (replace(LONG, questions=[question]) for question in LONG.questions)
    lines = [second, SHORT, replace(LONG, questions=[]), first, NARRATED]
    expected = [row for line in lines for row in guesser.probabilities([line])]
    guesser.network.register_forward_pre_hook(lambda _, given: sizes.append(len(given[0].passages)))
    assert guesser.probabilities(lines) == [pytest.approx(row, abs=1e-5) for row in expected]
    assert sizes == [3]


def test_a_passage_too_big_for_one_batch_gets_the_same_answers(monkeypatch):
    guesser = untrained("library")
    whole = guesser.answer([SHORT, LONG])
    monkeypatch.setattr(batching, "MAX_CELLS", 10)
    assert len(list(batching.group_passages([SHORT, LONG], 16))) == 3
    assert guesser.answer([SHORT, LONG]) == whole


@pytest.mark.parametrize("model", [one for one in MODELS if one != "description-only"])
def test_the_end_of_a_long_story_is_read(model):
    guesser = untrained(model)
    opening = "Ann met Bob. " + "Nothing happened. " * 1500
    ann, bob = (
        to_passage(record(opening + ending, ["Ann", "Bob"], [("the singer", "Ann")]))
        for ending in ("Ann, the singer.", "Bob, the singer.")
    )
    assert not torch.allclose(scores(guesser, [ann]), scores(guesser, [bob]))
