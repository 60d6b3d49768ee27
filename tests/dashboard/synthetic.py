"""Synthetic rows of a paid study of any size, for looking at the dashboard and timing it."""

import random
from dataclasses import asdict
from datetime import timedelta

from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from crowd.models import Assignment, Budget, Entry, Participant, Posting, Study
from game.models import Guess, HiddenGuess, Player, Round
from stories.models import Story, Tally
from tests.support.world import NAMES, make_study


@transaction.atomic
def synthetic_study(*, writers, players, days=10, **settings):
    """A writer who finishes writes three stories, and a player describes twelve targets."""
    rng, now = random.Random(1), timezone.now()
    paid = {"recruiter": "external", "origin": "bot", "budget": 100_000}
    study = make_study(**paid | settings)
    Study.objects.filter(pk=study.pk).update(created_at=now - timedelta(days=days))
    wrote, played = (
        _people(study, role, number, days, rng)
        for role, number in (("write", writers), ("play", players))
    )
    stories = _add(
        Story(study=study, public_id=f"{own.pk}-{n}", names=NAMES, writer=own.participant)
        for own in wrote
        for n in range(own.stories_done)
    )
    jobs = Assignment.objects.values("seen_at")
    study.stories.update(
        priority=3, created_at=Subquery(jobs.filter(participant=OuterRef("writer")))
    )
    _add(
        Player(own.participant_id, own.pk, study.pk, "finished", stories_due=5, wait_left=0)
        for own in played
    )
    rounds = _play(study, [own for own in played if own.stories_done], stories, rng)
    _book(study, wrote + played)
    verified = sum(round.right > round.wrong for round in rounds)
    Tally.objects.update_or_create({"stories": len(stories), "verified": verified}, study=study)
    study.refresh_from_db()
    return study


def _add(rows):
    rows = list(rows)
    return type(rows[0]).objects.bulk_create(rows, batch_size=2000) if rows else []


def _people(study, role, number, days, rng):
    terms, now = study.terms(role), timezone.now()
    posting = Posting.objects.create(study=study, role=role, fixed_terms=asdict(terms))
    people = _add(Participant(study=study, consent_version=1) for _ in range(number))
    ages = sorted((days * rng.random() for _ in people), reverse=True)
    jobs = []
    for person, age in zip(people, ages, strict=True):
        status = rng.choices(["completed", "left", "unqualified"], [85, 10, 5])[0]
        done = {"completed": terms.stories, "left": rng.randrange(terms.stories)}.get(status, 0)
        own = Assignment(study=study, participant=person, posting=posting, role=role)
        own.status, own.stories_done, own.qualified = status, done, status != "unqualified"
        own.fixed_terms, own.protocol_version = posting.fixed_terms, 1
        own.started_at = own.seen_at = own.ended_at = now - timedelta(days=age)
        own.waited = rng.expovariate(1 / 8) * done * (role == "play")
        base = terms.intro_pay + done * terms.story_pay
        own.seconds = 3600 * base / terms.hourly_pay * rng.lognormvariate(-0.1, 0.25) + own.waited
        own.earned = base + terms.wait_pay(own.waited) + 4 * done * terms.bonus
        own.paid = own.earned * (age > 1)
        jobs.append(own)
    posting.places_held = sum(own.status == "completed" for own in jobs)
    posting.save()
    return _add(jobs)


def _play(study, players, stories, rng):
    rounds, guesses, hidden = [], [], []
    for index, own in enumerate(players):
        for _ in range(round(2.6 * own.stories_done)):
            mode = rng.choices(["live", "replay"], [7, 3])[0]
            recheck = "sample" * (rng.random() < 0.1)
            clue = Round(study=study, story=rng.choice(stories), describer_id=own.participant_id)
            clue.clue, clue.clue_at, clue.recheck = "the cook", own.seen_at, recheck
            for step, way in enumerate([mode, "recheck"] if recheck else [mode], 1):
                right, guesser = rng.random() < 0.85, players[index - step].participant_id
                clue.right, clue.wrong = clue.right + right, clue.wrong + (not right)
                guess = Guess(round=clue, guesser_id=guesser, correct=right, mode=way)
                guess.made_at = own.seen_at
                guesses.append(guess)
            if mode == "replay" and rng.random() < 0.2:
                hidden.append(
                    HiddenGuess(round=clue, guesser_id=guesser, correct=rng.random() < 0.3)
                )
            rounds.append(clue)
    for rows in (rounds, guesses, hidden):
        _add(rows)
    return rounds


def _book(study, jobs, lines=20):
    field = Entry._meta.get_field("created_at")
    field.auto_now_add = False
    try:
        for start in range(0, len(jobs), 1000):
            _add(
                Entry(None, study.pk, own.pk, "story", n, (own.earned + n) // lines, "EUR", when)
                for own in jobs[start : start + 1000]
                for when in [own.seen_at]
                for n in range(lines)
            )
    finally:
        field.auto_now_add = True
    paid, earned = (sum(getattr(own, name) for own in jobs) for name in ("paid", "earned"))
    totals = {"spent": study.charges.gross(paid), "claims": earned - paid}
    Budget.objects.update_or_create(totals, study=study)
