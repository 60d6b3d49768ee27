"""Whatever players do, in whatever order, the game agrees with a small model of its rules."""

import json

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, rule

from game.models import Guess, HiddenGuess, Report, Round
from game.quality import apply_standing, assess
from game.sitting import SLACK
from tests.machines.base import ONE_OF, Machine, pick
from tests.machines.round_model import SKIPS, Model
from tests.support.world import NAMES, Person, fresh_clue, make_study
from webapp.audit import find_problems

MOST_PEOPLE = 6
TICK = 0.001  # seconds between two moves
WITH_THE_CLOCK = {"seconds_left": None, "extensions_left": None}


def is_due(view):
    return view["seconds_left"] is not None and view["seconds_left"] <= TICK


class Game(Machine):
    @initialize(
        seed=st.integers(0, 999),
        share=st.sampled_from([0.5, 1, 0]),
        stories=st.sampled_from([6, 2]),
        screened=st.booleans(),
    )
    def open_a_study(self, seed, share, stories, screened):
        self.seed_the_server(seed)
        self.study = make_study(
            10,
            **dict.fromkeys(["recheck_share", "hidden_share"], share),
            check_share=share / 2,
            screen_players=screened,
            stories_per_game=stories,
            skips_per_game=SKIPS,
            expressions_per_story=12,
        )
        self.model, self.people, self.online, self.views = Model(), [], set(), {}
        self.sent, self.rounds, self.stories_read = [], [0], {}
        for _ in range(3):
            self.arrive(alone=False)

    @rule(alone=st.booleans())
    def arrive(self, alone):
        if len(self.people) < MOST_PEOPLE:
            self.people.append(person := Person(self.study))
            self.online.add(person)
            self.look()
            self.send(person, "next", table=None, alone=alone)

    @rule(who=ONE_OF, closes_old_tab=st.booleans())
    def connect(self, who, closes_old_tab):
        person = pick(self.people, who)
        old_tab = person.address
        self.come_online(person)
        if closes_old_tab:
            person.disconnect(old_tab)
            self.look()

    @rule(who=ONE_OF)
    def disconnect(self, who):
        self.online.discard(person := pick(self.people, who))
        person.disconnect()
        self.look()

    @rule(who=ONE_OF, moves=st.integers(1, 6), right=st.booleans(), alone=st.booleans())
    def get_on(self, who, moves, right, alone):
        for _ in range(moves):
            self.do_what_the_page_asks(pick(self.people, who), right, alone)

    @rule(turns=st.integers(2, 6), right=st.booleans())
    def all_get_on(self, turns, right):
        for person in turns * [p for p in self.people if p in self.online]:
            self.do_what_the_page_asks(person, right, alone=False)

    @rule(turns=st.integers(6, 12))
    def all_play_well_alone(self, turns):
        for person in self.people[-3:]:
            for _ in range(turns):
                self.do_what_the_page_asks(person, right=True, alone=True)

    @rule(
        who=ONE_OF,
        which=ONE_OF,
        anywhere=st.booleans(),
        kind=st.sampled_from(["guess", "clue", "skip", "bad clue", "hidden_guess"]),
    )
    def try_a_round(self, who, which, anywhere, kind):
        person = pick(self.people, who)
        shown = [round["id"] for round in self.views[person].get("rounds", [])]
        round = pick(self.rounds if anywhere or not shown else shown, which)
        fields = {"clue": {"text": fresh_clue()}, "bad clue": {"text": "Boris"}, "skip": {}}
        guess = {"name": pick(NAMES, which)}
        self.send(person, kind.removeprefix("bad "), round=round, **fields.get(kind, guess))

    @rule(who=ONE_OF, times=st.integers(1, 3))
    def skip(self, who, times):
        person = pick([p for p in self.people if p.todo("describe")] or self.people, who)
        for round in person.todo("describe")[:times]:
            self.send(person, "skip", round=round)

    @rule(who=ONE_OF, alone=st.booleans())
    def go_on(self, who, alone):
        person = pick(self.people, who)
        self.send(person, "next", table=self.views[person]["table"], alone=alone)

    @rule(who=ONE_OF)
    def report(self, who):
        person = pick(self.people, who)
        self.send(person, "report", table=self.views[person]["table"] or 0, reason="nonsense")

    @rule(who=ONE_OF)
    def ask_for_time(self, who):
        self.send(pick(self.people, who), "stay")

    @rule(who=ONE_OF)
    def leave_and_be_replaced(self, who):
        self.send(pick(self.people, who), "leave")
        self.arrive(alone=False)

    @rule(back=ONE_OF)
    def repeat_an_old_move(self, back):
        person, kind, move = pick(self.sent[::-1], back)
        self.send(person, kind, **move)

    @rule(seconds=st.sampled_from([311, 21, 9, 3]), swept=st.sampled_from([True, False]))
    def let_time_pass(self, seconds, swept):
        self.clock.shift(seconds)
        self.look()
        if swept:
            Person.sweep()
            self.look()
            assert all(self.seconds_late(person) < SLACK.total_seconds() for person in self.people)
            for person in self.people:
                if person in self.online and self.seconds_late(person):
                    self.send(person, "sync")  # as their socket's alarm does
                    assert not self.seconds_late(person)

    @rule(who=ONE_OF, standing=st.sampled_from(["excluded", "ordinary", "trusted"]))
    def review(self, who, standing):
        participant = pick(self.people, who).participant
        participant.standing = standing
        participant.save()
        apply_standing(participant)
        assess(self.study)

    def do_what_the_page_asks(self, person, right, alone):
        if person not in self.online:
            self.come_online(person)
        if rounds := person.todo("describe"):
            self.send(person, "clue", round=rounds[0], text=fresh_clue())
        elif rounds := person.todo("hidden") or person.todo("guess"):
            target = Round.objects.get(pk=rounds[0]).target
            name = next(name for name in NAMES if (name == target) == right)
            kind = "hidden_guess" if person.todo("hidden") else "guess"
            self.send(person, kind, round=rounds[0], name=name)
        elif person.view["phase"] in ("playing", "away") or alone:
            self.send(person, "next", table=person.view["table"], alone=alone)

    def seconds_late(self, person):
        return max(0, -(self.views[person]["seconds_left"] or 0))

    def come_online(self, person):
        self.online.add(person)
        person.connect()
        self.look()

    def send(self, person, kind, **move):
        if person not in self.online:
            self.come_online(person)
        self.sent.append((person, kind, move))
        before, table = self.views, self.views[person]["table"]
        refused, is_news = self.model.play(person, kind, **move)
        self.clock.shift(TICK * is_news)
        assert bool(person.send(kind, **move)) == refused
        self.reached[kind if is_news else "refused" if refused else "ignored"] += 1
        is_guess = is_news and kind == "guess"
        if is_guess and move["name"] == Round.objects.get(pk=move["round"]).target:
            self.model.score_hit(person)
        leaving = [person] * (kind in ("next", "leave", "hidden_guess"))
        leaving += self.model.at_table(table) * (kind == "report")
        self.look(may_leave=leaving if is_news else [])
        # Any message also settles what is due, and looks for work for those who wait.
        if not (is_news or any(is_due(v) or v["phase"] == "waiting" for v in before.values())):
            assert self.views == before
        if is_news and "round" in move and len(self.sent) % 3 == 0:  # as if its answer was lost
            self.send(person, kind, **move)

    def look(self, may_leave=()):
        before, self.views = self.views, {p: p.stored_view() for p in self.people}
        for person, view in self.views.items():
            old = before.get(person, view)
            if old["table"] not in (None, view["table"]) and person not in may_leave:
                # One who would have to wait, and has waited enough, is moved on at once.
                would_wait = old["ready"] or self.model.awaits_clue(person)
                assert is_due(old) or would_wait, "put off a table before their time"
                self.reached["timed out"] += is_due(old)
            if view["table"] not in (None, old["table"]):
                assert person in self.online, "dealt to somebody who is not there"
            assert old["phase"] != "finished" or view["phase"] == "finished"
            self.model.follow(person, view)
        for person, view in self.views.items():
            self.check(person, view)
            if person in self.online:  # notices alone have kept the screen right
                assert person.view | WITH_THE_CLOCK == view | WITH_THE_CLOCK

    def check(self, person, view):
        model = self.model
        assert (view["score"], view["stories_done"]) == (model.score[person], model.stories[person])
        assert (view["seconds_left"] is not None) == (view["phase"] in ("waiting", "playing"))
        if view["table"] is None:
            return
        others = [other for other in model.at_table(view["table"]) if other is not person]
        presence = ["online" if other in self.online else "offline" for other in others]
        assert presence == [view["partner"]] * bool(view["partner"])
        assert ("story" in view) != bool(model.seats[person].hidden)
        if "story" in view:
            table = self.stories_read.setdefault((person, view["story"]), view["table"])
            assert table == view["table"], "the same story twice"
        for round in view["rounds"]:
            self.rounds += {round["id"]} - set(self.rounds)
            assert round["clue"] == model.clues.get(round["id"], "")
            answer = model.answers.get((person, round["id"]), "")
            if round["role"] == "guess":
                assert round["answer"] == answer
            if round["role"] == "guess" and not answer:
                sent = {**view, "story": "", "names": [], "rounds": [round]}
                assert not any(json.dumps(name) in json.dumps(sent) for name in NAMES), "a leak"

    @invariant()
    def what_was_acknowledged_is_stored_once(self):
        model = self.model
        for rows, made in ((Guess, model.answers), (HiddenGuess, model.hidden_answers)):
            expected = sorted((who.id, round, name) for (who, round), name in made.items())
            assert sorted(rows.objects.values_list("guesser", "round", "name")) == expected
        assert dict(Round.objects.exclude(clue="").values_list("pk", "clue")) == model.clues
        assert set(Round.objects.exclude(lapse="").values_list("pk", flat=True)) == model.lapsed
        assert Report.objects.count() == model.reports.total()

    def wind_up(self):
        self.reached.update(Guess.objects.values_list("mode", flat=True))
        hidden = HiddenGuess.objects.values_list("round", flat=True)
        self.reached["second opinion"] += Round.objects.filter(pk__in=hidden).count() < len(hidden)
        assess(self.study)
        assert find_problems() == []


@pytest.mark.django_db
def test_the_game_agrees_with_its_model():
    moves = ["clue", "guess", "hidden_guess", "skip", "report", "next", "leave"]
    events = ["refused", "ignored", "timed out", "live", "replay", "recheck", "second opinion"]
    Game.explore(histories=20, steps=40, until=moves + events)
