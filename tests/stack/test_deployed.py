"""The deployed size: the compose file's own commands, as plain processes."""

import hashlib
import os
import shlex
import subprocess
from contextlib import ExitStack, contextmanager

import boto3
import pytest
import requests
import yaml

from tests.conftest import require
from tests.support.install import ROOT, Install
from tests.support.services import wait_until
from webapp.rehearsal.server import free_port

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
NEW_TOKEN = """
from django.contrib.auth.models import User
from rest_framework.authtoken.models import Token
print(Token.objects.create(user=User.objects.create_superuser("ada")))
"""


def command_of(service):
    return shlex.split(SERVICES[service]["command"])


@contextmanager
def s3_bucket(install):
    port = free_port()
    keys = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    endpoint = f"http://127.0.0.1:{port}"
    with install.start("moto_server", "-H", "127.0.0.1", "-p", port, port=port):
        bucket = boto3.resource("s3", "us-east-1", endpoint_url=endpoint, **keys).Bucket("epithet")
        bucket.create()
        install.env |= {name.upper(): value for name, value in keys.items()}
        install.env |= {"S3_BUCKET": "epithet", "S3_ENDPOINT_URL": endpoint}
        yield bucket


@pytest.fixture
def deployed(tmp_path, postgres, redis_url):
    install = Install(tmp_path, DATABASE_URL=postgres.new_database(), REDIS_URL=redis_url)
    workers = command_of("web")[-2:]
    assert workers[0] == "--workers"
    with ExitStack() as stack:
        install.bucket = stack.enter_context(s3_bucket(install))
        assert install.run(*command_of("migrate")[1:]).returncode == 0
        for service in ("worker", "beat", "model-worker"):
            stack.enter_context(install.start(*command_of(service)))
        install.url = stack.enter_context(install.serve("--demo", *workers)).url
        yield install


def test_bots_who_drop_out_then_a_release_on_s3_and_a_job_through_celery(deployed):
    bots = ["--players", 12, "--stories", 30, "--drop", 0.3, "--seed", 1, "--url", deployed.url]
    result = deployed.json("rehearse", "--study", "trial", *bots)
    assert (result["errors"], result["lost"], result["target_met"]) == (0, 0, True)
    assert result["dropped"] > 0

    deployed.json("export", "--study", "demo", "--out", "out")
    api, url = requests.Session(), f"{deployed.url}/api"
    api.headers["Authorization"] = f"Token {deployed.python(NEW_TOKEN)}"
    [release] = api.get(f"{url}/releases/").json()["results"]
    archive = api.get(f"{url}/releases/{release['id']}/download/").content
    assert hashlib.sha256(archive).hexdigest() == release["sha256"]

    job = api.post(f"{url}/jobs/", {"release": release["id"], "epochs": 1}).json()
    wait_until(lambda: api.get(f"{url}/jobs/{job['id']}/").json()["finished_at"], seconds=120)
    job = api.get(f"{url}/jobs/{job['id']}/").json()
    assert (job["status"], job["results"]["test"]["split"]) == ("succeeded", "test")
    folders = sorted(file.key.split("/")[0] for file in deployed.bucket.objects.all())
    assert folders == ["releases", "reports", "reports", "runs"]
    assert not (deployed.folder / "data-folder/files").exists()
    assert deployed.json("audit") == {"problems": []}


def test_the_compose_file_is_valid_and_has_no_default_secrets():
    config = [require("docker-compose"), "--env-file", ".env.example", "--profile", "gpu", "config"]
    secrets = dict.fromkeys(
        ["EPITHET_SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD", "S3_SECRET_KEY"], "set"
    )

    def run(**variables):
        environment = {"PATH": os.environ["PATH"], **variables}
        return subprocess.run(config, cwd=ROOT, env=environment, capture_output=True, text=True)

    assert "set it in .env" in run().stderr
    services = yaml.safe_load(run(**secrets).stdout)["services"]
    assert "gpu-worker" in services
    assert [name for name, service in services.items() if "ports" in service] == ["web"]
