"""Over real sockets: who may send each message, and what a guesser can find out."""

import json
import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from websockets import ConnectionClosed

from crowd.views import COOKIE
from game.consumers import UNKNOWN_PLAYER
from game.models import Guess, HiddenGuess, Player, RefusedClue, Report, Round
from tests.access.scene import cookies_of, staff_client
from tests.access.sockets import PATIENCE, Tab
from tests.access.table import MOVES, ROLES
from tests.support.world import (
    NAMES,
    Person,
    change,
    make_story,
    make_study,
    seat_alone,
    seat_pair,
)

pytestmark = pytest.mark.django_db(transaction=True)

VARYING = re.compile(r'"(ref|version|seconds_left)": [^,}]+|name="csrfmiddlewaretoken" value="\w+"')


def game_of(study):
    own = [model.objects.filter(round__study=study) for model in (Guess, HiddenGuess, RefusedClue)]
    own += [study.rounds, study.stories, Report.objects.filter(story__study=study)]
    return [list(rows.order_by("pk").values()) for rows in own]


def players_of(study):
    return list(study.players.order_by("pk").values())


def with_stored_clues(**settings):
    study = make_study(1, **settings)
    describer = seat_alone(study)
    describer.describe_all()
    describer.send("leave")
    return study


def told(tab):
    return json.dumps(tab.frames, ensure_ascii=False)


def test_each_message_works_for_the_roles_that_the_table_names_and_no_others(open_socket):
    study = with_stored_clues(hidden_share=1)
    make_story(study)
    person, partner = seat_pair(study)
    partner.describe_all()
    tab = Tab(open_socket, person)
    outsider = Tab(open_socket, Person(make_study()), at=study)
    others = [role for role in ROLES if role not in ("participant", "outsider")]
    cookies = [cookies_of(staff_client(role)) for role in others]
    names = dict(zip(["to_describe", "to_skip"], person.todo("describe"), strict=True))
    names |= dict(zip(["to_guess", "to_guess_next"], person.todo("guess"), strict=True))

    for row in MOVES:
        assert row.allowed == {"participant"}
        soon = timezone.now() + timedelta(seconds=25)  # or `stay` would have nothing to do
        Player.objects.filter(pk=person.id).update(deadline=soon)
        data = row.data(names | {"table": tab.view["table"], "first": tab.first_round()})
        before = game_of(study), players_of(study)
        for jar in cookies:
            link = open_socket(study, jar)
            with pytest.raises(ConnectionClosed, match=str(UNKNOWN_PLAYER)):
                link.send(json.dumps({"type": row.method, **data}))
                link.recv(PATIENCE)
        outsider.send(row.method, **data)
        assert (game_of(study), players_of(study)) == before, row
        answer = tab.send(row.method, **data)
        assert answer["type"] in ("view", "hint") and not answer.get("refusal"), row
        assert ((game_of(study), players_of(study)) != before) == row.changes, row
    assert not any(story.text[:60] in told(outsider) for story in study.stories.all())


def test_no_message_reads_or_answers_a_round_that_is_anothers(open_socket):
    study, elsewhere = make_study(3), make_study(1)
    (ann, partner), strangers, foreigners = seat_pair(study), seat_pair(study), seat_pair(elsewhere)
    for person in (ann, partner, *strangers, *foreigners):
        person.describe(person.todo("describe")[0])
    change(study, hidden_share=1)
    storer = seat_alone(study)
    storer.describe_all()
    storer.send("leave")
    assert seat_alone(study).todo("hidden")
    tab, rounds = Tab(open_socket, ann), Round.objects.all()
    before, first_view = (game_of(study), game_of(elsewhere)), tab.view

    # Every message that names a round or a table, for every one but her own.
    theirs = {"clue": rounds.exclude(describer=ann.id), "guess": rounds.exclude(guesser=ann.id)}
    theirs["skip"], away = theirs["clue"], rounds.exclude(table=ann.view["table"])
    for row in MOVES:
        data = row.data(dict.fromkeys(re.findall(r"\$(\w+)", row.sent), 0))
        for round in theirs.get(row.method, rounds) if "round" in data else []:
            right = {"round": round.pk, "name": round.target, "text": round.clue or "the qwxz"}
            answer = tab.send(row.method, **data | right)
            assert answer["refusal"] == tab.send(row.method, **data)["refusal"]  # as for no round
        for table in {round.table_id for round in away} if "table" in data else []:
            tab.send(row.method, **data | {"table": table})

    assert (game_of(study), game_of(elsewhere)) == before
    views = [frame["view"] for frame in tab.frames]
    assert len(views) > 100
    assert {VARYING.sub("", json.dumps(view)) for view in views} == {
        VARYING.sub("", json.dumps(first_view))
    }
    assert not any(round.clue in told(tab) for round in away.exclude(clue=""))


def live(open_socket):
    ann, bob = (Tab(open_socket, person) for person in seat_pair(make_study(1)))
    for number, round in enumerate(bob.rounds("needs_clue", "describe")):
        assert not bob.send("clue", round=round, text=f"the {'qx' * (2 + number)}")["refusal"]
    return ann


def stored_set(open_socket, **settings):
    return Tab(open_socket, seat_alone(with_stored_clues(**settings)))


def check(open_socket):
    study = with_stored_clues(recheck_share=1)
    for _ in range(2):
        guesser = seat_alone(study)
        guesser.guess_all()
        guesser.send("leave")
    make_story(study)
    change(study, check_share=1)
    tab = Tab(open_socket, seat_alone(study))
    assert Round.objects.filter(is_check=True).count() == 4
    return tab


def hidden(open_socket):
    tab = stored_set(open_socket, hidden_share=1)
    assert "story" not in tab.view
    return tab


def all_that_can_be_asked(tab, rounds):
    """The answers to whatever leaves these rounds unguessed, and the player's pages."""
    answers = [tab.send("stay"), tab.send("sync")]
    for round in rounds:
        answers.append(tab.send("guess", round=round, name="Nobody"))
        answers.append(tab.send("hidden_guess", round=round, name="Nobody"))
        answers.append(tab.send("skip", round=round))
        answers += [tab.send("clue", round=round, text=f"the {name}") for name in NAMES[:2]]
    if "story" in tab.view:
        answers += [tab.send("hint", text=f"the {name}") for name in NAMES]
    own, browser = tab.person.participant, Client()
    browser.cookies[COOKIE] = own.token
    for page in ("", "play/", "stop/", "earnings/", "help/", "withdraw/"):
        answers.append(text := browser.get(f"/s/{own.study.link_key}/{page}").text)
        assert text and not any(name in text for name in NAMES)
    return [VARYING.sub("", a if isinstance(a, str) else json.dumps(a)) for a in answers]


@pytest.mark.parametrize("seat", [live, stored_set, check, hidden])
def test_all_that_a_guesser_is_told_would_be_the_same_for_other_targets(open_socket, seat):
    tab = seat(open_socket)
    tab.send("stay")  # which here only fetches the view
    rounds = [round["id"] for round in tab.view["rounds"] if round["role"] == "guess"]
    for round in tab.rounds("needs_hidden_guess")[:2]:  # whose result must not show either
        tab.send("hidden_guess", round=round, name=Round.objects.get(pk=round).target)

    first = all_that_can_be_asked(tab, rounds)
    for number, round in enumerate(Round.objects.filter(pk__in=rounds)):
        other = NAMES[(NAMES.index(round.target) + 1 + number % 3) % len(NAMES)]
        Round.objects.filter(pk=round.pk).update(target=other)
    assert all_that_can_be_asked(tab, rounds) == first

    for view in (frame["view"] for frame in tab.frames if "view" in frame):  # notices too
        to_guess = [round for round in view["rounds"] if round["role"] == "guess"]
        rest = json.dumps(view | {"story": "", "names": [], "rounds": to_guess}, ensure_ascii=False)
        assert to_guess and not any(name in rest for name in NAMES)

    for round in tab.rounds("needs_hidden_guess"):
        tab.send("hidden_guess", round=round, name="")
    tab.send("guess", round=rounds[0], name=NAMES[0])
    shown = {r["id"]: r["target"] for r in tab.view["rounds"] if r["id"] in rounds and r["target"]}
    assert shown == {rounds[0]: Round.objects.get(pk=rounds[0]).target}
