import asyncio
import logging
import sys
from datetime import timedelta
from subprocess import PIPE, Popen

import httpx
import pytest
from django.db import OperationalError
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone
from prometheus_client import REGISTRY
from prometheus_client.parser import text_string_to_metric_families

from crowd.models import Pulse
from game.metrics import TimedMove
from game.models import Player
from modelserver.jobs.models import Job
from releases.services import make_release
from tests.console.office import Staff
from tests.support.world import make_study, seat_pair
from webapp.operations import endpoints, probes, pulses, sharing
from webapp.operations.asgi import operated
from webapp.operations.watch import watch
from webapp.periodic import run_duty, run_sweep

pytestmark = pytest.mark.django_db(transaction=True)

DUTY = "webapp.review.screening.screen_all"
BEARER = {"Authorization": "Bearer for-prometheus"}


@pytest.fixture(autouse=True)
def _just_started(settings, monkeypatch):
    monkeypatch.setattr(endpoints, "COUNTING_SECONDS", 60)
    monkeypatch.setattr(probes, "SILENT_SECONDS", 600)
    settings.METRICS_TOKEN = "for-prometheus"
    watch.__init__()
    pulses._written.clear()


def look():
    for probe in watch.probes:
        probe.look()
    watch.log_changes()


def raising(error):
    def fail(*arguments):
        raise error

    return fail


async def teapot(scope, receive, send):
    await send({"type": "http.response.start", "status": 418})
    await send({"type": "http.response.body"})


def get(path, headers=None):
    client = httpx.AsyncClient(transport=httpx.ASGITransport(operated(teapot)))
    return asyncio.run(client.get(f"http://localhost{path}", headers=headers))


def scrape():
    families = text_string_to_metric_families(get("/metrics", BEARER).text)
    samples = [sample for family in families for sample in family.samples]
    return {
        (s.name.removeprefix("epithet_"), *map(s.labels.get, sorted(s.labels))): s.value
        for s in samples
    }


def test_a_failing_duty_alerts_all_staff_until_it_works_again(monkeypatch, caplog):
    client = Staff("researcher").client
    with monkeypatch.context() as patch:
        patch.setattr(DUTY, raising(KeyError("bug")))
        run_duty(DUTY)
    look()
    for page in ("", "status/", "token/", "jobs/job/", "jobs/job/add/", "password_change/"):
        assert "/console/status/parts/" in client.get(f"/console/{page}").text
    assert "Screening is failing." in client.get("/console/status/parts/").text
    status = client.get("/api/status/").json()
    assert not status["ok"]
    assert [c["name"] for c in status["checks"] if c["state"] == "failing"] == ["screen_all"]
    assert scrape()["alert", "screen_all"] == 1
    run_duty(DUTY)
    look()
    assert "system-alert" not in client.get("/console/status/parts/").text
    assert client.get("/api/status/").json()["ok"]
    assert [message for _, level, message in caplog.record_tuples if level >= logging.INFO] == [
        "A duty failed, and will be tried again",
        "Screening is failing",
        "Screening has recovered",
    ]


def test_only_a_queued_job_calls_for_the_training_worker(files):
    job = Job.objects.create(release=make_release(study=make_study(stories=1)))
    assert probes.read_database(False).job_waits
    Job.objects.filter(pk=job.pk).update(status=Job.Status.RUNNING)
    assert not probes.read_database(False).job_waits


def test_an_outage_is_not_blamed_on_a_duty(monkeypatch):
    monkeypatch.setattr(DUTY, raising(OperationalError("gone")))
    run_duty(DUTY)
    assert not Pulse.objects.exists()


def test_pulses_are_written_far_less_often_than_things_run(monkeypatch):
    def run():
        run_duty(DUTY)
        asyncio.run(run_sweep())
        return dict(Pulse.objects.values_list("name", "seen_at"))

    monkeypatch.setattr(pulses, "SWEEP_GAP", 3600)
    monkeypatch.setattr(pulses, "DUTY_GAP", 3600)
    first = run()
    assert set(first) == {"screen_all", "sweep"}
    assert run() == first
    monkeypatch.setattr(pulses, "SWEEP_GAP", 0)
    assert [name for name, at in run().items() if at > first[name]] == ["sweep"]


def test_readiness_names_what_is_wrong_and_nothing_more(monkeypatch):
    def asked():
        ready = get("/readyz")
        assert get("/healthz").status_code == get("/metrics", BEARER).status_code == 200
        return ready.status_code, ready.json()

    with monkeypatch.context() as patch:
        patch.setattr(MigrationRecorder, "applied_migrations", lambda self: {})
        look()
    assert asked() == (503, {"ready": False, "database": "not migrated"})
    look()
    assert asked() == (200, {"ready": True, "database": "ok"})
    with monkeypatch.context() as patch:  # as when the probe hangs
        patch.setattr(probes, "SILENT_SECONDS", 0)
        assert asked() == (503, {"ready": False, "database": "no answer"})
    monkeypatch.setattr(probes, "_pulses", raising(OperationalError("password of db.internal")))
    look()
    assert asked() == (503, {"ready": False, "database": "no answer"})


def test_metrics_are_only_for_the_token(settings):
    assert get("/metrics").status_code == 403
    assert get("/metrics", {"Authorization": "Bearer wrong"}).status_code == 403
    settings.METRICS_TOKEN = ""
    assert get("/metrics", {"Authorization": "Bearer "}).status_code == 404


def test_metrics_count_players_requests_and_moves():
    study = make_study(stories=1, slug="pilot")
    seat_pair(study)
    Player.objects.update(deadline=timezone.now() - timedelta(hours=1))
    look()
    before = scrape()
    for path in ("/s/secret-key/play/", "/s/secret-key/", "/invented"):
        get(path)
    with TimedMove("clue") as move:
        move.outcome = "refused"
    with pytest.raises(KeyError), TimedMove("clue"):
        raise KeyError
    after = scrape()
    counts = {key: n - before.get(key, 0) for key, n in after.items() if key[0].endswith("_count")}
    assert {key: n for key, n in counts.items() if n} == {
        ("request_seconds_count", "worker", "418"): 2,
        ("request_seconds_count", "other", "418"): 1,
        ("move_seconds_count", "refused", "clue"): 1,
        ("move_seconds_count", "failed", "clue"): 1,
    }
    assert (after["players", "playing", "pilot"], after["players", "waiting", "pilot"]) == (2, 0)
    assert after["backlog_clues", "pilot"] == 0
    assert after[("overdue_seconds",)] >= 3590


def test_a_socket_is_counted_while_it_is_open_however_it_ends():
    async def socket(scope, receive, send):
        raise KeyError(REGISTRY.get_sample_value("epithet_open_sockets"))

    with pytest.raises(KeyError, match="1"):
        asyncio.run(operated(socket)({"type": "websocket"}, None, None))
    assert scrape()[("open_sockets",)] == 0


def test_a_killed_process_leaves_no_sockets_behind(tmp_path, monkeypatch):
    monkeypatch.setenv(sharing.VARIABLE, str(tmp_path))
    code = (
        "from webapp.operations.traffic import open_sockets\n"
        "open_sockets.inc(3)\n"
        "print(flush=True)\n"
        "input()"
    )
    with Popen([sys.executable, "-c", code], stdin=PIPE, stdout=PIPE) as other:
        other.stdout.readline()
        while_alive = scrape()[("open_sockets",)]
        other.kill()
    assert (while_alive, scrape().get(("open_sockets",), 0)) == (3, 0)
