import random
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from modelserver.errors import BadInput
from modelserver.network.amore import ANSWER_GAIN, BACKGROUND_GAIN, GATE_GAIN, NEW_GAIN, WORD_STD
from modelserver.network.base import Sizes
from modelserver.network.batch import make_batch
from modelserver.network.models import NETWORKS
from modelserver.network.noun_phrases import noun_phrase_ends
from modelserver.network.pretrained import loading
from modelserver.network.sentences import story_sentences
from modelserver.network.vocabulary import SPECIAL_WORDS, Vocabulary
from modelserver.records import MAX_NAMES, StoryRecord
from modelserver.tasks.passages import NOBODY, to_passage
from modelserver.training.loop import learn
from tests.model.samples import record, trade_stories

BASELINES = ["lstm", "memnet", "entnet", "description-only"]
MODELS = ["amore", "amore-np", "amore-vectors", *BASELINES]


def passage(story, names, *expressions):
    return to_passage(record(story, names, expressions))


def trades(count, **options):
    return [to_passage(StoryRecord(**line)) for line in trade_stories(count, **options)]


SHORT = passage("Ann sang to Bob.", ["Bob", "Ann"], ("the singer", "Ann"))
LONG = passage(
    "Cy met Di and Ed. He sang, and Di baked all day for Cy.",
    ["Cy", "Di", "Ed"],
    ("the one who baked for Cy", "Di"),
    ("the singer", "Ed"),
)
VOCABULARY = Vocabulary.from_passages([SHORT, LONG] * 3 + trades(20))


def untrained(model, dimensions=8, slots=3):
    torch.manual_seed(0)
    return NETWORKS[model](len(VOCABULARY.words), Sizes(dimensions=dimensions, slots=slots)).eval()


def scrambled(model):
    """With large weights everywhere, so that a slip in any step shows in the answer."""
    network = untrained(model)
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.6)
    return network


def batch_of(passages):
    return make_batch(passages, VOCABULARY, torch.device("cpu"))


def scores(network, passages):
    return network(batch_of(passages)).scores.detach()


def train(network, batches, until=lambda: False):
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
    for step, batch in enumerate(batches, start=1):
        learn(network, optimiser, batch)
        if step % 20 == 0 and until():
            break


def right_answers(network, passages):
    """The mean probability that they get."""
    guesses = scores(network.eval(), passages).softmax(dim=1)
    return guesses.gather(1, batch_of(passages).targets[:, None]).mean()


def softmax(values):
    return np.exp(values) / np.exp(values).sum()


def plain_amore(network, passage, insertable):
    """Equations 1 to 9 as printed, with entities as columns, for the first description."""
    weights = {key: value.numpy() for key, value in network.state_dict().items()}

    def layer(name, x):
        return weights[f"{name}.weight"] @ x + weights.get(f"{name}.bias", 0)

    def compose(text):
        lexicon = network.lexicon
        ids = VOCABULARY.encode(text.words)
        vectors = [
            lexicon.words.weight[word] if owner == NOBODY else lexicon.names.weight[owner]
            for word, owner in zip(ids, text.owners, strict=True)
        ]
        words = torch.stack(vectors)
        return (words + network.from_language(network.composition(words)[0])).detach().numpy()

    E, b = np.zeros((8, 3)), np.zeros(8)
    for x, allowed in zip(compose(passage.story), insertable, strict=True):
        i = np.tanh(x + BACKGROUND_GAIN * layer("from_background", b))
        n = np.tanh(NEW_GAIN * layer("new_information", i))
        a = allowed / (1 + np.exp(-GATE_GAIN * layer("controller", i)))
        E_hat = np.empty_like(E)
        E_hat[:, 0] = a * n + (1 - a) * E[:, 0]  # 1
        for k in (1, 2):
            E_hat[:, k] = a * E[:, k - 1] + (1 - a) * E[:, k]  # 2
        p = softmax(n @ E_hat)  # 3
        for k in (0, 1, 2):
            E[:, k] = np.tanh(E_hat[:, k] + p[k] * n)  # 4
        b = E @ softmax(i @ E)  # 5, 6
    b = np.zeros(8)
    for x in compose(passage.questions[0].description):
        i = np.tanh(x + BACKGROUND_GAIN * layer("from_background", b))
        b = E @ softmax(i @ E)
    r = E @ softmax(i @ E)  # 7, 8
    W_names = weights["lexicon.names.weight"][: len(passage.candidates)].T
    return softmax(ANSWER_GAIN * layer("R", r) @ W_names)  # 9


@pytest.mark.parametrize(
    ("model", "short", "long"),
    [("amore", "11111", "1" * 17), ("amore-np", "10010", "10101010001001010")],
)
def test_amore_computes_the_equations(model, short, long):
    network = scrambled(model)
    guesses = scores(network, [SHORT, LONG]).softmax(dim=1).numpy()
    expected = plain_amore(network, SHORT, map(int, short))
    np.testing.assert_allclose(guesses[0, :2], expected, rtol=1e-4)
    np.testing.assert_allclose(guesses[1], plain_amore(network, LONG, map(int, long)), rtol=1e-4)


def test_amore_learns_who_does_what_in_unseen_stories():
    network, unseen, rng = untrained("amore", 32, 8), trades(50, seed=1), random.Random(0)
    stories = trades(300)
    batches = (batch_of(rng.sample(stories, 16)) for _ in range(600))
    train(network, batches, until=lambda: right_answers(network, unseen) > 0.8)
    assert right_answers(network, unseen) > 0.8


@pytest.mark.parametrize("model", MODELS)
def test_a_tiny_set_is_fitted(model):
    stories = [
        passage(
            "Ann bakes. Bob sings.", ["Ann", "Bob"], ("the baker", "Ann"), ("the singer", "Bob")
        ),
        passage(
            "Ann sings. Bob bakes.", ["Ann", "Bob"], ("the baker", "Bob"), ("the singer", "Ann")
        ),
    ]
    if model == "description-only":
        stories.pop()  # only the story tells these two apart
    network = untrained(model, 16)
    train(network, [batch_of(stories * 4)] * 600, lambda: right_answers(network, stories) > 0.9)
    assert right_answers(network, stories) > 0.9


@pytest.mark.parametrize("model", MODELS)
def test_padding_changes_no_score(model):
    network = scrambled(model)
    together = scores(network, [SHORT, LONG])
    torch.testing.assert_close(together[0, :2], scores(network, [SHORT])[0])
    assert together[0].softmax(dim=0)[2] == 0
    alone = replace(LONG, questions=LONG.questions[1:])
    torch.testing.assert_close(together[2], scores(network, [alone])[0])


@pytest.mark.parametrize("model", MODELS)
def test_renaming_and_reordering_change_no_score(model):
    renamed = passage(
        "Mary Jo met Zoë and Al. He sang, and Zoë baked all day for Mary Jo.",
        ["Al", "Mary Jo", "Zoë"],
        ("the one who baked for Mary Jo", "Zoë"),
        ("the singer", "Al"),
    )
    network = scrambled(model)
    assert torch.equal(scores(network, [renamed]), scores(network, [LONG]))


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("count", [1, MAX_NAMES])
def test_any_number_of_names_is_taken(model, count):
    names = [f"N{number}" for number in range(count)]
    crowd = passage(". ".join(names), names, ("the singer", names[-1]))
    output = untrained(model).train()(batch_of([crowd]))
    assert output.scores.shape == (1, count)
    assert (output.scores + output.side_loss).isfinite().all()


@pytest.mark.parametrize("model", MODELS)
def test_only_description_only_ignores_the_story(model):
    other = replace(SHORT, story=passage("Ann met Bob.", ["Ann", "Bob"]).story)
    network = scrambled(model)
    same = torch.equal(scores(network, [other]), scores(network, [SHORT]))
    assert same == (model == "description-only")


def test_side_losses_ignore_padding():
    batch = batch_of([LONG, LONG])
    padded = batch_of([LONG, LONG, passage("Al sang. " * 20, ["Al"], ("he", "Al"))]).stories
    stories = replace(padded, **{name: rows[:2] for name, rows in vars(padded).items()})
    losses = [
        scrambled("amore").train()(one).side_loss
        for one in (batch, replace(batch, stories=stories))
    ]
    torch.testing.assert_close(*losses)


@pytest.mark.parametrize(
    ("model", "named"), [("amore", False), ("amore-np", False), ("entnet", True)]
)
def test_a_reading_shows_what_each_word_wrote(model, named):
    reading = untrained(model, slots=5).read(batch_of([LONG]))
    slots = 3 if named else 5
    assert reading.slots_are_names == named
    assert reading.writes.shape == (len(LONG.story.words), slots)
    assert reading.entities.shape == (slots, 8)
    assert 0 < reading.writes.min() < reading.writes.max() <= 1


def test_noun_phrases_end_at_names_pronouns_and_nouns():
    story = passage(
        "Ann lent her old kettle to him. He sang, kept bees and met her.", ["Ann"]
    ).story
    ends = [
        word for word, end in zip(story.words, noun_phrase_ends(story.words), strict=True) if end
    ]
    assert ends == ["<name>", "kettle", "him", "he", "bees", "her"]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.integers(1, 5), min_size=1, max_size=4), min_size=1, max_size=3))
def test_sentences_are_counted_and_measured(stories):
    texts = [" ".join("la " * words + "?!" for words in story) for story in stories]
    found = story_sentences(batch_of([passage(text, ["Al"], ("he", "Al")) for text in texts]))
    for story, places, lengths in zip(stories, found.place, found.lengths, strict=True):
        assert lengths[lengths > 0].tolist() == [words + 2 for words in story]
        expected = [place for words in story for place in range(words + 2)]
        assert places[: len(expected)].tolist() == expected


def test_pretrained_vectors_keep_their_distances(monkeypatch):
    words = VOCABULARY.words[len(SPECIAL_WORDS) :]
    network = untrained("amore-vectors")
    vectors = torch.randn(len(words), 8) @ torch.randn(8, 40) + 5
    known = dict(zip(words, vectors, strict=True))
    monkeypatch.setattr(
        loading, "word_vectors", lambda _, asked: torch.stack([known[word] for word in asked])
    )
    network.prime(VOCABULARY, "an-encoder")
    primed = network.lexicon.words.weight.detach()[len(SPECIAL_WORDS) :]
    before, after = torch.pdist(vectors), torch.pdist(primed)
    torch.testing.assert_close(after / after.mean(), before / before.mean(), atol=1e-4, rtol=0)
    assert primed.std().item() == pytest.approx(WORD_STD)


def test_pretrained_vectors_need_an_encoder():
    with pytest.raises(BadInput, match=r"amore-vectors.*pretrained encoder"):
        untrained("amore-vectors").prime(VOCABULARY, "none")
