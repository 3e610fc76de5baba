"""Processes that die under load."""

import collections
import concurrent.futures
import contextlib
import dataclasses
import http.client
import itertools
import os
import shutil
import signal
import socket
import subprocess
import threading
import time

from daemon import ROOT, running, wait_for
from faults import faulty
from lab import token_file

from . import jobs

HAPROXY = shutil.which("haproxy") or shutil.which("/usr/sbin/haproxy")
ANSWERED, REFUSED, UNANSWERED, BROKEN, RETRY = (
    "answered rightly",
    "connection refused",
    "closed before a reply",
    "visibly broken off",
    "told to retry",
)


def outcome_of(server, client, job):
    """A wrong or silently short reply fails the trial."""
    reply = None
    try:
        reply = job.send(client, server)
        content = reply.read()
    except ConnectionRefusedError:
        return REFUSED
    except (ConnectionError, http.client.IncompleteRead):
        client.close()
        return BROKEN if reply else UNANSWERED
    if reply.status == 503 and "Retry-After" in reply.headers:
        return RETRY
    job.check(reply.status, content)
    return ANSWERED


@contextlib.contextmanager
def under_load(server, backend="auto"):
    """Gives a count of outcomes, which is filled in at the end. Half the clients keep their connection."""
    outcomes, stop = collections.Counter(), threading.Event()
    choices = [
        job.on(backend)
        for k in range(1, 6)
        for job in (jobs.norms(k), jobs.norms(k, 15_000), jobs.table(k, 200_000))
    ]

    def keep_asking(number):
        seen = []
        with server.client() as client:
            for job in itertools.islice(itertools.cycle(choices), number, 200_000):
                if stop.is_set():
                    break
                seen.append(outcome_of(server, client, job))
                if number % 2:
                    client.close()
        return seen

    with concurrent.futures.ThreadPoolExecutor(6) as pool:
        seen = pool.map(keep_asking, range(6))
        try:
            yield outcomes
        finally:
            stop.set()
        outcomes.update(itertools.chain(*seen))


def strike_and_time(server, times, strike):
    """The time runs from the strike until a new process has given a right answer, on a GPU if there is one."""
    backend = "gpu" if server.devices()["devices"] else "cpu"
    job, seconds = jobs.norms(7).on(backend), []

    def is_back(old):
        with server.client() as client:
            if outcome_of(server, client, job) != ANSWERED:
                return False
            return any("listening on" in line for line in server.log[old:])

    with under_load(server, backend) as outcomes:
        for _ in range(times):
            time.sleep(0.3)
            pid, lines, began = server.serving_pid(), len(server.log), time.monotonic()
            strike(pid)
            wait_for(lambda lines=lines: is_back(lines))
            seconds.append(time.monotonic() - began)
            assert server.serving_pid() != pid and server.call("/readyz").status == 200
    assert outcomes[ANSWERED] and not outcomes[REFUSED]
    yield f"answering on the {backend} again after {', '.join(f'{each:.3f}' for each in seconds)} s"
    yield f"other requests meanwhile: {dict(outcomes)}; none refused, wrong or silently short"


def killed(quick):
    times = 2 if quick else 3
    with running("--request-log", "none", restarts=times) as server:
        yield from strike_and_time(server, times, lambda pid: os.kill(pid, signal.SIGKILL))


def illegal_address(quick):
    times = 1 if quick else 2
    with faulty("--request-log", "none", restarts=times) as (server, _):

        def strike(_):
            reply = server.call("/v1/probe", {"grid": 1, "block": 1})
            assert "illegal memory access" in reply.problem(503, "unavailable")["detail"]

        yield from strike_and_time(server, times, strike)


@contextlib.contextmanager
def haproxy_before(daemons):
    with socket.create_server(("127.0.0.1", 0)) as front:
        addresses = {f"REPLICA_{n}": each.url.removeprefix("http://") for n, each in enumerate(daemons, 1)}
        with subprocess.Popen(
            [HAPROXY, "-q", "-db", "-n", "200", "-f", ROOT / "deploy/haproxy.cfg"],
            env=addresses | {"FRONT": f"fd@{front.fileno()}"},
            pass_fds=[front.fileno()],
        ) as proxy:
            try:
                yield dataclasses.replace(daemons[0], url=f"http://127.0.0.1:{front.getsockname()[1]}")
            finally:
                proxy.kill()


def replicas(quick):
    rounds, total = 1 if quick else 10, collections.Counter()
    for _ in range(rounds):
        with token_file("ada") as (file, tokens), contextlib.ExitStack() as stack:
            flags = ("--tokens", file, "--devices", "none")
            daemons = [stack.enter_context(running(*flags, token=tokens[0])) for _ in range(3)]
            with haproxy_before(daemons) as front, under_load(front) as outcomes:
                wait_for(
                    lambda all_three=daemons: all(
                        sum("/v1/" in line for line in each.log) > 20 for each in all_three
                    )
                )
                daemons[0].process.kill()
                daemons[0].exit_status = daemons[0].process.wait()
                time.sleep(1.5)
        assert outcomes[ANSWERED] and set(outcomes) <= {ANSWERED, BROKEN}, outcomes
        total += outcomes
    yield f"one of three replicas killed, {rounds} times: {dict(total)}; none lost before its reply began"
