"""Many clients at once: well-behaved ones, a flood, and clients that stall."""

import asyncio
import concurrent.futures
import contextlib
import json
import random
import resource
import statistics
import subprocess
import tempfile
import threading
import time
import urllib.parse
from pathlib import Path

from daemon import parse_reply, running, wait_for
from lab import ENDLESS_CHECK, LARGEST_TABLE, begin, request_bytes, shared, token_file

from . import jobs

MIB = 1 << 20
MIX = {
    jobs.norms: 80,
    jobs.table: 40,
    jobs.owner: 20,
    jobs.gather: 10,
    jobs.plan: 10,
    jobs.check: 10,
    jobs.mistake: 10,
    lambda k: jobs.norms(k, 5000): 10,
    lambda k: jobs.table(k, 60_000): 1,
    jobs.binary_norms: 1,
}


@contextlib.contextmanager
def many_users(count):
    """Gives the daemon as each of them sees it."""
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    with (
        token_file(*(f"user{number}" for number in range(count))) as (file, tokens),
        running("--tokens", file, token=tokens[0]) as server,
    ):
        yield [server.as_user(token) for token in tokens]


async def read_reply(reader):
    reply = parse_reply(await reader.readuntil(b"\r\n\r\n"))
    if "content-length" in reply.headers:
        reply.content = await reader.readexactly(int(reply.headers["content-length"]))
        return reply
    while size := int(await reader.readline(), 16):
        reply.content += (await reader.readexactly(size + 2))[:-2]
    await reader.readline()
    return reply


async def keep_asking(server, seed, until):
    address, chance, count = urllib.parse.urlsplit(server.url), random.Random(seed), 0
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    with contextlib.closing(writer):
        while time.monotonic() < until or count < 3:
            job = chance.choices(list(MIX), list(MIX.values()))[0](chance.randrange(1, 10**6))
            writer.write(request_bytes(server, job.path, job.body, headers=[f"Content-Type: {job.content_type}"]))
            reply = await asyncio.wait_for(read_reply(reader), 120)
            job.check(reply.status, reply.content)
            count += 1
    return count


async def ask_and_watch(users, connections, seconds):
    until, resident = time.monotonic() + seconds, []
    asking = asyncio.gather(*(keep_asking(users[seed % len(users)], seed, until) for seed in range(connections)))
    while not resident or (time.monotonic() < until and not asking.done()):
        resident.append((await asyncio.to_thread(users[0].metrics))["resident_memory_bytes"] / MIB)
        await asyncio.sleep(seconds / 100)
    return sum(await asking), resident


def mixed(quick):
    connections, seconds = (200, 3) if quick else (1000, 300)
    with many_users(30) as users:
        count, resident = asyncio.run(ask_and_watch(users, connections, seconds))
    step = -(-len(resident) // 5)
    medians = [round(statistics.median(resident[at : at + step])) for at in range(0, len(resident), step)]
    yield f"{connections} connections for {seconds} s: {count} replies, none wrong or lost"
    yield f"resident MiB, the median of each fifth of the time: {medians}"


def repeat_with_curl(server, words, stop):
    """Gives the status of each request that was not still under way at the stop."""
    command = ["curl", "-s", "--noproxy", "*", "--max-time", "300", "-o", "/dev/null", "-w", "%{http_code}"]
    command += ["-H", f"Authorization: Bearer {server.token}", server.url + words[0], *words[1:]]
    statuses = []
    while not stop.is_set():
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as curl:
            while curl.poll() is None and not stop.wait(0.05):
                pass
            statuses += [] if curl.poll() is None else [curl.stdout.read()]
            curl.kill()
    return statuses


@contextlib.contextmanager
def flooding(server, each, body_mib):
    """The largest table, body and check, each on several connections."""
    stop = threading.Event()
    with tempfile.TemporaryDirectory() as folder, concurrent.futures.ThreadPoolExecutor(3 * each) as pool:
        vectors, check = Path(folder, "vectors"), Path(folder, "check")
        row = b"[0.8414709848078965, -0.5403023058681398, 0.1411200080598672],".ljust(64)
        with vectors.open("wb") as file:
            file.writelines([b"[", *[row * (MIB // 64)] * (body_mib - 1), b"[1,2,3]]"])
        check.write_text(json.dumps(ENDLESS_CHECK))
        kinds = [[LARGEST_TABLE], ["/v1/norm", "-X", "POST", "-T", vectors], ["/v1/check", "-d", f"@{check}"]]
        floods = [pool.submit(repeat_with_curl, server, words, stop) for words in kinds * each]
        try:
            yield
        finally:
            stop.set()
        assert {status for flood in floods for status in flood.result()} <= {"200", "429"}


def flood(quick):
    each, body_mib, seconds = (2, 16, 1) if quick else (8, 1024, 3)
    with shared() as (ada, bob):
        backends = ("auto", "gpu") if ada.devices()["devices"] else ("auto",)
        asked = {f"16 vectors, backend {name}": jobs.norms(7).on(name) for name in backends}
        asked["200,000 vectors"] = jobs.norms(7, 200_000)
        for name, job in asked.items():
            yield f"{name}, alone: {jobs.spread(jobs.time_ms(ada, job, 0.3))}"
        with flooding(bob, each, body_mib):
            wait_for(lambda: ada.metrics()['user_requests_in_flight{user="bob"}'] > 2 * each)
            for name, job in asked.items():
                yield f"{name}, beside {3 * each} largest jobs: {jobs.spread(jobs.time_ms(ada, job, seconds))}"


def has_settled(server):
    before = server.devices()
    time.sleep(0.3)
    return server.devices() == before and not any(gpu["pool"]["busy"] for gpu in before["devices"]) and before


def stalled(quick):
    count = 20 if quick else 200
    start = b"[" + b"[1,2,3]," * 200_000
    with many_users(9) as (other, *careless), contextlib.ExitStack() as stack:
        asked = {"16 vectors": jobs.norms(7), "200,000 vectors": jobs.norms(7, 200_000)}
        alone = {name: jobs.spread(jobs.time_ms(other, job, 0.3 if quick else 2)) for name, job in asked.items()}
        idle = other.metrics()["resident_memory_bytes"]
        for number in range(count):
            stack.enter_context(begin(careless[number % 8], "/v1/norm", start, length=1 << 30))
            stack.enter_context(begin(careless[number % 8], LARGEST_TABLE))
        state = wait_for(lambda: has_settled(other))
        metrics = other.metrics()
        assert sum(value for name, value in metrics.items() if "in_flight" in name) == 2 * count
        yield f"{count} stalled uploads and {count} stalled downloads, and no pool context is held"
        for name, memory in [
            ("host", state["cpu"]["memory"]),
            *((gpu["name"], gpu["memory"]) for gpu in state["devices"]),
        ]:
            assert memory["used_bytes"] <= memory["budget_bytes"]
            yield f"{name}: {memory['used_bytes'] // MIB} MiB of a budget of {memory['budget_bytes'] // MIB}"
        yield f"resident memory grew by {(metrics['resident_memory_bytes'] - idle) / MIB:.0f} MiB"
        for name, job in asked.items():
            yield f"{name}: {jobs.spread(jobs.time_ms(other, job, 0.3 if quick else 2))}; alone: {alone[name]}"
