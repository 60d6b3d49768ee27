"""Start oTree on loopback, play N two-player games against it, print the cost as JSON (Linux)."""

import argparse
import asyncio
import html
import json
import os
import random
import re
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import aiohttp
import psutil

ROUNDS = 4
MAX_RELOADS = 100


def family(pid):
    root = psutil.Process(pid)
    return [root, *root.children(recursive=True)]


def cpu_seconds(pid):
    """CPU time of a process and its descendants, including those that have exited."""
    total = 0.0
    for proc in family(pid):
        with suppress(psutil.Error, OSError):
            times = proc.cpu_times()
            # The id clock_getcpuclockid(3) returns: finer than the 10 ms ticks in /proc.
            total += time.clock_gettime(~proc.pid << 3 | 2)
            total += times.children_user + times.children_system
    return total


def peak_rss_mb(pid):
    """Sum of the resident high-water marks of a process and its descendants."""
    statuses = [Path(f"/proc/{proc.pid}/status").read_text() for proc in family(pid)]
    return round(sum(int(re.search(r"VmHWM:\s+(\d+)", s)[1]) for s in statuses) / 1024)


class Bot:
    """Makes the requests and opens the sockets a browser would, except for static files."""

    def __init__(self, base, think, rounds=ROUNDS):
        self.base, self.think, self.rounds = base, think, rounds
        self.http = aiohttp.ClientSession(
            cookie_jar=aiohttp.CookieJar(unsafe=True), raise_for_status=True
        )
        self.sockets = AsyncExitStack()
        self.latencies = []
        self.results = 0

    async def load(self, url, method="GET"):
        await self.sockets.aclose()
        async with self.http.request(method, url) as response:
            self.url, self.page = response.url, await response.text()

    async def connect(self, route):
        path = html.unescape(re.search(rf'"(/{route}\?[^"]+)"', self.page)[1])
        opening = self.http.ws_connect(self.base + path, compress=15)
        return await self.sockets.enter_async_context(opening)

    async def arrive(self, link):
        await self.load(link)
        for _ in range(MAX_RELOADS):
            if "/Pairing/" not in self.url.path:
                break
            waiting = await self.connect("group_by_arrival_time")
            with suppress(asyncio.TimeoutError):  # the wait page also reloads on a timer
                await waiting.receive(timeout=random.uniform(10, 70))
            await self.load(self.url)
        self.seat = int(re.search(r'"seat": ?(\d)', self.page)[1])
        self.listen(await self.connect("auto_advance"))
        self.live = await self.connect("live")
        self.inbox = self.listen(self.live)

    def listen(self, ws):
        """Read in the background, so that pings are answered while the bot is idle."""
        inbox = asyncio.Queue()

        async def pump():
            async for frame in ws:
                inbox.put_nowait(heard := (time.perf_counter(), frame.data))
                self.note(*heard)
            inbox.put_nowait((0, "null"))

        self.sockets.callback(asyncio.create_task(pump()).cancel)
        return inbox

    def note(self, received, frame):
        """For a subclass that times frames as they come."""

    def unwrap(self, frame):
        return frame["live_method_payload"]

    async def say(self):
        await asyncio.sleep(self.think * random.uniform(0.5, 1.5))
        await self.live.send_json({"text": repr(time.perf_counter())})

    async def hear(self, kind, turn, from_partner):
        received, frame = await self.inbox.get()
        message = self.unwrap(json.loads(frame))
        if (message["type"], message.get("turn")) != (kind, turn):
            raise ValueError(f"expected {kind} {turn}, got {message}")
        if from_partner:
            self.latencies.append(received - float(message["text"]))

    async def play(self):
        for turn in range(self.rounds):
            describing = self.seat == 1 + turn % 2
            if not describing:
                await self.hear("clue", turn, from_partner=True)
            await self.say()
            await self.hear("result", turn, from_partner=describing)
            self.results += 1

    async def finish(self):
        await self.load(self.url, "POST")
        if "/Done/" not in self.url.path:
            raise ValueError(f"ended on {self.url.path}")
        await self.connect("auto_advance")
        await self.sockets.aclose()

    async def close(self):
        await self.sockets.aclose()
        await self.http.close()


async def create_session(base, players):
    body = {"session_config_name": "taboo", "num_participants": players}
    async with (
        aiohttp.ClientSession(raise_for_status=True) as http,
        http.post(base + "/api/sessions", json=body) as response,
    ):
        return (await response.json())["session_wide_url"]


async def measure(base, pids, pairs, think, rate, timeout, bot_type=Bot, create=create_session):
    """Run all bots through each phase in step, so that CPU time can be split by phase."""
    bots = [bot_type(base, think) for _ in range(2 * pairs)]
    errors, failed, cpu, wall = Counter(), set(), {}, {}

    @contextmanager
    def phase(name):
        before, start = {k: cpu_seconds(pid) for k, pid in pids.items()}, time.perf_counter()
        yield
        cpu[name] = {k: cpu_seconds(pid) - before[k] for k, pid in pids.items()}
        wall[name] = time.perf_counter() - start

    async def everyone(name, action, gap=0.0):
        async def one(index, bot):
            await asyncio.sleep(index * gap)
            try:
                await asyncio.wait_for(action(bot), timeout)
            except Exception as error:
                errors[f"{name}: {type(error).__name__}"] += 1
                failed.add(bot)

        with phase(name):
            await asyncio.gather(*(one(i, b) for i, b in enumerate(bots) if b not in failed))

    try:
        with phase("create"):
            link = await create(base, len(bots))
        await everyone("arrive", lambda bot: bot.arrive(link), 1 / rate)
        await asyncio.sleep(0.3)
        await everyone("messages", lambda bot: bot.play())
        await everyone("finish", lambda bot: bot.finish(), 1 / rate)
    finally:
        await asyncio.gather(*(bot.close() for bot in bots), return_exceptions=True)

    rounds = sum(bot.results for bot in bots) // 2
    latencies = sorted(t for bot in bots for t in bot.latencies)
    report = {"pairs": pairs, "think_s": think, "rounds": rounds, "errors": sum(errors.values())}
    report["error_kinds"] = dict(errors)
    if rounds:

        def per_round(phases):
            ms = {k: sum(cpu[p][k] for p in phases) * 1000 / rounds for k in pids}
            return {k: round(v, 2) for k, v in {"total": sum(ms.values()), **ms}.items()}

        report["cpu_ms_per_round"] = {"whole_game": per_round(cpu)}
        report["cpu_ms_per_round"].update({name: per_round([name]) for name in cpu})
        report["rounds_per_s"] = round(rounds / wall["messages"], 1)
    if latencies:
        report["relay_ms"] = {
            f"p{p}": round(latencies[len(latencies) * p // 100] * 1000, 1) for p in (50, 99)
        }
    report["wall_s"] = {name: round(seconds, 1) for name, seconds in wall.items()}
    report["peak_rss_mb"] = peak_rss_mb(pids["server"])
    return report


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(command, port, cwd, env):
    """Run a server in its own process group, yield its pid once it listens, then stop it."""
    log = Path(cwd, "server.log")
    with log.open("w") as out:
        server = subprocess.Popen(
            command, cwd=cwd, env=env, stdout=out, stderr=out, start_new_session=True
        )
    try:
        for _ in range(150):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
                break
            time.sleep(0.2)
        else:
            sys.exit("The server did not start:\n" + log.read_text())
        time.sleep(1.5)  # let child processes finish importing
        yield server.pid
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@contextmanager
def serve_otree(python, database_url, rounds=ROUNDS):
    """Yield the address, the pid and the folder of the oTree that is installed beside `python`."""
    # A clean environment: no SENTRY_DSN, error endpoint, AWS keys or proxy reaches the server.
    env = {"PATH": str(Path(python).absolute().parent), "OTREE_PRODUCTION": "1"}
    env["TABOO_ROUNDS"] = str(rounds)
    if database_url:
        env["DATABASE_URL"] = database_url
    port = free_port()
    with tempfile.TemporaryDirectory() as work:
        shutil.copytree(Path(__file__).parent / "project", work, dirs_exist_ok=True)
        Path(work, "_static").mkdir()
        with serve(["otree", "prodserver", f"127.0.0.1:{port}"], port, work, env) as pid:
            yield f"http://127.0.0.1:{port}", pid, work


def main():
    import sqlalchemy  # only oTree's Python has it, and the crowd benchmark imports this file

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=20)
    parser.add_argument("--think", type=float, default=0, help="mean seconds before each message")
    parser.add_argument("--rate", type=float, default=40, help="players arriving per second")
    parser.add_argument("--timeout", type=float, default=180, help="seconds per bot and phase")
    parser.add_argument("--postgres-pid", type=int, help="postmaster pid, to count its CPU time")
    args = parser.parse_args()
    database_url = os.environ.get("DATABASE_URL")

    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))

    with serve_otree(sys.executable, database_url) as (base, pid, work):
        pids = {"server": pid}
        if args.postgres_pid:
            pids["postgres"] = args.postgres_pid
        engine = sqlalchemy.create_engine(database_url or f"sqlite:///{work}/db.sqlite3")
        count = "select count(*) from taboo_message"
        asyncio.run(measure(base, pids, 2, 0, args.rate, args.timeout))  # warm-up
        before = engine.scalar(count)
        report = asyncio.run(measure(base, pids, args.pairs, args.think, args.rate, args.timeout))
        report["stored_messages"] = engine.scalar(count) - before
        if report["errors"]:
            log = Path(work, "server.log").read_text()
            report["server_errors"] = Counter(re.findall(r"^[\w.]+Error: .{0,60}", log, re.M))

    print(json.dumps({"otree": version("otree"), "database": engine.name, **report}))
    return int(report["errors"] > 0 or report["stored_messages"] != 2 * ROUNDS * args.pairs)


if __name__ == "__main__":
    sys.exit(main())
