"""Two web processes, a worker and beat, while Redis goes and comes back."""

import json
import sqlite3
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import httpx

from tests.conftest import require
from tests.stack.test_deployed import NEW_TOKEN, command_of
from tests.support.services import redis_server, wait_until
from webapp.rehearsal.server import free_port


def test_an_outage_of_redis_is_shown_logged_and_recovered_from(install, tmp_path):
    require("redis-server")
    redis_port, port, log = free_port(), free_port(), tmp_path / "log"
    install.env |= {
        "REDIS_URL": f"redis://127.0.0.1:{redis_port}/0",
        "EPITHET_METRICS_TOKEN": "for-prometheus",
    }
    token = install.python(NEW_TOKEN)

    def get(path, authorization=""):
        url, headers = f"http://localhost:{port}{path}", {"Authorization": authorization}
        return httpx.get(url, headers=headers, timeout=60, trust_env=False)

    def checks(*names):
        found = get("/api/status/", f"Token {token}").json()["checks"]
        return [check["state"] for check in found if check["name"] in names]

    def lines():
        return [json.loads(line) for line in log.read_text().splitlines()]

    def logged(event):
        return sorted(line["service"] for line in lines() if line["event"] == event)

    def last_sweep():
        with closing(sqlite3.connect(database)) as connection:
            found = connection.execute("SELECT seen_at FROM crowd_pulse WHERE name = 'sweep'")
            return found.fetchone()

    database = Path(install.env["EPITHET_DATA"]) / "epithet.sqlite3"
    with ExitStack() as stack:
        output = {"stdout": subprocess.DEVNULL, "stderr": stack.enter_context(log.open("a"))}
        with redis_server(redis_port):
            for service in ("worker", "beat"):
                stack.enter_context(install.start(*command_of(service), **output))
            serve = ["epithet", "serve", "--port", port, "--workers", 2]
            stack.enter_context(install.start(*serve, port=port, **output))
            wait_until(lambda: logged("Started") == ["beat", "web", "web", "worker"])
            wait_until(lambda: checks("redis", "worker", "beat", "sweep") == ["ok"] * 4)
            for _ in range(20):
                get("/hooks/nothing")
            counted = 'epithet_request_seconds_count{route="hook",status="404"} 20.0'
            assert all(counted in get("/metrics", "Bearer for-prometheus").text for _ in range(8))

        wait_until(lambda: logged("Redis is down") == ["web", "web"])
        assert checks("redis", "worker") == ["down", "unknown"]
        ready = get("/readyz")
        assert (ready.status_code, ready.json()["redis"]) == (200, "no answer")
        before = last_sweep()
        with redis_server(redis_port):
            wait_until(lambda: last_sweep() > before)
            wait_until(lambda: logged("Redis has recovered") == ["web", "web"])
            stack.close()
    assert logged("Stopped") == ["beat", "web", "web", "worker"]
