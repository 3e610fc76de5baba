"""The headline jobs, end to end over HTTP, beside the peers and the bare wire."""

import contextlib
import io
import sys
from pathlib import Path

import numpy as np
import orjson
from harness import (
    BUILD,
    NPY,
    json_job,
    norm_job,
    npy_job,
    print_table,
    serve,
    serve_gridlens_to_a_lab,
    show_ms,
    vectors,
)

ROUNDS = 3
PEERS = ("simdjson", "FastAPI")


def list_jobs():
    """Each job with its clients, the peers that do it, and its targets: on a GPU, and without one."""
    million = norm_job(1_000_000)
    small_table = json_job("/v1/map", {"grid": [2, 2], "block": [4, 4]})
    large_table = json_job("/v1/map", {"grid": [256, 256], "block": [16, 16], "columns": ["index"]})
    return [
        ("1,000,000 vectors", million, 1, PEERS, ("simdjson", 6), 1.5),
        ("the same, 8 clients", million, 8, PEERS[:1], ("simdjson", 5), None),
        ("10,000 vectors", norm_job(10_000), 1, PEERS, ("simdjson", 4), None),
        ("16 vectors", norm_job(16), 1, PEERS, ("wire", 1.5), None),
        ("table of 64 threads", small_table, 1, PEERS[1:], ("wire", 1.5), None),
        ("10,000,000 vectors, .npy", npy_job(vectors(10_000_000)), 1, PEERS[1:], ("FastAPI", 4), 1.5),
        ("index of 2^24 threads", large_table, 1, PEERS[1:], ("FastAPI", 4), 1.5),
    ]


def results_of(job, reply):
    if job.content_type == NPY:
        return np.load(io.BytesIO(reply))
    document = orjson.loads(reply)
    if "from_shared" in document:
        return np.r_[document["values"], document["from_shared"], document["shared_reads"]]
    return np.array(document["norms"] if "norms" in document else document["columns"]["index"])


def check_agreement(servers, job, peers):
    """Gives the length of our reply, once every peer has given the same results."""
    ours = servers["gridlens"].time(job, seconds=0, keep_reply=True)["reply"]
    expected = results_of(job, ours)
    for peer in peers:
        theirs = results_of(job, servers[peer].time(job, seconds=0, keep_reply=True)["reply"])
        np.testing.assert_allclose(theirs, expected, rtol=1e-15, equal_nan=False)
    return len(ours)


def measure(servers, job, clients, peers):
    """Gives each contender's middle round, as milliseconds a request. The rounds take turns."""
    reply_bytes = check_agreement(servers, job, peers)
    jobs = {"gridlens": job, "wire": job.at(f"/{reply_bytes}")} | dict.fromkeys(peers, job)
    rounds = {name: [] for name in jobs}
    for _ in range(ROUNDS):
        for name, each in jobs.items():
            figures = servers[name].time(each, clients, seconds=0.3 if clients == 1 else 0.8)
            rounds[name].append(figures["ms"] if clients == 1 else 1000 / figures["per_second"])
    return {name: sorted(times) for name, times in rounds.items()}


def judge(ms, target):
    peer, factor = target
    if peer == "wire":
        ratio = ms["gridlens"] / ms["wire"]
        return f"{ratio:.2f}x the wire's time (target {factor}: {'met' if ratio <= factor else 'MISSED'})"
    ratio = ms[peer] / ms["gridlens"]
    return f"{ratio:.1f}x {peer} (target {factor}: {'met' if ratio >= factor else 'MISSED'})"


def show(times, clients):
    middle = times[len(times) // 2]
    text = show_ms(middle) if clients == 1 else f"{1000 / middle:.0f} a second"
    return f"{text} ±{(times[-1] - times[0]) / 2 / middle:.0%}"


def measure_all(servers, jobs, has_gpu):
    for name, job, clients, peers, target, cpu_factor in jobs:
        times = measure(servers, job, clients, peers)
        ms = {who: each[len(each) // 2] for who, each in times.items()}
        goal = target if has_gpu else cpu_factor and (min(peers, key=ms.get), cpu_factor)
        cells = [show(times[who], clients) if who in times else "" for who in servers]
        yield [name, *cells, judge(ms, goal) if goal else ""]
        if job.content_type == NPY:
            plain = servers["FastAPI"].time(job.at("/plain/norm"), seconds=0.3)["ms"]
            yield [
                "the same, FastAPI as usually written",
                "",
                "",
                show_ms(plain),
                "",
                f"{plain / ms['gridlens']:.1f}x",
            ]


@contextlib.contextmanager
def serve_all(peers, has_gpu):
    """Gives gridlens, these peers and the wire by their names."""
    commands = {
        "simdjson": [BUILD / "bench_simdjson"],
        "FastAPI": [sys.executable, Path(__file__).with_name("peer_fastapi.py"), "gpu" if has_gpu else "cpu"],
        "wire": [BUILD / "bench_wire"],
    }
    with contextlib.ExitStack() as stack:
        servers = {"gridlens": stack.enter_context(serve_gridlens_to_a_lab())}
        yield servers | {name: stack.enter_context(serve(*commands[name])) for name in (*peers, "wire")}


def print_jobs(title, jobs, peers, has_gpu):
    with serve_all(peers, has_gpu) as servers:
        print_table(title, ["job", *servers, "result"], measure_all(servers, jobs, has_gpu))


def run(has_gpu):
    print_jobs("Beside the peers", list_jobs(), PEERS, has_gpu)
