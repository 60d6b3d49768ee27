import random

import pytest

from game.models import Reliability, Round
from releases.models import Release
from releases.services import copy_release
from stories.models import Story
from tests.review.desk import EMAIL, kinds, rule, status, written
from tests.support.world import NAMES, make_story, make_study, read_lines, seat_alone, seat_pair
from webapp.rehearsal.disguises import EDITS, disguised
from webapp.rehearsal.prose import write_story
from webapp.review import releasing
from webapp.review.cases import case_of
from webapp.review.models import Finding
from webapp.review.screening import catch_up, screen_all
from webapp.review.selectors import flagged_writers, open_cases

pytestmark = pytest.mark.django_db
OTHER_NAMES = ["Ines", "Olu", "Petra", "Wei"]


def test_what_holds_a_story_and_what_only_goes_to_a_person():
    study = make_study()
    machine = written(study, " (98 words)", typing={"typed": 0, "pasted": 900}, seconds=3)
    plain, personal, silent = written(study), written(study, EMAIL), written(study, typing={})
    imported = make_story(study, text=EMAIL)
    copy = written(study, text=plain.text)
    screen_all()
    assert [(status(s), kinds(s)) for s in (plain, personal, machine, silent, imported, copy)] == [
        ("active", set()),
        ("reported", {"personal_data"}),
        ("active", {"pasted", "machine_written"}),
        ("active", {"typing_record"}),
        ("active", set()),
        ("reported", {"copy"}),
    ]
    severities = [case.severity for case in open_cases(study)]
    assert severities == sorted(severities, reverse=True)
    before = list(open_cases(study).values()), Finding.objects.count()
    catch_up(study)
    assert (list(open_cases(study).values()), Finding.objects.count()) == before


def test_copiers_among_bots_are_flagged_and_a_few_others_sampled():
    study, rng = make_study(origin="bot"), random.Random(3)
    honest = [
        written(study, text=write_story(NAMES, rng), typing={}, seconds=0) for _ in range(200)
    ]
    copies = [
        written(study, text=disguised(story.text, NAMES, OTHER_NAMES, edit, rng), names=OTHER_NAMES)
        for story, edit in zip(honest, EDITS * 6, strict=False)
    ]
    for number, story in enumerate(honest):
        Story.objects.filter(pk=story.pk).update(public_id=f"fixed-{number}")
    catch_up(study)
    flagged = set(flagged_writers(study))
    assert sum(story.writer in flagged for story in copies) >= 0.9 * len(copies)
    assert sum(story.writer in flagged for story in honest) <= 0.02 * len(honest)
    assert {status(story) for story in honest} == {"active"}
    assert 1 <= Finding.objects.filter(kind="sample").count() <= 12


def test_a_report_reopens_a_kept_case():
    study = make_study()
    story = written(study, EMAIL)
    catch_up(study)
    rule("keep", story)
    catch_up(study)
    assert (status(story), open_cases(study).count()) == ("active", 0)
    player = seat_alone(study)
    player.send("report", table=player.view["table"], reason="personal")
    catch_up(study)
    assert [case.story for case in open_cases(study)] == [story]
    assert (status(story), kinds(story)) == ("reported", {"personal_data", "report"})


def test_a_clue_with_personal_data_holds_its_story_and_flags_its_describer():
    study = make_study(1)
    first, second = seat_pair(study)
    assert first.describe(first.todo("describe")[0], "the owner of 020 7946 0958") is None
    catch_up(study)
    story = study.stories.get()
    assert (status(story), kinds(story), kinds(first.participant)) == ("reported", *[{"clue"}] * 2)
    assert kinds(second.participant) == set()


@pytest.mark.parametrize(("right", "found"), [(0, {"unguessable"}), (1, set())])
def test_a_story_that_nobody_can_guess(right, found):
    study = make_study(1)
    seat_pair(study)
    Round.objects.update(clue="the one", right=right, wrong=2)
    Story.objects.update(rounds_dealt=4)
    catch_up(study)
    story = study.stories.get()
    assert (status(story), kinds(story)) == ("active", found)


def test_a_players_case_follows_their_flag():
    study = make_study(1)
    person = seat_alone(study).participant

    def flag(flag, risk):
        Reliability.objects.update_or_create({"flag": flag, "risk": risk}, player_id=person.pk)
        catch_up(study)
        return case_of(person).state

    assert [flag("random", 0.9), flag("", 0.2), flag("random", 0.9)] == [
        "open",
        "unflagged",
        "open",
    ]
    rule("keep", person)
    assert [flag("random", 0.99), flag("code", 0.9)] == ["kept", "open"]


def test_a_release_cannot_outrun_screening(files, tmp_path, monkeypatch):
    study = make_study()
    plain, _ = written(study), written(study, EMAIL)
    make_release, arrivals = releasing.make_release, [EMAIL]

    def while_a_story_arrives(*, study, last_check):
        if arrivals:
            written(study, arrivals.pop())
        return make_release(study=study, last_check=last_check)

    monkeypatch.setattr(releasing, "make_release", while_a_story_arrives)
    release = releasing.make_screened_release(study=study)
    copy_release(release=release, folder=tmp_path / "out")
    assert [line["id"] for line in read_lines(tmp_path / "out")] == [plain.public_id]
    assert (Release.objects.get().version, len(list(files.rglob("*.zip")))) == (1, 1)
