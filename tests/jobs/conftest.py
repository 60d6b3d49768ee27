from datetime import timedelta

import psutil
import pytest
from django.contrib.auth.models import Group, User
from django.utils import timezone
from rest_framework.authtoken.models import Token
from rest_framework.test import APIClient

from benchmarks.synthetic import write_stories
from crowd.models import Study
from modelserver.jobs import attempt, commands
from modelserver.jobs.models import Job
from modelserver.jobs.services import settle_silent_jobs
from releases.importing import import_stories
from releases.services import make_release
from tests.support.install import ROOT


@pytest.fixture
def release(db, files, tmp_path):
    import_stories(path=write_stories(tmp_path / "in.jsonl", 20, described=True), slug="s")
    return make_release(study=Study.objects.get(slug="s"))


@pytest.fixture
def job(release):
    return Job.objects.create(release=release)


class Script:
    """Directs scripted_commands.py, and steps in between a worker's heartbeats."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch = folder, monkeypatch

    def cue(self, **commands):
        for name, what in commands.items():
            (self.folder / name).write_text(what)

    def calls(self):
        return (self.folder / "calls").read_text().splitlines()

    def hanging(self):
        return (self.folder / "hanging").exists()

    def survivors(self):
        pids = set(map(int, (self.folder / "hanging").read_text().split()))
        everyone = psutil.process_iter(["status"])
        return [p for p in everyone if p.pid in pids and p.info["status"] != psutil.STATUS_ZOMBIE]

    def once(self, condition, action):
        beat = attempt.Attempt.beat

        def step_in(own):
            if condition():
                self.monkeypatch.setattr(attempt.Attempt, "beat", beat)
                action()
            beat(own)

        self.monkeypatch.setattr(attempt.Attempt, "beat", step_in)


@pytest.fixture
def script(tmp_path, monkeypatch, settings):
    settings.DATA_DIR, settings.JOB_ENCODER = tmp_path, "none"
    monkeypatch.setenv("SCRIPT", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setattr(commands, "PROGRAM", "tests.jobs.scripted_commands")
    for module in (attempt, commands):
        monkeypatch.setattr(module, "BEAT_SECONDS", 0.02)
    yield Script(tmp_path, monkeypatch)
    attempt.shutting_down.value = False


def fall_silent():
    Job.objects.update(heard_at=timezone.now() - timedelta(minutes=1))
    settle_silent_jobs()


def api_for(*groups):
    user = User.objects.create_user(f"user{User.objects.count()}")
    user.groups.set(Group.objects.filter(name__in=groups))
    return APIClient(headers={"Authorization": f"Token {Token.objects.create(user=user)}"})
