import pytest
from django.db import OperationalError
from django.test import Client

from tests.support.world import AGREE, make_study
from webapp.guards import consents, limits
from webapp.guards.rates import Buckets


@pytest.fixture
def agree(db, monkeypatch, client):
    monkeypatch.setattr(limits, "OPEN_LINK_CONSENTS", limits.Rate(burst=3, per_second=1))
    monkeypatch.setattr(consents, "Buckets", lambda rate: Buckets(rate, clock=lambda: 0))

    def agree(study):
        client.cookies.clear()
        client.cookies["participant"] = "madeup"
        return client.post(f"/s/{study.link_key}/", AGREE).status_code

    return agree


def test_a_flood_on_one_link_is_not_stored_and_stops_nobody_else(agree, client):
    study, early = make_study(), Client()
    early.post(f"/s/{study.link_key}/", AGREE)
    assert [agree(study) for _ in range(5)] == [302] * 3 + [429] * 2
    assert study.participants.count() == 1 + 3
    client.cookies = early.cookies
    assert "Write a short story" in client.get(f"/s/{study.link_key}/write/").text
    assert agree(make_study()) == 302


def test_a_rehearsal_is_never_refused(agree):
    study = make_study(origin="bot")
    assert [agree(study) for _ in range(5)] == [302] * 5


def test_an_unknown_link_is_still_not_found(db, client):
    assert client.post("/s/nothing/", AGREE).status_code == 404


def test_a_consent_during_an_outage_is_told_to_try_again(agree, monkeypatch):
    def database_is_away(**lookup):
        raise OperationalError

    study = make_study()
    monkeypatch.setattr("crowd.views.recent_study", database_is_away)
    assert agree(study) == 503
