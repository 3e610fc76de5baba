"""Checks of schemes, and how checks and users' code live within the server's limits."""

import collections
import concurrent.futures
import time

import pytest
from daemon import running
from test_map import random_launch, rows_of

OWN_INDEX = "blockIdx.x * blockDim.x + threadIdx.x"
SMALL = {"grid": 2, "block": 32, "index": OWN_INDEX}
BOMB = SMALL | {"code": ["#define M0 1", *(f"#define M{n + 1} (M{n} + M{n})" for n in range(40))], "index": "M40"}
COUNTED = """__global__ void repeat(int *x, unsigned rounds, unsigned step) {
  for (unsigned i = 0; i < rounds; i += step)
    x[(blockIdx.x * blockDim.x + threadIdx.x) ^ (i & 1)] = i;
}"""
# Faults all over a buffer of 2^20 elements: in the last block of each 1,000, threads collide in pairs, and the last
# thread of each 3,000 reads an element of the next block.
SCATTERED = {
    "grid": 16384,
    "block": 64,
    "source": """__global__ void scatter(int *x) {
  int i = (gridDim.x - 1 - blockIdx.x) * blockDim.x + threadIdx.x, block = i / 64, seen = 0;
  if (block % 3000 == 2999 && threadIdx.x == 63) seen = x[i + 1];
  x[block % 1000 == 999 ? i & ~1 : i] = seen;
}""",
    "args": [{"name": "x", "length": 2**20 - 3}],
}
FOLDED = {"grid": 16384, "block": 256, "index": f"({OWN_INDEX}) / 2 * 5 + 7", "size": 10_000_000}


def check(server, request, backend="cpu"):
    reply = server.call("/v1/check", request, backend=backend)
    assert reply.status == 200, reply.content
    return reply.json


def repeat(rounds, step=1, grid=1):
    arguments = [{"name": "x", "length": 32 * grid, "expect": "in_bounds"}, rounds, step]
    return {"grid": grid, "block": 32, "source": COUNTED, "args": arguments}


def assert_is_well(server):
    server.wait_until_idle()
    assert check(server, SMALL | {"code": f"// {time.monotonic_ns()}"})["verdict"] == "ok"


def summary_of(reply):
    return {
        each["kind"]: (
            each["count"],
            each["index"],
            [(who["block"][0], who["thread"][0]) for who in each["threads"]],
        )
        for each in reply["findings"]
    }


@pytest.mark.parametrize("seed", range(18))
def test_a_scheme_is_correct_under_its_defaults(server, backend, seed):
    launch = random_launch(seed)
    if "extent" in launch:
        covered = [g * b for g, b in zip(launch["grid"], launch["block"], strict=True)]
        launch["extent"] = list(map(min, launch["extent"], covered))
    indices = [row["index"] for row in rows_of(**launch)]
    active = [index for index in indices if index is not None]
    reply = check(server, launch, backend)
    counts = reply["buffers"]["index"]
    assert (reply["verdict"], reply["threads"]) == ("ok", len(indices))
    assert (counts["accesses"], counts["min"], counts["max"]) == (len(active), 0, max(active))
    assert (counts["out_of_bounds"], counts["collisions"]) == (0, len(active) - len(set(active)))
    assert counts["gaps"] == counts["length"] - len(set(active))
    assert "pitch" in launch or (counts["gaps"], reply["findings"]) == (0, [])
    assert backend == "gpu" or "compile_ms" not in reply["timings"]


@pytest.mark.parametrize("expect", ["one_to_one", "unique", "in_bounds"])
@pytest.mark.parametrize("seed", range(12))
def test_a_scheme_is_held_to_its_size_and_expectation(server, backend, seed, expect):
    launch = random_launch(seed)
    owners = collections.defaultdict(list)
    for row in rows_of(**launch):
        owners[row["index"]].append({part: [row[f"{part}_{a}"] for a in "xyz"] for part in ("block", "thread")})
    owners.pop(None, None)
    for size in (max(owners) * 2 // 3, max(owners) + 1, max(owners) + 4):
        faults = {
            "out_of_bounds": [index for index in owners if index >= size for _ in owners[index]],
            "collision": [index for index in owners if index < size for _ in owners[index][1:]],
            "gap": [index for index in range(size) if index not in owners],
        }
        severities = {"out_of_bounds": "error"}
        if expect != "in_bounds":
            severities |= {"collision": "error", "gap": "error" if expect == "one_to_one" else "warning"}
        witnesses = {"out_of_bounds": 1, "collision": 2, "gap": 0}
        wanted = {
            kind: (severity, len(where), min(where), owners.get(min(where), [])[: witnesses[kind]])
            for kind, severity in severities.items()
            if (where := faults[kind])
        }
        reply = check(server, launch | {"size": size, "expect": expect}, backend)
        counts = reply["buffers"]["index"]
        assert [counts[name] for name in ("out_of_bounds", "collisions", "gaps")] == list(map(len, faults.values()))
        assert wanted == {
            each["kind"]: (each["severity"], each["count"], each["index"], each["threads"])
            for each in reply["findings"]
        }
        assert reply["verdict"] == ("faulty" if any(each[0] == "error" for each in wanted.values()) else "ok")


def test_a_launch_that_falls_short_of_its_extent_leaves_gaps(server):
    reply = check(server, {"grid": [2, 2], "block": [4, 4], "extent": [10, 7]})
    assert (reply["verdict"], summary_of(reply)) == ("faulty", {"gap": (2 * 7, 8, [])})


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("/v1/check", {"grid": 2, "block": 32}),
        ("/v1/check", SMALL),
        ("/v1/check", repeat(1)),
        ("/v1/map", SMALL),
        ("/v1/map", repeat(1)),
        ("/v1/locate", SMALL | {"indices": [0]}),
        ("/v1/locate", repeat(1) | {"indices": [0]}),
    ],
)
def test_the_cpu_never_stands_in_silently_and_takes_small_jobs(server, path, fields):
    reply = server.call(path, fields, backend="gpu")
    if server.devices()["devices"]:
        assert reply.json["backend"] == "gpu"
    else:
        reply.problem(501, "no_gpu")
    assert server.call(path, fields).json["backend"] == "cpu"


def test_code_is_compiled_once_for_any_launch_and_arguments():
    formula = SMALL | {"code": f"if ({OWN_INDEX} >= n) return;"}
    with running() as server:
        for first, second, accesses in [
            (formula | {"params": {"n": 64}}, formula | {"grid": 5, "params": {"n": 99}}, 99),
            (repeat(1), repeat(3, grid=2), 3 * 64),
        ]:
            assert check(server, first)["timings"]["compile_ms"] > 0
            reply = check(server, second)
            assert "compile_ms" not in reply["timings"]
            assert [each["accesses"] for each in reply["buffers"].values()] == [accesses]
            assert "compile_ms" not in server.call("/v1/map", second).json["timings"]


def test_a_private_file_cannot_be_included(server, tmp_path):
    private = tmp_path / "private.h"
    private.write_text("#error swordfish\n")
    for request in (
        {"grid": 1, "block": 1, "source": f'\n#include "{private}"\n__global__ void idle() {{}}'},
        SMALL | {"code": f"\n#include <{private}>"},
    ):
        reply = server.call("/v1/check", request)
        assert reply.problem(422, "compile_error")["line"] == 2
        assert b"swordfish" not in reply.content
    assert_is_well(server)


def test_a_deadline_ends_a_compile(server):
    reply = server.call("/v1/check", BOMB, headers=["Request-Timeout: 0.2"])
    assert "Request-Timeout" in reply.problem(422, "too_much_work")["detail"]
    assert_is_well(server)


def test_a_macro_bomb_meets_a_limit_of_the_compiler():
    with running("--max-compile-time", "1") as server:
        problem = server.call("/v1/check", BOMB).problem(422, "too_much_work")
        assert "--max-compile-" in problem["detail"]
        assert_is_well(server)


def test_a_thread_past_the_step_limit_is_named(backend):
    with running("--max-steps", "10000") as server:
        assert check(server, repeat(100), backend)["verdict"] == "ok"
        for request in (repeat(100_000), repeat(1, step=0), repeat(1, step=0, grid=2**20)):
            reply = check(server, request, backend)
            (finding,) = reply["findings"]
            assert (reply["verdict"], finding["kind"], finding["line"]) == ("incomplete", "unknown", 2)
            assert "--max-steps" in finding["message"]
            for path, fields in {"/v1/map": {}, "/v1/locate": {"indices": [0]}}.items():
                assert (
                    "--max-steps"
                    in server.call(path, request | fields, backend=backend).problem(422, "too_much_work")["detail"]
                )
        assert_is_well(server)


@pytest.mark.parametrize("loop", ["for (;;) {}", "while (i != 1) i += 2;", "again: goto again;"])
def test_an_endless_loop_leaves_the_server_well(server, backend, loop):
    reply = check(
        server, {"grid": 1, "block": 1, "code": f"unsigned i = 2 * threadIdx.x;\n{loop}", "index": "i"}, backend
    )
    assert (reply["verdict"], [each["kind"] for each in reply["findings"]]) == ("incomplete", ["unknown"])
    assert_is_well(server)


def test_a_launch_past_the_thread_limit_is_refused():
    with running("--max-check-threads", "64") as server:
        assert check(server, SMALL)["verdict"] == "ok"
        for path, request in [
            ("/v1/check", {"grid": 65, "block": 1}),
            ("/v1/check", SMALL | {"grid": 3}),
            ("/v1/check", repeat(1, grid=3)),
            ("/v1/locate", SMALL | {"grid": 3, "indices": [0]}),
        ]:
            assert "--max-check-threads" in server.call(path, request).problem(422, "too_much_work")["detail"]
        assert server.call("/v1/map", SMALL | {"grid": 3}, offset=94).json["columns"]["index"] == [94, 95]


def test_a_check_past_the_time_limit_is_refused(backend):
    slow = repeat(100_000, grid=2**20)
    with running("--max-compute", "300") as server:
        for path, request in [("/v1/check", slow), ("/v1/locate", slow | {"indices": [0]})]:
            started = time.monotonic()
            assert (
                "--max-compute"
                in server.call(path, request, backend=backend).problem(422, "too_much_work")["detail"]
            )
            assert time.monotonic() - started < 10
        assert_is_well(server)


def test_a_stop_does_not_wait_for_a_long_check():
    with concurrent.futures.ThreadPoolExecutor(1) as client, running() as server:
        assert check(server, repeat(1))["verdict"] == "ok"
        server.wait_until_idle()
        client.submit(server.call, "/v1/check", repeat(100_000, grid=2**20))
        deadline = time.monotonic() + 10
        while not server.devices()["cpu"]["requests"]:
            assert time.monotonic() < deadline
        server.process.terminate()
        assert server.process.wait(10) == 0  # replies in flight get 3 s


@pytest.mark.parametrize(
    "flags", [("--threads", "1"), ("--threads", "4"), ("--threads", "2", "--max-host-memory", "4M")], ids=" ".join
)
def test_threads_and_memory_change_no_count_or_witness(backend, flags):
    """With 4 MiB a pass has room for 1 MiB, which is less than a bit for each element of the formula."""
    with running(*flags) as server:
        last = 16383  # the block that has the lowest elements
        assert summary_of(check(server, SCATTERED, backend)) == {
            "collision": (16 * 32, 999 * 64, [(last - 999, 0), (last - 999, 1)]),
            "race": (5, 3000 * 64, [(last - 3000, 0), (last - 2999, 63)]),
            "out_of_bounds": (3, 2**20 - 3, [(0, 61)]),
            "gap": (16 * 32, 999 * 64 + 1, []),
        }
        inside = len(range(7, 10_000_000, 5))
        assert summary_of(check(server, FOLDED, backend)) == {
            "collision": (inside, 7, [(0, 0), (0, 1)]),
            "out_of_bounds": (2**22 - 2 * inside, 7 + 5 * inside, [divmod(2 * inside, 256)]),
            "gap": (10_000_000 - inside, 0, []),
        }


@pytest.mark.parametrize(
    ("index", "meaning"),
    [
        ("(unsigned char)(t + 3 * i)", lambda t, i: (t + 3 * i) % 256),
        ("(short)(t + 200 * i)", lambda t, i: (t + 200 * i + 2**15) % 2**16 - 2**15),
        ("(int)(t + 9000000u * i)", lambda t, i: (t + 9000000 * i + 2**31) % 2**32 - 2**31),
        ("700u - t - 2u * i", lambda t, i: (700 - t - 2 * i) % 2**32),
        ("(unsigned)(i - 90) < 300u ? t : i - t", lambda t, i: t if 90 <= i < 390 else i - t),
        ("min(5 * i, 1000 + t)", lambda t, i: min(5 * i, 1000 + t)),
        ("i * t", lambda t, i: i * t),
        ("i * i", lambda _, i: i * i),
    ],
)
def test_a_long_loop_is_exact_where_its_index_wraps_or_bends(server, backend, index, meaning):
    source = f"""__global__ void add(const char *x, int *sums, int rounds) {{
      for (int t = threadIdx.x, i = 0; i < rounds; i++) sums[t] += x[{index}];
    }}"""
    request = {"grid": 1, "block": 20, "source": source, "args": [{"length": 1010}, {"length": 20}, 500]}
    read = [meaning(t, i) for t in range(20) for i in range(500)]
    counts = check(server, request, backend)["buffers"]["x"]
    assert (counts["accesses"], counts["min"], counts["max"]) == (len(read), min(read), max(read))
    assert counts["out_of_bounds"] == sum(not 0 <= each < 1010 for each in read)


def test_a_check_of_small_blocks_ends_with_the_first_that_stalls(backend):
    code = "unsigned i = 0;\nwhile (i < 50) i += blockIdx.x % 100 != 97 || threadIdx.x != 1;"
    request = {"grid": 500, "block": 3, "code": code, "index": f"{OWN_INDEX} + i - 50"}
    with running("--max-steps", "10000") as server:
        reply = check(server, request, backend)
    (finding,) = reply["findings"]
    assert (reply["threads_checked"], reply["buffers"]["index"]["accesses"]) == (98 * 3, 98 * 3 - 1)
    assert (finding["count"], finding["threads"]) == (1, [{"block": [97, 0, 0], "thread": [1, 0, 0]}])


def test_a_thread_that_halts_before_its_write_still_races_by_its_read(server, backend):
    source = """__global__ void halve(int *x) {
      int *pair = x + threadIdx.x / 2, held = *pair;
      *pair = held + 6 / (threadIdx.x % 2);
    }"""
    reply = check(server, {"grid": 1, "block": 8, "source": source, "args": [{"length": 4}]}, backend)
    assert {each["kind"]: each["count"] for each in reply["findings"]} == {"division_by_zero": 4, "race": 4}


def test_a_flag_that_a_grid_reads_between_many_of_its_barriers_is_traced(server, backend):
    source = """#include <cooperative_groups.h>
    __global__ void poll(int *flag, int *sums, int rounds) {
      int me = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
      for (int i = 0; i < rounds; i++) {
        sum += *flag;
        cooperative_groups::this_grid().sync();
      }
      sums[me] = sum + *flag;
      if (me == 4095) *flag = 1;
    }"""
    request = {"grid": 16, "block": 256, "source": source, "args": [{"length": 1}, {"length": 4096}, 300]}
    assert summary_of(check(server, request, backend)) == {"race": (1, 0, [(0, 0), (15, 255)])}


def test_a_page_of_a_long_block_takes_only_its_own_memory(backend):
    with running("--max-host-memory", "16M") as server:
        page = server.call("/v1/map", repeat(100_000), offset=299_998, limit=4, backend=backend).json["columns"]
    assert (page["thread"], page["index"]) == ([2, 2, 3, 3], [2, 3, 3, 2])


def test_blocks_whose_warps_meet_in_different_rounds_are_told_apart(server, backend):
    source = """__global__ void swap(int *x) {
      __shared__ int tile[32];
      for (int t = threadIdx.x, i = 0; i < 3; i++) {
        if (i == 0) tile[t] = t;
        if (i == 2 * blockIdx.x) __syncwarp();
        if (i == 1) x[blockIdx.x * 32 + t] = tile[t ^ 1];
      }
    }"""
    reply = check(server, {"grid": 2, "block": 32, "source": source, "args": [{"length": 64}]}, backend)
    assert summary_of(reply) == {"race": (32, 0, [(1, 0), (1, 1)])}


def test_blocks_that_halt_in_different_rounds_are_told_apart(server, backend):
    source = """__global__ void fill() {
      __shared__ int tile[32];
      for (int i = 0; i < 100; i++) {
        tile[threadIdx.x] = i;
        assert(i != 10 * blockIdx.x);
      }
    }"""
    reply = check(server, {"grid": 8, "block": 32, "source": source, "args": []}, backend)
    assert reply["buffers"]["tile"]["accesses"] == sum(32 * (10 * block + 1) for block in range(8))


def test_small_blocks_with_large_local_arrays_take_little_memory():
    code = "int a[100000];\nfor (int i = 0; i < 50; i++) a[i * 3] = i;"
    request = {"grid": 40, "block": 1, "code": code, "index": "a[blockIdx.x * 3]"}
    with running("--max-host-memory", "16M", "--threads", "2") as server:
        assert check(server, request)["verdict"] == "ok"
