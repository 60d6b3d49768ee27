from dataclasses import replace

import numpy as np
import pytest
import torch

from modelserver.network import batch as batching
from modelserver.network.base import Sizes
from modelserver.network.models import NETWORKS
from modelserver.network.overlap import overlap_features
from modelserver.network.vocabulary import Vocabulary
from modelserver.settings import MODELS
from modelserver.tasks.passages import NOBODY, to_passage
from modelserver.training.guesser import Guesser
from tests.model.samples import record

SHORT = to_passage(record("Ann sang to Bob.", ["Bob", "Ann"], [("the singer", "Ann")]))
LONG = to_passage(
    record(
        "Cy met Di and Ed. He sang, and Di baked all day for Cy.",
        ["Cy", "Di", "Ed"],
        [("the one who baked for Cy", "Di"), ("the singer", "Ed")],
    )
)
NAMELESS = to_passage(record("Nobody came.", ["Ann", "Bob"], [("the singer", "Ann")]))


def untrained(model):
    torch.manual_seed(0)
    vocabulary = Vocabulary.from_passages([SHORT, LONG] * 3)
    guesser = Guesser.untrained(
        model, Sizes(dimensions=8, slots=3), vocabulary, torch.device("cpu")
    )
    guesser.network.eval()
    return guesser


def scores(guesser, passages):
    return guesser.network(guesser.batch(passages)).scores.detach()


def softmax(values):
    return np.exp(values) / np.exp(values).sum()


def plain_amore(guesser, passage):
    """Equations 1 to 9 as printed, with entities as columns, for the first description."""
    network = guesser.network
    weights = {key: value.numpy() for key, value in network.state_dict().items()}

    def layer(name, x):
        return weights[f"{name}.weight"] @ x + weights.get(f"{name}.bias", 0)

    def compose(text):
        ids = guesser.vocabulary.encode(text.words)
        vectors = [
            network.lexicon.weight[word] if owner == NOBODY else network.names.weight[owner]
            for word, owner in zip(ids, text.owners, strict=True)
        ]
        return network.composition(torch.stack(vectors))[0].detach().numpy()

    E, b = np.zeros((8, 3)), np.zeros(8)
    for h in compose(passage.story):
        i = np.tanh(layer("from_language", h) + layer("from_background", b))
        n = np.tanh(layer("new_information", i))
        a = 1 / (1 + np.exp(-layer("controller", i)))
        E_hat = np.empty_like(E)
        E_hat[:, 0] = a * n + (1 - a) * E[:, 0]  # 1
        for k in (1, 2):
            E_hat[:, k] = a * E[:, k - 1] + (1 - a) * E[:, k]  # 2
        p = softmax(n @ E_hat)  # 3
        for k in (0, 1, 2):
            E[:, k] = np.tanh(E_hat[:, k] + p[k] * n)  # 4
        b = E @ softmax(i @ E)  # 5, 6
    b = np.zeros(8)
    for h in compose(passage.questions[0].description):
        i = np.tanh(layer("from_language", h) + layer("from_background", b))
        b = E @ softmax(i @ E)
    r = E @ softmax(i @ E)  # 7, 8
    return softmax(layer("R", r) @ weights["names.weight"][: len(passage.candidates)].T)  # 9


def test_amore_computes_the_equations():
    guesser = untrained("amore")
    # Larger weights, so that a slip in any step shows in the answer.
    for weight in guesser.network.parameters():
        torch.nn.init.normal_(weight, std=0.6)
    guesses = scores(guesser, [SHORT, LONG]).softmax(dim=1).numpy()
    np.testing.assert_allclose(guesses[0, :2], plain_amore(guesser, SHORT), rtol=1e-4)
    np.testing.assert_allclose(guesses[1], plain_amore(guesser, LONG), rtol=1e-4)


def test_every_listed_model_has_a_network():
    assert NETWORKS.keys() == MODELS.keys()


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
    batch = guesser.batch([SHORT, LONG])
    output = guesser.network.train()(batch)
    (torch.nn.functional.cross_entropy(output.scores, batch.targets) + output.side_loss).backward()
    for name, weight in guesser.network.named_parameters():
        assert weight.grad.isfinite().all(), name
        assert weight.grad.any() or name.endswith("bias"), name


def test_overlap_sees_words_outside_the_vocabulary():
    passage = to_passage(record("Al fed a red yak. A yak", ["Al"], [("the red yak", "Al")]))
    word, pair, rarity, *_ = overlap_features(untrained("library").batch([passage]))[0].T.tolist()
    assert word == [0, 0, 0, 1, 1, 0, 0, 1]
    assert pair == [0, 0, 0, 1, 0, 0, 0, 0]
    assert rarity == [0, 0, 0, 1, 0.5, 0, 0, 0.5]


def test_a_passage_too_big_for_one_batch_gets_the_same_answers(monkeypatch):
    guesser = untrained("library")
    whole = guesser.answer([SHORT, LONG])
    monkeypatch.setattr(batching, "MAX_CELLS", 10)
    assert len(list(batching.group_passages([SHORT, LONG], 16))) == 3
    assert guesser.answer([SHORT, LONG]) == whole


@pytest.mark.parametrize("model", MODELS)
def test_the_end_of_a_long_story_is_read(model):
    guesser = untrained(model)
    opening = "Ann met Bob. " + "Nothing happened. " * 1500
    ann, bob = (
        to_passage(record(opening + ending, ["Ann", "Bob"], [("the singer", "Ann")]))
        for ending in ("Ann, the singer.", "Bob, the singer.")
    )
    assert not torch.allclose(scores(guesser, [ann]), scores(guesser, [bob]))
