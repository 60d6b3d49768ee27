"""Studies, stories and players for tests that call the services directly."""

import itertools
import json
import random
from contextlib import contextmanager
from unittest.mock import patch

from django.db import transaction
from django.utils import timezone

from crowd.admission import admit_volunteer, assignment_as, enrol
from crowd.models import Study
from crowd.selectors import recent_study
from game import practice, services
from game.frames import MESSAGES
from game.models import Player, Round
from game.sitting import SLACK, sitting_of, story_content
from game.snapshot import view_of
from stories.models import Story
from stories.services import add_stories, lock_stories
from webapp.rehearsal import prose

NAMES = ["Amara", "Boris", "Keiko", "Tomás"]
NO_CONTROLS = {"recheck_share": 0, "check_share": 0, "hidden_share": 0, "screen_players": False}
TASKS = {
    "describe": ("describe", "needs_clue"),
    "guess": ("guess", "needs_guess"),
    "hidden": ("guess", "needs_hidden_guess"),
}
STRAIGHT_IN = {"qualification": False, "writing_instructions": "", "playing_instructions": ""}
AGREE = {"gate": "consent", "version": "1", "agree": "on"}
_numbers = itertools.count(1)


def clear_caches():
    """Tests reuse ids, which a real database never does."""
    recent_study.cache_clear()
    story_content.cache_clear()
    practice._rounds.cache_clear()  # making them draws ranks, which shifts a seeded run


@contextmanager
def seeded_server(seed):
    """Replaces the system's randomness. On SQLite, that makes a run repeatable."""
    random.seed(seed)  # which SQLite's RAND() uses
    dice = random.Random(seed)
    with (
        patch.multiple(random.SystemRandom, random=dice.random, getrandbits=dice.getrandbits),
        patch("secrets.randbits", dice.getrandbits),
    ):
        yield


def story_text(names=NAMES):
    return prose.write_story(names, random.Random(next(_numbers)))


def make_study(stories=0, **settings):
    slug = settings.pop("slug", f"study-{next(_numbers)}")
    study = Study.objects.create(slug=slug, title=slug, **NO_CONTROLS | STRAIGHT_IN | settings)
    for _ in range(stories):
        make_story(study)
    return study


def change(study, **settings):
    vars(study).update(settings)
    study.save()
    recent_study.cache_clear()


@transaction.atomic
def make_story(study, **fields):
    label = f"story-{next(_numbers)}"
    defaults = {"public_id": label, "group": label, "split": "train", "names": NAMES}
    story = Story(study=study, **{**defaults, "text": story_text(), **fields})
    lock_stories(study)
    add_stories(study=study, stories=[story])
    return story


def record(id, **fields):
    expressions = [{"text": f"the subject of {id}", "target": "Boris"}]
    return {"id": id, "story": story_text(), "names": NAMES, "expressions": expressions, **fields}


def write_lines(path, lines):
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def read_lines(folder):
    files = sorted(folder.glob("data/*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


def fresh_clue():
    return "the " + "".join("qxzvwjkpgh"[int(digit)] for digit in f"{next(_numbers):06}")


def assignment_for(participant, role):
    return assignment_as(participant, role) or admit_volunteer(participant=participant, role=role)


class Person:
    """A player with an open socket, who knows only what it was sent."""

    online = {}

    def __init__(self, study, participant=None, *, practised=True):
        self.participant = participant or enrol(study=study)
        self.id = services.join_game(assignment=assignment_for(self.participant, "play")).pk
        self.view, self.replaced = {}, False
        self.connect()
        if practised:
            self.guess(self.todo("guess")[0], "Ann")
            self.describe(self.todo("describe")[0])

    def connect(self):
        self.address = f"test/{next(_numbers)}"
        self.online[self.address] = self
        self._take(services.connect(player_id=self.id, address=self.address))

    def disconnect(self, address=None):
        self._notify(services.disconnect(player_id=self.id, address=address or self.address))

    def stored_view(self):
        """What the database says now. Unlike a `sync`, it settles nothing."""
        with sitting_of(self.id) as sitting:
            return view_of(sitting, sitting.actor)

    def send(self, kind, **fields):
        """Returns the reason if the move was refused."""
        move = MESSAGES.validate_python({"type": kind, **fields})
        refusal = self._take(services.play(player_id=self.id, move=move))["refusal"]
        return refusal and refusal["reason"]

    def go_on(self, *, alone=False):
        return self.send("next", table=self.view["table"], alone=alone)

    def todo(self, role):
        task = TASKS[role]
        rounds = self.view.get("rounds", [])
        return [r["id"] for r in rounds if (r["role"], r["state"]) == task]

    def describe(self, round_id, text=None):
        return self.send("clue", round=round_id, text=text or fresh_clue())

    def guess(self, round_id, name=None, *, right=True):
        if name is None:
            target = Round.objects.get(pk=round_id).target
            name = next(n for n in self.view["names"] if (n == target) == right)
        return self.send("guess", round=round_id, name=name)

    def describe_all(self):
        for round_id in self.todo("describe"):
            assert self.describe(round_id) is None

    def guess_all(self, *, right=True):
        for round_id in self.todo("guess"):
            assert self.guess(round_id, right=right) is None

    def run_out_of_time(self):
        Player.objects.filter(pk=self.id).update(deadline=timezone.now() - SLACK)
        self.sweep()

    @classmethod
    def sweep(cls):
        for player_id in services.overdue_players():
            cls._notify(services.enforce_deadline(player_id=player_id))

    def _take(self, outcome):
        self.view = outcome.reply["view"]
        self._notify(outcome.notices)
        return outcome.reply

    @classmethod
    def _notify(cls, notices):
        for address, frame in notices:
            if frame["type"] == "replaced":
                cls.online[address].replaced = True
            elif frame["view"]["version"] >= cls.online[address].view["version"]:
                cls.online[address].view = frame["view"]


def seat_pair(study):
    first, second = Person(study), Person(study)
    first.go_on()
    second.go_on()
    assert first.view["table"] == second.view["table"] is not None
    return first, second


def seat_alone(study):
    person = Person(study)
    person.go_on(alone=True)
    return person


def play_story(first, second, *, right=True):
    first.describe_all()
    second.describe_all()
    first.guess_all(right=right)
    second.guess_all(right=right)
    first.go_on()
    second.go_on()
