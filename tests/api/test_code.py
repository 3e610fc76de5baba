"""Tables and owners of formulas and kernels, against the same code written in Python."""

import csv
import io
import json

import numpy as np
import pytest
from daemon import running
from test_map import IDLE, rows_of

LAUNCH = {"grid": [3, 2, 2], "block": [7, 3, 2]}
FORMULA = LAUNCH | {
    "code": "int x = blockIdx.x * blockDim.x + threadIdx.x;\nif (x % 5 == skip) return;",
    "index": "x * (int)threadIdx.y - (int)(blockIdx.y + 2 * blockIdx.z + threadIdx.z)",
    "params": {"skip": 3},
}
THREADS = list(rows_of(**LAUNCH, scheme="block_major"))
FORMULA_ROWS = [
    row | {"index": None if row["x"] % 5 == 3 else row["x"] * row["thread_y"] - row["block"] // 3 - row["thread_z"]}
    for row in THREADS
]

KERNEL = {
    "grid": 3,
    "block": 5,
    "source": """__global__ void smear(int *x, const int *on) {
  __shared__ int tile[5];
  int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
  for (int j = 0; j < i % 3; j++) sum += x[i - 2 * j - 2];
  tile[4 - threadIdx.x] = sum;
  if (on[i]) x[i] = sum;
  if (i % 4 == 0) atomicAdd(x + 20, 1);
}""",
    "args": [{"name": "x", "length": 16}, {"name": "on", "length": 15}],
    "buffer": "x",
}
KINDS = ["read", "write", "atomic"]


def accesses_of(i):
    for j in range(i % 3):
        yield i - 2 * j - 2, 4, "read", True
    yield i, 6, "write", False
    if i % 4 == 0:
        yield 20, 7, "atomic", True


KERNEL_ROWS = [
    row | dict(zip(("index", "line", "kind", "certain"), access, strict=True))
    for row in rows_of([3, 1, 1], [5, 1, 1], "block_major")
    for access in accesses_of(row["x"])
]
SUBJECTS = {"formula": (FORMULA, FORMULA_ROWS), "kernel": (KERNEL, KERNEL_ROWS)}
each_subject = pytest.mark.parametrize(("subject", "rows"), SUBJECTS.values(), ids=SUBJECTS)


def ask(server, path, request, **query):
    reply = server.call(path, request, backend="cpu", **query)
    assert reply.status == 200, reply.content
    return reply


def columns_of(rows, names):
    return {name: [row[name] for row in rows] for name in names}


def as_text(cell):
    return "" if cell is None else str(cell).lower()


def as_number(cell):
    return IDLE if cell is None else KINDS.index(cell) if cell in KINDS else cell


def result_of(index, rows, from_block=None):
    threads = {(row["block"], row["thread"]): row for row in rows if row["index"] == index}.values()
    owners = [
        {"block": [row[f"block_{a}"] for a in "xyz"], "thread": [row[f"thread_{a}"] for a in "xyz"]}
        | {"slot": row["thread"], "warp": row["warp"], "lane": row["lane"]}
        for row in threads
    ]
    result = {"index": index, "count": len(owners), "owners": owners[:8]}
    return result | ({"in_block": any(owner["block"] == from_block for owner in owners)} if from_block else {})


def test_a_formula_has_a_row_a_thread(server):
    reply = ask(server, "/v1/map", FORMULA).json
    assert (reply["threads"], reply["offset"], reply["count"]) == (504, 0, 504)
    assert reply["columns"] == columns_of(FORMULA_ROWS, ["block", "thread", "index"])
    assert {None, -4} <= set(reply["columns"]["index"])


def test_a_kernel_has_a_row_an_access(server):
    reply = ask(server, "/v1/map", KERNEL).json
    assert (reply["threads"], reply["count"]) == (15, len(KERNEL_ROWS))
    assert reply["columns"] == columns_of(KERNEL_ROWS, ["block", "thread", "index", "line", "kind", "certain"])


@each_subject
def test_every_format_holds_every_column(server, subject, rows):
    names = sorted(rows[0])
    request, page = subject | {"columns": names, "offset": 3}, [[row[name] for name in names] for row in rows[3:]]
    assert ask(server, "/v1/map", request).json["columns"] == columns_of(rows[3:], names)
    text = ask(server, "/v1/map", request, format="csv").content.decode()
    assert list(csv.reader(io.StringIO(text))) == [names, *[list(map(as_text, row)) for row in page]]
    array = ask(server, "/v1/map", request, format="npy").array
    assert (array.dtype, array.tolist()) == (np.int64, [list(map(as_number, row)) for row in page])


@each_subject
def test_a_page_is_a_slice_of_the_table(server, subject, rows):
    end = len(rows)
    for offset, limit in [(0, 1), (1, 0), (end // 3 - 1, end // 3 + 2), (end - 2, 9), (end, 1), (end + 50, 1)]:
        reply, page = ask(server, "/v1/map", subject, offset=offset, limit=limit).json, rows[offset:][:limit]
        assert (reply["offset"], reply["count"]) == (offset, len(page))
        assert reply["columns"] == columns_of(page, reply["columns"])


@each_subject
def test_a_link_gives_the_same_answers(server, subject, rows):
    query = {name: value if isinstance(value, str) else json.dumps(value) for name, value in subject.items()}
    query |= {name: "x".join(map(str, np.atleast_1d(subject[name]))) for name in ("grid", "block")}
    assert ask(server, "/v1/map", None, columns="index", **query).json["columns"] == columns_of(rows, ["index"])
    results = ask(server, "/v1/locate", None, indices="4,-1", **query).json["results"]
    assert results == [result_of(4, rows), result_of(-1, rows)]


def test_a_diagram_marks_idle_threads_and_negative_indices(server):
    request = {"grid": 2, "block": [2, 2], "code": "if (blockIdx.x && threadIdx.x) return;", "format": "diagram"}
    request["index"] = "(int)(blockIdx.x * 2 + threadIdx.x) - 10 * (int)threadIdx.y"
    assert ask(server, "/v1/map", request).content.decode().splitlines()[-4:] == [
        "+---------+---------+",
        "|   0   1 |   2   . |",
        "| -10  -9 |  -8   . |",
        "+---------+---------+",
    ]


def test_the_last_page_of_a_vast_launch_is_computed_alone(server):
    grid, threads = [2**31 - 1, 65535], (2**31 - 1) * 65535 * 1024
    index = "((long long)blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x"
    reply = ask(server, "/v1/map", {"grid": grid, "block": 1024, "index": index, "offset": str(threads - 2)}).json
    assert (reply["threads"], reply["columns"]["index"]) == (str(threads), [str(threads - 2), str(threads - 1)])


@pytest.mark.parametrize(
    ("buffer", "indices", "line", "kind"), [("on", range(15), 6, "read"), ("tile", [4, 3, 2, 1, 0] * 3, 5, "write")]
)
def test_buffer_picks_whose_accesses_are_listed(server, buffer, indices, line, kind):
    table = ask(server, "/v1/map", KERNEL | {"buffer": buffer, "columns": "index,line,kind"}).json["columns"]
    assert table == {"index": list(indices), "line": [line] * 15, "kind": [kind] * 15}


def test_a_lone_buffer_needs_no_name_and_a_wide_access_owns_each_element(server):
    source = "__global__ void clear(int *x) { ((long long *)x)[threadIdx.x] = 0; }"
    request = {"grid": 1, "block": 3, "source": source, "args": [{"name": "x", "length": 6}]}
    assert ask(server, "/v1/map", request).json["columns"]["index"] == [0, 2, 4]
    results = ask(server, "/v1/locate", request | {"indices": list(range(7))}).json["results"]
    assert [[owner["slot"] for owner in each["owners"]] for each in results] == [[0], [0], [1], [1], [2], [2], []]


@each_subject
@pytest.mark.parametrize("from_block", [None, [1, 0, 0]])
def test_locate_inverts_the_table(server, subject, rows, from_block):
    indices = [*range(45, -7, -1), 0, 20, 0]
    request = subject | {"indices": indices} | ({"from_block": from_block} if from_block else {})
    assert ask(server, "/v1/locate", request).json["results"] == [result_of(i, rows, from_block) for i in indices]


def test_locate_takes_indices_in_bulk(server):
    formula = {"grid": 500, "block": 96, "index": "threadIdx.x * gridDim.x + blockIdx.x"}
    indices = np.random.default_rng(1).integers(-100, 48_100, 60_000).tolist()
    results = ask(server, "/v1/locate", formula | {"indices": indices}).json["results"]
    found = [(each["index"], [(owner["slot"], owner["block"][0]) for owner in each["owners"]]) for each in results]
    assert found == [(index, [divmod(index, 500)] if 0 <= index < 48_000 else []) for index in indices]


@pytest.mark.parametrize(
    ("path", "request_", "pointer", "words"),
    [
        ("/v1/map", {name: KERNEL[name] for name in KERNEL if name != "buffer"}, "/buffer", '"x" "on" "tile"'),
        ("/v1/locate", KERNEL | {"buffer": "y", "indices": [0]}, "/buffer", '"x" "on" "tile"'),
        ("/v1/map", KERNEL | {"format": "diagram"}, "/format", "csv"),
        ("/v1/map", FORMULA | {"buffer": "index"}, "/buffer", "one subject"),
        ("/v1/map", FORMULA | {"columns": ["index", "kind"]}, "/columns/1", "kind"),
        ("/v1/locate", FORMULA | {"indices": [0], "from_block": 3}, "/from_block", "outside the grid"),
        ("/v1/locate", FORMULA, "/indices", "missing"),
    ],
)
def test_a_refusal_points_at_its_field(server, path, request_, pointer, words):
    problem = server.call(path, request_).problem(422, "invalid_request")
    assert problem["pointer"] == pointer and words in problem["detail"]


def test_a_table_past_the_row_limit_is_refused_and_comes_in_pages():
    with running("--max-rows", "20") as server:
        for subject, rows in SUBJECTS.values():
            assert "--max-rows" in server.call("/v1/map", subject).problem(422, "too_much_work")["detail"]
            page = ask(server, "/v1/map", subject, offset=len(rows) - 20).json["columns"]
            assert page == columns_of(rows[-20:], page)


def test_a_formula_that_leaves_its_own_array_is_told_which(server):
    request = {"grid": 1, "block": 3, "code": "int table[2] = {1, 0};", "index": "table[threadIdx.x]"}
    messages = [found["message"] for found in server.call("/v1/check", request).json["findings"]]
    assert any("reads table[2]" in message and "table has 2 elements" in message for message in messages), messages
