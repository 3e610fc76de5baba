"""Users' code on the GPU against the CPU: every count, witness, message and row must be the same."""

import concurrent.futures

import pytest
from daemon import running, wait_for
from test_check import FOLDED, OWN_INDEX, SCATTERED, repeat
from test_kernels import FORMS

PLACE = "unsigned x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n"
MORTON = "unsigned m = 0;\n" + "".join(
    f"m |= (x >> {i} & 1) << {2 * i} | (y >> {i} & 1) << {2 * i + 1};\n" for i in range(11)
)
SQUARE = {"grid": [64, 256], "block": [32, 8], "code": PLACE}
ODD = {"grid": [101, 37, 5], "block": [7, 11, 3]}


def kernel(body, grid, block, length, element="float", **buffer):
    return {
        "grid": grid,
        "block": block,
        "source": f"__global__ void k({element} *x) {{\nint i = {OWN_INDEX};\n{body}\n}}",
        "args": [{"name": "x", "length": length} | buffer],
    }


# Launches of 2^22 threads or more are walked along the axis that suits them.
SUBJECTS = {
    "large_row_major": SQUARE | {"index": "y * 2048 + x"},
    "large_transposed": SQUARE | {"index": "x * 2048 + y"},
    "large_morton": SQUARE | {"code": PLACE + MORTON, "index": "m"},
    "large_backwards": SQUARE | {"index": "(2047 - (int)y) * 2047 - (int)x"},
    "large_scrambled": SQUARE | {"index": "(y * 2048 + x) * 2654435761u % 4000037"},
    "large_folded": FOLDED,
    "large_thread_major": ODD | {"scheme": "thread_major"},
    "large_pitched": ODD | {"extent": [700, 400, 15], "pitch": 701},
    "large_block": ODD | {"scheme": "block", "expect": "unique"},
    "large_scattered": SCATTERED,
    "large_classes": kernel(
        "__shared__ float s[32];\nif (blockIdx.x % 50000 == 49999) s[threadIdx.x / 2] = 1;\nx[i] = s[0];",
        150000,
        32,
        4800000,
    ),
    "one_thread": kernel("x[i] = 1;", 1, 1, 1),
    "no_access": kernel("", 3, 33, 5),
    "divides": {"grid": 9, "block": 50, "index": f"1000 / (int)({OWN_INDEX} - 333)"},
    "misaligned": kernel("*(float2 *)(x + 3 * i) = {1, 2};", 40, 100, 11999),
    "part_of_each_element": kernel("if (i % 7) x[i].y = 1;", 40, 100, 4000, "float3", expect="one_to_one"),
    "may_write": kernel("if (x[i] > 0) x[i] = 0;", 40, 100, 4000, expect="one_to_one"),
    "adds_in_a_loop": kernel("for (int j = 0; j <= i % 5; j++) x[i] += 1;", 40, 100, 4000),
    "shuffles": kernel("x[__shfl_down_sync(~0u, i, 3) + __popc(__ballot_sync(~0u, i % 3))] = 1;", 40, 75, 3000),
    "shuffles_from_a_halted_lane": kernel(
        "int t = threadIdx.x, q = 10 / (t - 3), j = 0;\nfor (; j < (t == 3 || t == 40 ? 9 : 2); j++) x[i] = q;\n"
        "x[__shfl_sync(~0u, j, 3) + i - 9] = 1;",
        2,
        64,
        2000,
    ),
    "local_array": kernel(
        "int a[9];\nfor (int j = 0; j < 9; j++) a[j * 2 % 9] = i + j;\nx[a[i % 10]] = 1;", 40, 100, 4000
    ),
    "skips_a_barrier": kernel("if (i != 3777) __syncthreads();\nx[i] = 1;", 40, 100, 4000),
    "returns_before_a_barrier": kernel("if (i >= 3777) return;\n__syncthreads();\nx[i] = 1;", 40, 100, 3777),
    "stalls_later": kernel("for (int j = 0; j != 2; j += i < 2345 ? 1 : 4) x[i] = 1;", 40, 100, 4000),
    "stalls": repeat(1, step=0, grid=300),
}
QUESTIONS = {
    "check": {},
    "access": {},
    "map": {"offset": 2300, "limit": 1500},
    "locate": {"indices": [3999, 0, -1, 77, 77, 2**40, 4_000_001], "from_block": 0},
}


@pytest.fixture(scope="module")
def brief_server(gpu):
    with running("--max-steps", "200000") as server:
        yield server


def assert_backends_agree(server, path, request):
    answers = []
    for backend in ("cpu", "gpu"):
        reply = server.call(path, request, backend=backend)
        answer = reply.json
        if reply.status == 200:
            assert answer.pop("backend") == backend
            del answer["device"], answer["timings"]
        else:
            assert "field" not in answer["detail"] and reply.status == 422, answer
        answers.append(answer)
    assert answers[0] == answers[1]


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("name", SUBJECTS)
def test_the_gpu_agrees(brief_server, name, question):
    request = SUBJECTS[name] | QUESTIONS[question]
    for field in () if question == "check" else ("size", "expect"):
        request.pop(field, None)
    assert_backends_agree(brief_server, f"/v1/{question}", request)


@pytest.mark.parametrize("form", FORMS, ids=[form.name for form in FORMS])
def test_the_gpu_agrees_on_real_kernels(server, gpu, form):
    assert_backends_agree(server, "/v1/check", form.request)
    if not form.is_faulty:
        assert_backends_agree(server, "/v1/access", form.request)


def test_the_gpu_agrees_on_a_large_sample(server, gpu):
    request = {"grid": [5000, 3001], "block": [8, 32], "code": PLACE, "index": "x * 96033ULL + y"}
    assert server.call("/v1/access", request).json["sampled"]
    assert_backends_agree(server, "/v1/access", request)


def test_auto_takes_the_gpu_only_for_a_large_launch(server, gpu):
    for blocks, backend in [(4, "cpu"), (2**25, "gpu")]:
        request = {"grid": blocks, "block": 1024, "index": "blockIdx.x * 1024ULL + threadIdx.x"}
        reply = server.call("/v1/check", request).json
        assert (reply["verdict"], reply["backend"]) == ("ok", backend)


def test_auto_moves_a_repeated_check_to_the_gpu_without_waiting_for_the_compile(server, gpu):
    request = {"grid": 2**16, "block": 1024, "index": "(blockIdx.x * 1024 + threadIdx.x) ^ 0x2345"}
    replies = [server.call("/v1/check", request).json]
    wait_for(lambda: replies.append(server.call("/v1/check", request).json) or replies[-1]["backend"] == "gpu")
    assert replies[0]["backend"] == "cpu" and "compile_ms" not in replies[-1]["timings"]
    assert {reply["verdict"] for reply in replies} == {"ok"}


def test_auto_leaves_loops_that_leap_to_the_cpu_although_the_gpu_has_the_kernel(server, gpu):
    source = """__global__ void sum(float *y, const float *x, int n) {
      int t = blockIdx.x * blockDim.x + threadIdx.x;
      float total = 0;
      for (int i = 0; i < n; i++) total += x[t + i];
      y[t] = total;
    }"""
    request = {"grid": 4096, "block": 256, "source": source, "args": [{"length": 2**20}, {"length": 2**21}]}
    for rounds, asked, answered in [(4, "gpu", "gpu"), (50_000, "auto", "cpu")]:
        reply = server.call("/v1/check", request | {"args": [*request["args"], rounds]}, backend=asked).json
        assert (reply["verdict"], reply["backend"]) == ("ok", answered)


def test_the_gpu_compiles_once_for_any_small_launch(server, gpu):
    assert server.call("/v1/check", repeat(1), backend="gpu").json["verdict"] == "ok"
    assert "compile_ms" not in server.call("/v1/check", repeat(1, grid=77), backend="gpu").json["timings"]


def test_the_gpu_sweeps_for_many_clients_at_once(server, gpu):
    def ask(number):
        request = SUBJECTS["large_row_major"] | {"index": f"y * 2048 + x + {number % 3 + 1}"}
        return server.call("/v1/check", request, backend="gpu").json["buffers"]["index"]["out_of_bounds"]

    with concurrent.futures.ThreadPoolExecutor(12) as clients:
        assert list(clients.map(ask, range(36))) == [1, 2, 3] * 12
