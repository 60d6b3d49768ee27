import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.db.models import F
from django.test import Client
from typer.testing import CliRunner

from webapp.cli import app
from webapp.console.accounts import setup_token
from webapp.guards import limits, sign_in
from webapp.guards.models import SignInTries
from webapp.guards.tries import take_try

LOGIN, RIGHT = "/console/login/", "a long passphrase"
IN, WRONG, LOCKED = 302, 200, 429


@pytest.fixture
def ada(db):
    return User.objects.create_superuser("ada", password=RIGHT)


def attempt(password, name="ada", browser=None, path=LOGIN):
    return (browser or Client()).post(path, {"username": name, "password": password}).status_code


def guess(times, **who):
    return [attempt("a guess", **who) for _ in range(times)]


@pytest.mark.parametrize("name", ["ada", "nobody"])
def test_a_name_has_five_tries_however_it_is_written(ada, name):
    assert guess(6, name=name) == [WRONG] * 5 + [LOCKED]
    assert {
        attempt(RIGHT, same) for same in (name, f" {name} ", "ａｄａ" * (name == "ada") or name)
    } == {LOCKED}
    assert name not in str(list(SignInTries.objects.values()))


def test_the_lock_ends_by_itself_however_often_it_is_tried(ada):
    guess(5)
    ends = list(SignInTries.objects.order_by("key").values_list("until"))
    guess(5)
    assert list(SignInTries.objects.order_by("key").values_list("until")) == ends
    SignInTries.objects.update(until=F("until") - timedelta(seconds=limits.SIGN_IN_SECONDS))
    assert attempt(RIGHT) == IN


def test_signing_in_uses_up_no_try(ada):
    assert [attempt(RIGHT) for _ in range(7)] == [IN] * 7


def test_a_stranger_cannot_lock_out_a_known_browser_which_has_its_own_limit(ada, client):
    attempt(RIGHT, browser=client)
    assert guess(6)[-1] == LOCKED
    assert attempt(RIGHT, browser=client) == IN
    assert guess(6, browser=client) == [WRONG] * 5 + [LOCKED]


def test_the_first_admins_browser_is_known(db, client):
    form = {"username": "ada", "password1": RIGHT, "password2": RIGHT}
    client.post(f"/setup/{setup_token()}/", form)
    client.post("/console/logout/")
    assert (guess(6)[-1], attempt(RIGHT, browser=client)) == (LOCKED, IN)


def test_a_pass_is_for_one_name_and_cannot_be_made_up(ada, client):
    User.objects.create_superuser("bob", password=RIGHT)
    attempt(RIGHT, "bob", client)
    guess(5)
    assert attempt(RIGHT, browser=client) == LOCKED
    assert attempt(RIGHT, path=sign_in.unlock_path("ada") + "x") == LOCKED


def test_trying_many_names_is_bounded_too(ada, client, monkeypatch):
    monkeypatch.setattr(limits, "STRANGERS_SIGN_IN_TRIES", 3)
    attempt(RIGHT, browser=client)
    assert [attempt("a guess", f"name{n}") for n in range(9)] == [WRONG] * 3 + [LOCKED] * 6
    assert (SignInTries.objects.count(), attempt(RIGHT, browser=client)) == (1 + 1 + 3, IN)


def test_the_unlock_link_gives_new_tries_for_a_while(transactional_db, ada, monkeypatch):
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")  # to be put back afterwards
    guess(5)
    link = json.loads(CliRunner().invoke(app, ["unlock", "ada", "--json"]).stdout)["link"]
    assert f'action="{link.removeprefix("http://localhost:8000")}"' in Client().get(
        link
    ).text.replace("%3A", ":")
    assert [attempt(password, path=link) for password in ("a guess", RIGHT)] == [WRONG, IN]
    monkeypatch.setattr(limits, "UNLOCK_SECONDS", -1)
    assert attempt(RIGHT, path=link) == LOCKED
    assert "no account named 'bob'" in CliRunner().invoke(app, ["unlock", "bob"]).output


def test_tries_at_once_on_separate_connections_share_one_count(transactional_db):
    def take(_):
        try:
            return take_try("name ada", 5)
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(take, range(24))) == 5


def test_password_checks_leave_threads_for_other_pages(ada):
    with sign_in._checking, sign_in._checking:
        assert attempt(RIGHT) == LOCKED
    assert attempt(RIGHT) == IN
