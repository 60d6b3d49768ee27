import random

import pytest

from crowd.errors import Refused
from crowd.models import Participant
from stories.models import Story, Tally
from stories.selectors import tally_of
from stories.services import set_story_status
from tests.review.desk import EMAIL, rule, staff, status, written
from tests.support.world import make_study, play_story, seat_pair
from webapp.review.cases import case_of, file_evidence
from webapp.review.decisions import decide, undo
from webapp.review.evidence.signs import Kind, Sign
from webapp.review.models import Case
from webapp.review.screening import catch_up
from webapp.review.selectors import decisions_about, open_cases

pytestmark = pytest.mark.django_db
NEW = Sign(Kind.REPORT, 0.8, "Reported.", holds=True, source=1)


@pytest.fixture
def stories():
    """One writer's three stories, of which the first is held."""
    study = make_study()
    held = written(study, EMAIL)
    others = [written(study, writer=held.writer) for _ in range(2)]
    catch_up(study)
    return [held, *others]


def everything():
    return [
        list(rows.order_by("pk"))
        for rows in (
            Story.objects.values(),
            Participant.objects.values(),
            Tally.objects.values(),
            Case.objects.values("pk", "state", "reason", "decision", "severity"),
        )
    ]


def refusal(action, *arguments, **options):
    before = everything()
    with pytest.raises(Refused) as refused:
        action(*arguments, **options)
    assert everything() == before
    return refused.value.reason


def test_a_writers_stories_go_and_come_back_with_them(stories):
    held, plain, bad = stories
    writer = held.writer
    rule("exclude", bad, reason="Not a story.")
    rule("exclude", writer, reason="Two accounts.")
    told = {case.story: case.reason for case in decisions_about(writer)}
    assert told == {bad: "Not a story."} | dict.fromkeys([None, held, plain], "Two accounts.")
    assert refusal(rule, "keep", plain) == "writer_excluded"
    late = written(held.study, writer=Participant.objects.get())
    catch_up(held.study)
    assert status(late) == "reported"
    rule("keep", writer)
    assert [status(story) for story in stories] == ["reported", "active", "excluded"]
    assert Participant.objects.get().standing == "trusted"
    assert [case.story for case in decisions_about(writer)] == [bad]


def test_evidence_that_came_during_an_exclusion_is_not_lost(stories):
    rule("exclude", stories[1].writer)
    file_evidence(subject=stories[1], signs=[NEW])
    assert status(stories[1]) == "excluded"
    rule("keep", stories[1].writer)
    assert (status(stories[1]), case_of(stories[1]).state) == ("reported", "open")


def test_the_default_reason_fits_the_evidence(stories):
    rule("exclude", stories[0])
    assert "identify a real person" in decisions_about(stories[0].writer).get().reason


@pytest.mark.parametrize("seed", range(4))
def test_undoing_in_reverse_passes_through_every_earlier_state(stories, seed):
    rng, subjects, history = random.Random(seed), [*stories, stories[0].writer], []
    for subject in subjects:
        case_of(subject)
    for _ in range(10):
        before, chosen = everything(), rng.sample(subjects, rng.randint(1, 3))
        try:
            history.append((rule(rng.choice(["keep", "exclude"]), *chosen), before))
        except Refused:
            assert everything() == before
    for decision, before in reversed(history):
        undo(decision_id=decision.pk)
        assert everything() == before
    assert refusal(undo, decision_id=history[0][0].pk) == "undone"


@pytest.mark.parametrize(
    "change",
    [
        lambda story: rule("keep", story),
        lambda story: file_evidence(subject=story, signs=[NEW]),
        lambda story: set_story_status(story_id=story.pk, status="reported"),
    ],
)
def test_undo_refuses_after_another_change(stories, change):
    decision = rule("exclude", *stories)
    change(stories[2])
    assert refusal(undo, decision_id=decision.pk) == "changed"


def test_a_second_reviewer_does_not_overwrite_the_first(stories):
    seen = {case.pk: case.version for case in map(case_of, stories)}
    rule("exclude", stories[2])
    assert refusal(decide, versions=seen, verdict="keep", reason="", by=staff("admin")) == "changed"


def test_nothing_withdrawn_comes_back(stories):
    held, plain, _ = stories
    writer = held.writer
    decision = rule("exclude", plain)
    for story in (held, plain):
        set_story_status(story_id=story.pk, status="withdrawn")
    assert refusal(undo, decision_id=decision.pk) == refusal(rule, "keep", held) == "withdrawn"
    rule("exclude", writer)
    decision = rule("keep", writer)
    set_story_status(story_id=held.pk, status="active")
    assert [status(story) for story in stories] == ["withdrawn", "withdrawn", "active"]
    Participant.objects.update(standing="withdrawn")
    file_evidence(subject=writer, signs=[NEW])
    assert refusal(undo, decision_id=decision.pk) == refusal(rule, "keep", writer) == "withdrawn"
    assert not open_cases(held.study).exists()


def test_an_excluded_players_expressions_stop_counting(django_capture_on_commit_callbacks):
    study = make_study(1, stories_per_game=1)
    first, second = seat_pair(study)
    play_story(first, second)
    verified = tally_of(study).verified
    with django_capture_on_commit_callbacks(execute=True):
        decision = rule("exclude", first.participant)
    assert tally_of(study).verified < verified
    with django_capture_on_commit_callbacks(execute=True):
        undo(decision_id=decision.pk)
    assert tally_of(study).verified == verified
