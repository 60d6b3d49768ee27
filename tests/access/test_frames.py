"""Whatever a socket is sent, it answers, and play goes on."""

import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from game.models import Guess, Round
from tests.access.sockets import Tab
from tests.access.table import MOVES
from tests.support.world import NAMES, make_study, seat_pair

pytestmark = pytest.mark.django_db(transaction=True)

ODD_JSON = [
    *("-1", "2147483648", "9" * 30, "-" + "9" * 30, "9" * 5000, "1.5", "1e999", "NaN", "-Infinity"),
    *('""', '"\\u0000"', '"the a\\u0000b"', '"\\ud800"', '"the \\udc00"', f'"{"x" * 1001}"'),
    *("null", "true", "[]", "{}", "[" * 150 + "]" * 150, "[" * 3000 + "]" * 3000),
]
ODD_FRAMES = [
    *ODD_JSON,
    "",
    "\0",
    "{",
    "[" * 9000,
    '{"a":' * 3000,
    '{"type": "nope"}',
    b"",
    b"\xff",
]
ENDS_THE_STORY = ("leave", "report")

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=30),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=4,
)


def seated(open_socket):
    person, partner = seat_pair(make_study(1))
    partner.describe_all()
    return Tab(open_socket, person)


def good_message(tab, row):
    to_describe, to_guess = tab.rounds("needs_clue", "describe")[0], tab.rounds("needs_guess")[0]
    names = {n: to_guess if "guess" in n else to_describe for n in re.findall(r"\$(\w+)", row.sent)}
    return {"type": row.method, "ref": 1, **row.data(names | {"table": tab.view["table"]})}


def answer_to(tab, frame):
    tab.link.send(frame)
    return tab.receive()


def assert_play_goes_on(tab):
    round = tab.rounds("needs_guess")[-1]
    assert tab.send("guess", round=round, name=NAMES[0])["refusal"] is None
    assert Guess.objects.filter(round=round).exists()


def test_a_frame_that_is_no_message_is_called_bad(open_socket):
    tab = seated(open_socket)
    for frame in ODD_FRAMES:
        assert answer_to(tab, frame)["type"] == "bad_message", frame[:40]
    assert_play_goes_on(tab)


def test_each_field_of_each_message_can_hold_anything(open_socket):
    tab = seated(open_socket)
    messages = {row.method: good_message(tab, row) for row in MOVES}
    for kind, message in messages.items():
        # With another `ref`, a message would still be good, and its move would be made.
        for field in message if kind == "sync" else message.keys() - {"ref", "type"}:
            for odd in ODD_JSON:
                frame = json.dumps(message | {field: "ODD"}).replace('"ODD"', odd)
                assert answer_to(tab, frame)["type"] in ("view", "hint", "bad_message")
    assert not Round.objects.filter(clue__regex=r"[^ -~]").exists()
    assert_play_goes_on(tab)


def test_random_frames_are_answered(open_socket):
    @settings(max_examples=12, suppress_health_check=HealthCheck)
    @given(st.data())
    def search(data):
        tab = seated(open_socket)
        good = [good_message(tab, row) for row in MOVES if row.method not in ENDS_THE_STORY]
        fields = st.sampled_from(sorted({field for message in good for field in message}))
        changes = st.dictionaries(fields, values, min_size=1, max_size=2)
        spoilt = st.builds(lambda a, b: json.dumps(a | b), st.sampled_from(good), changes)
        cut = st.builds(lambda frame, end: frame[:end], spoilt, st.integers(0, 40))
        frames = st.one_of(spoilt, spoilt, cut, values.map(json.dumps), st.text(), st.binary())
        for frame in data.draw(st.lists(frames, min_size=12, max_size=12)):
            assert answer_to(tab, frame)["type"] in ("view", "hint", "bad_message")
        assert_play_goes_on(tab)
        tab.link.close()

    search()
