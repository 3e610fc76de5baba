import json
import os
import pty
import re
import subprocess

import numpy as np
import pytest
from command_line import PROGRAM, environment, gridlens
from daemon import ROOT, npy_bytes
from mock_server import COMPARISON, DEVICES, PROBE, answer, deaf_url, refusal
from spec import SPEC, validate

SCALE = """__global__ void scale(float *x, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}
"""
HEALTHY = answer({"status": "ok"})


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "scale.cu").write_text(SCALE)
    (tmp_path / "arrays.json").write_text('{"indices": [1, 2, 3, 0], "values": [0.1, 1, 2, NaN]}')
    np.save(tmp_path / "points.npy", [[3, 4, 0], [1, 2, 2]])
    return tmp_path


def cells(output):
    return [line.split() for line in output.splitlines()]


def test_there_is_a_command_for_each_endpoint_and_its_example_works(cpu_server, mock, folder):
    for name in re.findall(r"^  (?!generate)(\w+)  ", gridlens(mock, "--help"), re.M):
        example = gridlens(mock, f"{name} --help").split("Example: gridlens ")[1]
        mock.replies.append(refusal(404, "not_found"))
        gridlens(mock, example, 2, cwd=folder)
        if name in ("probe", "compare"):
            assert "[no_gpu]" in gridlens(cpu_server, example, 2)
        elif name not in ("ready", "metrics"):
            gridlens(cpu_server, example, cwd=folder)
    assert {path.split("?")[0] for path, _, _ in mock.requests} == set(SPEC["paths"]) - {"/"}


def test_locate_lists_owners_and_indices_without_one(server):
    assert cells(gridlens(server, "locate --grid 2,2 --block 4x4 --from-block 1,1 36 -", stdin=b"64\r\n")) == [
        ["index", "count", "block", "thread", "slot", "warp", "lane", "in_block"],
        ["36", "1", "1,1,0", "0,0,0", "0", "0", "0", "yes"],
        ["64", "0", "-", "-", "-", "-", "-", "no"],
    ]


def test_locate_saves_by_the_files_name(server, tmp_path):
    gridlens(server, "locate -g 2 -b 4 5 -o owners.csv", cwd=tmp_path)
    assert (tmp_path / "owners.csv").read_text().splitlines()[1:] == ["5,1,1,0,0,1,0,0,1,0,1"]


def test_map_prints_a_table_or_saves_by_the_files_name(server, tmp_path):
    words = "map -g 1 -b 3 -i 'n - threadIdx.x' -p n=10 --columns thread,index"
    assert gridlens(server, words) == "thread  index\n     0     10\n     1      9\n     2      8\n"
    for name in ("a.npy", "a.CSV", "a.json"):
        gridlens(server, f"{words} -o {name}", cwd=tmp_path)
    assert np.load(tmp_path / "a.npy").tolist() == [[0, 10], [1, 9], [2, 8]]
    assert (tmp_path / "a.CSV").read_text() == "thread,index\n0,10\n1,9\n2,8\n"
    assert json.loads((tmp_path / "a.json").read_text())["columns"]["index"] == [10, 9, 8]


def test_exit_codes_tell_verdicts_and_failure_apart(server, folder):
    check = "check scale.cu -g 4 -b 256"
    assert gridlens(server, f"{check} -a x:1000 -a 1000", cwd=folder).startswith("ok: 0 errors")
    faulty = gridlens(server, f"{check} -a x:999 -a 1000", 1, cwd=folder)
    assert re.match(r"scale\.cu:3: error: .*x\[999\].* \[out_of_bounds\]\nfaulty: 1 error ", faulty)
    assert json.loads(gridlens(server, f"{check} -a :999 -a 1000 --json", 1, cwd=folder))["verdict"] == "faulty"
    scatter = b"__global__ void k(int *x, int *to) { x[to[threadIdx.x]] = 1; }"
    assert "<stdin>:1: warning: " in gridlens(server, "check - -g 1 -b 2 -a :2 -a :2", 3, scatter)
    gridlens(server, """check - -g 1 -b 2 -a :2 -a '{"values": [1, 0]}'""", 0, scatter)
    broken = gridlens(server, "check - -g 1 -b 1", 2, b"__global__ void k() {\n  oops;\n}")
    assert re.match(r"<stdin>:2:3: error: .*oops", broken)


def test_a_file_named_ptx_is_sent_as_ptx(mock):
    mock.replies.append(answer({"verdict": "ok"}))
    gridlens(mock, "check tests/api/ptx/double.ptx -g 1 -b 1 -a x:8:float32 -a -1.5 -a null", cwd=ROOT)
    sent = json.loads(mock.requests[0][2])
    assert sent["ptx"] == (ROOT / "tests/api/ptx/double.ptx").read_text()
    assert sent["args"] == [{"name": "x", "length": "8", "dtype": "float32"}, -1.5, None]


def test_reports_show_the_replys_figures(server, folder):
    assert cells(gridlens(server, "access -g 1 -b 32 -i 'threadIdx.x * 2'"))[1][5:8] == ["1", "8", "4"]
    assert cells(gridlens(server, "plan 1000x700 -b 32x8"))[0] == ["grid", "32,88,1"]
    assert "12 of parameters" in gridlens(server, "inspect scale.cu", cwd=folder)
    assert ".entry" in gridlens(server, "inspect scale.cu --ptx", cwd=folder)
    (folder / "fill.cu").write_text("template <int N> __global__ void fill() {} __global__ void k() {}")
    assert "fill<...> has no instance" in gridlens(server, "inspect fill.cu", cwd=folder)
    gathered = cells(gridlens(server, "gather arrays.json -g 2 -b 2", cwd=folder))
    assert gathered[1:5] == [["1", "yes"], ["2", "no"], ["NaN", "yes"], ["0.1", "no"]]


def test_compare_shows_the_copy_first(mock):
    mock.replies.append(answer(COMPARISON))
    assert cells(gridlens(mock, "compare"))[1:3] == [
        ["copy", "1", "100", "-", "-"],
        ["structs", "1", "50", "0.5", "16"],
    ]


def test_a_probe_and_a_gpu_are_tables(mock):
    mock.replies += [answer(PROBE), answer(DEVICES)]
    headings, *rows = cells(gridlens(mock, "probe -g 3 -b 2 --limit 6"))
    assert dict(zip(headings, zip(*rows, strict=True), strict=True)) == {
        name: tuple(map(str, column)) for name, column in PROBE["columns"].items()
    }
    validate(json.loads(mock.requests[0][2]), {"$ref": "#/components/schemas/ProbeRequest"})
    assert cells(gridlens(mock, "devices"))[2] == ["0", "Mock", "1", "sm_90", "132", "64", "0", "yes"]


def test_a_long_table_of_owners_is_aligned_and_agrees_with_the_json(server):
    words, indices = "locate - -g 50,40 -b 5,2 --scheme block", "\n".join(map(str, range(-5, 2005))).encode()
    expected = [
        [
            str(each["index"]),
            str(each["count"]),
            *(str(value).strip("[]").replace(" ", "") for value in owner.values()),
        ]
        for each in json.loads(gridlens(server, f"{words} --json", stdin=indices))["results"]
        for owner in each["owners"] or [dict.fromkeys(range(5), "-")]
    ]
    table = gridlens(server, words, stdin=indices)
    assert cells(table)[1:] == expected
    assert len(set(map(len, table.splitlines()))) == 1


@pytest.mark.parametrize("text", ["\ufeff3\r\n10\r\n", "[3, 10]", "[ 3 10]", "3;10;", "3.000e+00\n1.000e+01\n"])
def test_indices_are_read_as_they_were_saved(server, text):
    assert [row[0] for row in cells(gridlens(server, "locate - -g 1 -b 4", stdin=text.encode()))[1:]] == ["3", "10"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_kernel_saved_on_windows_is_read_or_its_encoding_is_named(server, encoding):
    text, words = (
        f"// gr\u00f6\u00dfer\n{SCALE}".replace("\n", "\r\n").encode(encoding),
        "check - -g 1 -b 4 -a :3 -a 4",
    )
    if encoding == "utf-8-sig":
        assert gridlens(server, words, 1, text).startswith("<stdin>:4: error")
    else:
        assert "UTF-8" in gridlens(server, words, 2, text)


@pytest.mark.parametrize("words", ["locate -g 1 -b 1 0", "map -g 1 -b 1", "gather - -g 1 -b 1"])
@pytest.mark.parametrize(
    "reply",
    ["", "<html>", "{}", '{"a":"\\', '{"results":[{"owners":[{"a"', '{"columns":{"a":[1,"', '{"values":[[}'],
)
def test_a_broken_reply_makes_no_table(mock, words, reply):
    mock.replies.append((200, {}, reply.encode()))
    assert "not one of gridlens" in gridlens(mock, words, 2, b"{}")


def test_norms_of_a_large_file_and_of_a_pipe(server, tmp_path):
    vectors = np.random.default_rng(1).normal(size=(100_000, 3))
    np.save(tmp_path / "in.npy", vectors)
    gridlens(server, "norm in.npy -o out.npy", cwd=tmp_path)
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), np.linalg.norm(vectors, axis=1), rtol=1e-15)
    assert (
        json.loads(gridlens(server, "norm --json --ord inf", stdin=npy_bytes(vectors)))["norms"]
        == abs(vectors).max(1).tolist()
    )
    assert gridlens(server, "norm", stdin=b"\xef\xbb\xbf\n[[3, 4]]") == "norm\n5\n"


def test_a_refusal_in_the_middle_of_an_upload_is_reported(server):
    assert "<stdin>:1:" in gridlens(server, "norm", 2, b"[[1], [1, 2], " + b"[1], " * 8_000_000 + b"[1]]")


def test_a_refusal_leaves_the_output_file_alone(server, tmp_path):
    (tmp_path / "out.csv").write_text("kept")
    assert gridlens(server, "norm -o out.csv", 2, b"[[1, 2],\n[3]]", tmp_path).startswith("<stdin>:2:")
    assert (tmp_path / "out.csv").read_text() == "kept"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("chek", '"chek" is not a command'),
        ("map --gird 2", "map has no option --gird"),
        ("map --grid", "--grid needs a value"),
        ("map -g 1", "--block is missing. For example: gridlens map"),
        ("map -g 1 -g 2", "grid is given twice"),
        ("map -g 1 -b 2000", "--block: "),
        ("map -g 1 -b 1 --json --diagram", "only one of"),
        ("locate -g 1 -b 1 -5", "Put -- before"),
        ("locate -g 1 -b 1", "Name the indices"),
        ("locate -g 1 -b 1 '1\"}'", "An index is a whole number"),
        ("map -g 1 -b 16 x 16", "without spaces"),
        ("map -g 1 -b 16, 16", "without spaces"),
        ("norm points.npy out.npy", "--output"),
        ("check missing.cu", "Cannot read missing.cu: No such file"),
        ("check scale.cu 1000", "--arg"),
        ("check scale.cu -a n=5", "NAME:LENGTH"),
        ("check scale.cu -g 1 -b 1 -a 5 -a 5", '--arg: "x" is a pointer'),
        ("check points.npy", "not UTF-8"),
        ("norm .", "Is a directory"),
        ("norm points.npy -o /dev/full", "No space left"),
        ("plan 1 -o no/folder", "Cannot write no/folder"),
        ("health --url 'not a url'", "not a server's address"),
        ("health --retries many", "takes a count"),
    ],
)
def test_a_mistake_is_named(server, folder, words, message):
    assert message in gridlens(server, words, 2, cwd=folder)


def test_without_a_server_it_says_how_to_start_one():
    with deaf_url() as url:
        assert f"No server answers at {url}. Start one with `gridlensd`" in gridlens(url, "health", 2)


def test_it_sends_the_token_and_tries_again_when_told(mock):
    mock.replies += [refusal(429, "over_share", Retry_After=1), answer({"norms": [5]})]
    assert json.loads(gridlens(mock, "norm --json", stdin=b"[3, 4]", GRIDLENS_TOKEN="secret\r\n")) == {"norms": [5]}
    assert [(headers["Authorization"], body) for _, headers, body in mock.requests] == [
        ("Bearer secret", b"[3, 4]")
    ] * 2


@pytest.mark.parametrize(
    ("reply", "words", "message"),
    [
        (refusal(401, "unauthorized"), "health", "GRIDLENS_TOKEN"),
        (refusal(503, "unavailable", Retry_After=1), "health --retries 0", "[unavailable]"),
        (refusal(503, "unavailable", Retry_After=3600), "health", "[unavailable]"),
        (refusal(403, "forbidden", "\x1b[2J\x9b\nx"), "health", r"\x1b[2J\x9b\x0ax"),
        ((200, {}, b"<html>"), "check -g 1 -b 1 -i 0", "not one of gridlens"),
        (answer({}), "check -g 1 -b 1 -i 0", ""),
        ((200, {"Content-Length": 100}, b"norm\n"), "metrics", "the output is cut short"),
    ],
)
def test_a_reply_that_is_no_answer_fails_at_once(mock, reply, words, message):
    mock.replies.append(reply)
    assert message in gridlens(mock, words, 2)
    assert len(mock.requests) == 1


def test_loopback_is_reached_without_the_proxy(server):
    with deaf_url() as proxy:
        assert gridlens(server, "health", http_proxy=proxy, no_proxy="", NO_PROXY="") == "ok\n"


def test_a_terminal_sees_progress_while_the_server_works(mock):
    ours, theirs = pty.openpty()
    seen = []
    mock.replies.append(lambda: seen.append(os.read(ours, 100)) or HEALTHY)
    subprocess.run([PROGRAM, "health"], stderr=theirs, env=environment(mock.url), check=True, timeout=60)
    assert seen[0].startswith(b"\rWaiting for the server")
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(
    ("typed", "offered"), [("ch", "check"), ("check --ex", "--extent --expect"), ("norm --ord i", "inf")]
)
def test_bash_completes(mock, typed, offered):
    script = f"COMP_WORDS=(gridlens {typed}); COMP_CWORD={len(typed.split())}; _gridlens; echo ${{COMPREPLY[*]}}"
    assert (
        subprocess.check_output(["bash", "-c", gridlens(mock, "generate bash") + script], text=True)
        == offered + "\n"
    )


def test_the_man_page_renders_without_warnings():
    page = PROGRAM.parent / "share/man/man1/gridlens.1"
    shown = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbou", page], capture_output=True, text=True, check=True
    )
    assert shown.stderr == ""
    assert "--shared-bytes N" in shown.stdout


def test_a_check_without_its_file_does_not_pass(server):
    faulty = b"__global__ void k() { __shared__ int x[1]; x[threadIdx.x] = 1; }"
    assert "Name what to check" in gridlens(server, "check -g 1 -b 4", 2, faulty)
    assert gridlens(server, "check -g 1 -b 4 --scheme global").startswith("ok")


def test_help_takes_a_command(mock):
    assert gridlens(mock, "help check").startswith("Usage: gridlens check")
