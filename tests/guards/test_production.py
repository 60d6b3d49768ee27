"""Serving other machines. The public names here are only ever headers, sent to loopback."""

import secrets
import subprocess
import sys

import pytest
import requests
import uvicorn
import yaml
from django.core.exceptions import ImproperlyConfigured
from typer.testing import CliRunner

from tests.guards.test_server import socket_opens
from tests.support.install import ROOT, Install
from webapp.cli import app, serve
from webapp.guards.origins import is_own_origin
from webapp.settings.security import _origin

PUBLIC, CLASS = "https://study.test", "http://class.test:8000"
GOOD_SECRET = secrets.token_hex(32)


def test_the_deployment_checks_pass(tmp_path):
    command = [sys.executable, ROOT / "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, env=Install(tmp_path, EPITHET_URL=PUBLIC).env, stdout=-1)
    assert done.stdout.strip() == b"System check identified no issues (1 silenced)."


@pytest.mark.parametrize("site", [PUBLIC, CLASS])
def test_the_public_address_works_whatever_the_proxy_says(server, site):
    host, tls = site.partition("//")[2], site == PUBLIC
    with Install(server.install.folder, EPITHET_URL=site).serve() as public:

        def ask(path, method="GET", data=None, **headers):
            url = public.url + path
            return requests.request(method, url, data=data, headers=headers, allow_redirects=False)

        study = server.study_url.removeprefix(server.url)
        for proxy in ({"Host": host}, {}, {"Host": host, "X-Forwarded-Proto": site.split(":")[0]}):
            page = ask(study, **proxy)
            assert (page.status_code, "Strict-Transport-Security" in page.headers) == (200, tls)
            token = page.cookies["csrftoken"]
            form = {"csrfmiddlewaretoken": token, "version": 1, "agree": "on"}
            agreed = ask(study, "POST", form, Origin=site, Cookie=f"csrftoken={token}", **proxy)
            assert (agreed.status_code, "Secure" in agreed.headers["Set-Cookie"]) == (302, tls)
            assert socket_opens(f"{public.url}{study}socket/", site, **proxy)

        plain = {"Host": host, "X-Forwarded-Proto": "http"}
        assert ask("/?a=b", **plain).headers.get("Location") == (f"{site}/?a=b" if tls else None)
        assert [ask("/healthz").status_code, ask("/healthz", **plain).status_code] == [200, 200]
        assert ask("/", Host="other.test").status_code == 400


@pytest.mark.parametrize(
    ("site", "origin", "host", "own"),
    [
        ("", "http://[::1]:8000", "[::1]:8000", True),
        ("", "http://rebound.test:8000", "rebound.test:8000", False),
        ("", "", "", False),
        (CLASS, "http://localhost:8000", "localhost:8000", True),
        (CLASS, "http://localhost:8000", "class.test:8000", False),
        (CLASS, "http://class.test:8001", "class.test:8000", False),
        (PUBLIC, "http://study.test", "study.test", False),
        (PUBLIC, "https://study.test:8443", "study.test", False),
        (PUBLIC, "https://a.study.test", "study.test", False),
        (PUBLIC, "https://study.test.other.test", "study.test", False),
        (PUBLIC, "http://127.0.0.1:8000", "127.0.0.1:8000", False),
    ],
)
def test_whose_pages_may_open_a_socket(settings, site, origin, host, own):
    settings.PUBLIC_URL, settings.SECURE_SSL_REDIRECT = site, site == PUBLIC
    assert is_own_origin(origin, host) == own


def test_the_address_is_read_as_a_browser_writes_it():
    given = ["HTTPS://Study.Test:443/", "http://class.test:8000", "http://[::1]:80"]
    assert list(map(_origin, given)) == [PUBLIC, CLASS, "http://[::1]"]
    for wrong in ("study.test", "https://", f"{PUBLIC}/epithet", "https://a:b@study.test"):
        with pytest.raises(ImproperlyConfigured, match="EPITHET_URL must be like"):
            _origin(wrong)


@pytest.mark.parametrize(
    ("host", "site", "debug", "secret", "refusal"),
    [
        ("0.0.0.0", "", False, GOOD_SECRET, "Set EPITHET_URL"),
        ("0.0.0.0", CLASS, True, GOOD_SECRET, "Debugging is on"),
        ("127.0.0.1", PUBLIC, True, GOOD_SECRET, "Debugging is on"),
        ("0.0.0.0", "http://localhost:8000", False, "abc123", "fewer than 50"),
        ("127.0.0.1", PUBLIC, False, f"django-insecure-{GOOD_SECRET}", "placeholder"),
        ("::", PUBLIC, False, f"CHANGE_ME_{GOOD_SECRET}", "placeholder"),
        ("0.0.0.0", PUBLIC, False, "0123456789" * 7, "repeats itself"),
        ("0.0.0.0", CLASS, False, GOOD_SECRET, None),
        ("::1", "http://localhost:8000", True, "abc123", None),
    ],
    ids=range(9),
)
def test_serve_refuses_an_unsafe_start(
    transactional_db, settings, monkeypatch, host, site, debug, secret, refusal
):
    started = []
    monkeypatch.setattr(uvicorn, "run", lambda app, **options: started.append(options["host"]))
    monkeypatch.setattr(serve, "_require_free", lambda host, port: None)  # so nothing listens
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")  # to be put back afterwards
    settings.PUBLIC_URL, settings.DEBUG, settings.SECRET_KEY = site, debug, secret
    done = CliRunner().invoke(app, ["serve", "--host", host])
    if refusal:
        assert (done.exit_code != 0, started, refusal in done.output) == (True, [], True)
        assert secret not in done.output
    else:
        assert (done.exit_code, started) == (0, [host])


def test_compose_has_no_default_password_and_publishes_only_the_web_port():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    exposed = {name: s["ports"] for name, s in services.items() if "ports" in s}
    assert exposed == {"web": ["127.0.0.1:8000:8000"]}
    assert not any("network_mode" in service for service in services.values())

    def required(name):
        assert f"\n{name}=\n" in (ROOT / ".env.example").read_text()
        return f"${{{name}:?set it in .env}}"

    assert services["redis"]["command"][-2:] == ["--requirepass", required("REDIS_PASSWORD")]
    assert services["postgres"]["environment"]["POSTGRES_PASSWORD"] == required("POSTGRES_PASSWORD")
    assert services["s3"]["environment"]["AWS_SECRET_ACCESS_KEY"] == required("S3_SECRET_KEY")
    for own in (service["environment"] for service in services.values() if "build" in service):
        assert own["EPITHET_SECRET_KEY"] == required("EPITHET_SECRET_KEY")
        assert f":{required('REDIS_PASSWORD')}@" in own["REDIS_URL"]
        assert f":{required('POSTGRES_PASSWORD')}@" in own["DATABASE_URL"]
