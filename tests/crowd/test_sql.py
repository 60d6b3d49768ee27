from threading import Thread

import pytest
from django.db import IntegrityError, connection, transaction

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


def test_a_constant_may_look_like_a_placeholder():
    study = make_study()
    person = Participant(study=study, recruiter_id="100%s '$1'", consent_version=1)
    sql.insert(person)
    named = sql.Prepared(
        lambda study: Participant.objects.filter(recruiter_id="100%s '$1'", study=study)
    )
    assert named(study.pk) == [person]


@sql.Prepared
def versions(study):
    people = Participant.objects.filter(study=study)
    return people.order_by("consent_version").values_list("consent_version")


def add_person(study, version, **fields):
    sql.append(Participant(study=study, consent_version=version, **fields))


@pytest.mark.django_db(transaction=True)
class TestWritesThatTravelLater:
    """On Postgres they wait for the next statement. Nothing else may tell."""

    def test_every_kind_of_read_sees_them(self):
        study = make_study()
        with transaction.atomic():
            add_person(study, 1)
            assert study.participants.count() == 1
            add_person(study, 2)
            assert sql.together(versions.ask(study.pk), versions.ask(0)) == [[(1,), (2,)], []]

    def test_they_are_stored_before_anybody_is_told(self):
        study, seen = make_study(), []

        def look():
            seen.append(versions(study.pk))
            connection.close()

        def look_from_elsewhere():
            (thread := Thread(target=look)).start()
            thread.join()

        with transaction.atomic():
            add_person(study, 1)
            transaction.on_commit(look_from_elsewhere)
        add_person(study, 2)
        look_from_elsewhere()
        assert seen == [[(1,)], [(1,), (2,)]]

    @pytest.mark.parametrize("sent", [False, True])
    def test_a_rollback_undoes_them(self, sent):
        study = make_study()
        with pytest.raises(KeyError), transaction.atomic():
            add_person(study, 1)
            if sent:
                versions(study.pk)
            raise KeyError
        assert versions(study.pk) == []

    @pytest.mark.parametrize("fault", [{"token": "taken"}, {"study_id": 10**6}])
    def test_one_that_fails_fails_the_whole_transaction(self, fault):
        study = make_study()
        add_person(study, 1, token="taken")
        bad = Participant(**{"study_id": study.pk, "consent_version": 3, **fault})
        with pytest.raises(IntegrityError), transaction.atomic():
            add_person(study, 2)
            sql.append(bad)
            add_person(study, 4)
        with pytest.raises(IntegrityError):
            sql.append(bad)
        assert versions(study.pk) == [(1,)]

    def test_a_savepoint_contains_their_failure(self):
        study = make_study()
        with transaction.atomic():
            add_person(study, 1, token="taken")
            with pytest.raises(IntegrityError), transaction.atomic():
                add_person(study, 2)
                add_person(study, 3, token="taken")
            add_person(study, 4)
        assert versions(study.pk) == [(1,), (4,)]
