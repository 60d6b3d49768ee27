import numpy as np
import torch

from modelserver.network.base import Sizes
from modelserver.network.vocabulary import Vocabulary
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
