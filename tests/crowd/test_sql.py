import pytest

from crowd import sql
from crowd.models import Participant
from stories.models import Story
from tests.support.world import make_story, make_study

pytestmark = pytest.mark.django_db


def columns(rows):
    return [{k: v for k, v in vars(row).items() if k != "_state"} for row in rows]


def test_a_prepared_query_gives_what_the_orm_gives():
    def build(study, besides, *, split):
        return Story.objects.filter(split=split, study=study).exclude(pk=besides).order_by("pk")

    prepared = sql.Prepared(build)
    for study in (make_study(3), make_study(2)):
        make_story(study, split="test")
        for split in ("train", "test"):
            ids = study.pk, study.stories.earliest("pk").pk
            assert columns(prepared(*ids, split=split)) == columns(build(*ids, split=split)) != []


def test_insert_and_update_store_what_the_orm_reads_back():
    study = make_study()
    rows = [
        Participant(study=study, recruiter_id=text, consent_version=1)
        for text in ("100%s", "'; --")
    ]
    sql.insert(*rows)
    rows[0].recruiter_id, rows[0].completion_code = "changed", "CODE"
    sql.update(rows[0], "completion_code", "recruiter_id")
    assert columns(Participant.objects.order_by("pk")) == columns(rows)
