import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st

from modelserver.errors import BadInput
from modelserver.network import recurrence
from modelserver.network.recurrence import Weights, descriptions, reference, tuned

masks = st.integers(1, 7).flatmap(
    lambda T: st.lists(st.lists(st.booleans(), min_size=T, max_size=T), min_size=1, max_size=5)
)
RAGGED = [[1, 1, 0, 0, 0], [0, 0, 0, 0, 0], [1, 1, 1, 1, 1], [0, 1, 0, 1, 1]]


def draw(*shape, dtype=torch.float64):
    return torch.randn(shape, dtype=dtype).requires_grad_()


def story_inputs(mask, S, D, dtype=torch.float64):
    torch.manual_seed(0)
    mask = torch.tensor(mask).bool()
    shapes = (D, D), (D, D), (D,), (1, D), (1,)
    weights = Weights(*(draw(*shape, dtype=dtype) / D**0.5 for shape in shapes))
    insertable = draw(*mask.shape, dtype=dtype).clamp(0, 1)
    return draw(*mask.shape, D, dtype=dtype), mask, insertable, weights, draw(S, D, dtype=dtype)


def results(loop, inputs):
    """The output, and its gradient by every input."""
    flat = [one for part in inputs for one in (part if isinstance(part, tuple) else [part])]
    output = loop(*inputs)
    # Transposed, since a gradient need not arrive contiguous.
    d_output = torch.arange(output.numel()).cos().view(output.mT.shape).mT.to(output)
    return output, *torch.autograd.grad(output, [x for x in flat if x.requires_grad], d_output)


@settings(max_examples=40)
@given(masks, st.integers(1, 5), st.integers(1, 9))
@example(RAGGED, 16, 64)
@example([[0, 0], [0, 0]], 2, 3)
def test_tuned_stories_equal_the_reference(mask, S, D):
    inputs = story_inputs(mask, S, D)
    expected = results(reference.read_stories, inputs)
    torch.testing.assert_close(results(tuned.read_stories, inputs), expected)
    with torch.no_grad():
        torch.testing.assert_close(tuned.read_stories(*inputs), expected[0])


@settings(max_examples=40)
@given(masks, st.integers(1, 5), st.integers(1, 9))
@example(RAGGED, 16, 64)
@example([[0, 0], [0, 0]], 2, 3)
def test_tuned_descriptions_equal_the_reference(mask, S, D):
    # A last word of padding, so that the reference uses the library even in a one-word text.
    language, mask, _, weights, _ = story_inputs([[*row, 0] for row in mask], S, D)
    inputs = language, mask, draw(len(mask), S, D), weights.background
    torch.testing.assert_close(
        results(descriptions.read_descriptions, inputs),
        results(reference.read_descriptions, inputs),
    )


def test_padding_is_skipped_wherever_it_stands():
    language, mask, insertable, weights, initial = story_inputs(RAGGED, 3, 5)
    together = reference.read_stories(language, mask, insertable, weights, initial)
    for story, present in enumerate(mask):
        words = (part[story, present][None] for part in (language, mask, insertable))
        alone = reference.read_stories(*words, weights, initial)
        torch.testing.assert_close(together[story], alone[0])
    assert torch.equal(together[1], initial)


def test_the_trace_follows_each_word_down_the_library():
    language, mask, _, weights, initial = story_inputs([[1, 1, 1, 0]], 4, 3)
    # With n = 0 each UPDATE goes to all four slots alike; the gate is wide open.
    weights = Weights(*map(torch.zeros_like, weights[:4]), weights.gate_bias + 50)
    insertable = torch.tensor([[0.5, 0, 1, 1]], dtype=torch.float64)
    trace = recurrence.trace_writes(language, mask, insertable, weights, initial)
    assert not trace.requires_grad
    assert trace[0].tolist() == [
        [0, 0.75, 0.25, 0.25],  # half inserted, and pushed down by the third word
        [0, 0.25, 0.25, 0.25],
        [1, 0.25, 0.25, 0.25],
        [0, 0, 0, 0],
    ]


@pytest.mark.parametrize(
    ("path", "stories", "described"),
    [
        ("", tuned, descriptions),
        ("tuned", tuned, descriptions),
        ("reference", reference, reference),
    ],
)
def test_the_environment_picks_the_path(monkeypatch, path, stories, described):
    monkeypatch.setenv("EPITHET_RECURRENCE", path)
    monkeypatch.setattr(stories, "read_stories", lambda *inputs: "stories")
    monkeypatch.setattr(described, "read_descriptions", lambda *inputs: "described")
    language, mask, _, weights, initial = inputs = story_inputs(RAGGED, 3, 5)
    assert recurrence.read_stories(*inputs) == "stories"
    assert recurrence.read_descriptions(language, mask, initial, weights.background) == "described"


@pytest.mark.parametrize(("path", "message"), [("fast", "choose from"), ("triton", "needs Triton")])
def test_an_unusable_path_is_refused(monkeypatch, path, message):
    monkeypatch.setenv("EPITHET_RECURRENCE", path)
    monkeypatch.setattr(recurrence, "find_spec", lambda name: None)
    with pytest.raises(BadInput, match=message):
        recurrence.read_stories(*story_inputs(RAGGED, 3, 5))


def test_autocast_leaves_the_loop_in_the_precision_of_its_weights():
    language, mask, _, weights, initial = story_inputs(RAGGED, 3, 5, torch.float32)
    language = language.bfloat16()
    with torch.autocast("cpu"):
        E = recurrence.read_stories(language, mask, mask, weights, initial)
        i = recurrence.read_descriptions(language, mask, E, weights.background)
    expected = reference.read_stories(language.float(), mask, mask.float(), weights, initial)
    torch.testing.assert_close(E, expected)
    torch.testing.assert_close(
        i, reference.read_descriptions(language.float(), mask, E, weights.background)
    )
