"""Rehearses a copy of a study for an admin: `epithet rehearse`, run in the background."""

import fcntl
import json
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.forms import model_to_dict
from filelock import FileLock

from crowd.errors import Refused
from crowd.models import Origin, Posting, Role, Source, Study
from crowd.postings import create_posting, set_posting_state
from crowd.services import ensure_study, save_study
from stories.selectors import tally_of

STORIES = 40
BOTS = ["--players", "16", "--stories", str(STORIES), "--think", "0.5", "--drop", "0.2"]
BOTS += ["--cheat", "0.1"]
MOST_EXPRESSIONS = 12
LEAST_BUDGET = 100_000
# Bots are quicker than people, and write and describe to the default rules.
FOR_BOTS = {"lobby_seconds": 1, "patience_seconds": 3, "turn_seconds": 10, "absence_seconds": 10}
NOT_COPIED = ["id", "slug", "origin", "workspace", "min_words", "max_words", "max_story_words"]
NOT_COPIED += ["hard_bonus"]  # no model guesses for the copy


@dataclass(frozen=True)
class Trial:
    running: bool
    progress: str  # the last that it said, which after a failure is the cause
    result: dict[str, Any] | None  # as from `epithet rehearse --json`


def start_trial(*, study: Study, url: str) -> Study:
    """Returns the copy. The study itself, its recruiter and its money are never touched."""
    with FileLock(_log_of(study).with_name("starting")):
        for other in Study.objects.filter(origin=Origin.BOT):
            if (trial := trial_of(other)) and trial.running:
                raise Refused(f"Bots are still at work in {other.slug}. Wait for them to finish.")
        copy = _copy_of(study)
        command = [sys.executable, "-m", "webapp", "rehearse", "--study", copy.slug, *BOTS]
        with _log_of(copy).open("wb") as log:
            # The child inherits this lock, which so lasts exactly as long as it runs.
            fcntl.flock(log, fcntl.LOCK_EX)
            child = subprocess.Popen([*command, "--url", url, "--json"], stdout=log, stderr=log)
    threading.Thread(target=child.wait, daemon=True).start()
    return copy


@transaction.atomic
def open_to_people(*, study: Study, site: str) -> None:
    """Give a copy people's waits, some more work and postings, so that an admin can take part."""
    if (trial := trial_of(study)) is None or trial.running:
        raise Refused("Only a copy in which the bots have finished can be opened like this.")
    vars(study).update({name: getattr(Study(), name) for name in FOR_BOTS})
    study.target_stories = tally_of(study).stories + study.stories_per_writer
    study.expressions_per_story = MOST_EXPRESSIONS
    save_study(study=study)
    for role in Role.values if study.is_recruited else []:
        if not study.postings.filter(role=role, state=Posting.State.ACTIVE).exists():
            posting = Posting(study=study, role=role)
            create_posting(posting=posting, site=site)
            set_posting_state(posting=posting, state=Posting.State.ACTIVE)


def trial_of(study: Study) -> Trial | None:
    if not _log_of(study).exists():
        return None
    with _log_of(study).open(errors="replace") as log:
        try:
            fcntl.flock(log, fcntl.LOCK_SH | fcntl.LOCK_NB)
            running = False
        except BlockingIOError:
            running = True
        lines = log.read().splitlines()
    results = [line for line in lines if line.startswith("{") and not running]
    said = [line for line in lines if not line.startswith("{")]
    return Trial(running, said[-1] if said else "", json.loads(results[-1]) if results else None)


def _copy_of(study: Study) -> Study:
    stem = f"{study.slug[:32]}-rehearsal"
    taken = set(Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    number = next(n for n in range(1, len(taken) + 2) if f"{stem}-{n}" not in taken)
    changes = {
        "title": f"Rehearsal {number} of {study.title}"[:120],
        "recruiter": Source.STAND_IN if study.recruiter == Source.PROLIFIC else study.recruiter,
        "budget": max(study.budget, LEAST_BUDGET),
        "target_stories": STORIES,
    }
    own = model_to_dict(study, exclude=NOT_COPIED) | FOR_BOTS | changes
    return ensure_study(slug=f"{stem}-{number}", origin=Origin.BOT, **own)


def _log_of(study: Study) -> Path:
    return settings.DATA_DIR / "rehearsals" / f"{study.link_key}.log"
