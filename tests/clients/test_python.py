import concurrent.futures
import json
import pickle
import time
from pathlib import Path
from xml.etree import ElementTree

import gridlens
import numpy as np
import pandas as pd
import pytest
from daemon import ROOT, npy_bytes
from gridlens import Buffer, Client, assert_kernel_ok
from mock_server import COMPARISON, PROBE, answer, deaf_url, refusal

SHIFT = """__global__ void shift(float *to, const float *from, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) to[i] = from[(i + 1) % n];
}"""
SCATTER = "__global__ void k(int *x, const int *to) { x[to[threadIdx.x]] = 1; }"
VECTORS = np.random.default_rng(2).normal(size=(100_000, 3))
NORMS = (200, {"Content-Type": "application/x-npy"}, npy_bytes(np.array([5.0])))


@pytest.fixture
def client(cpu_server):
    with Client(cpu_server.url) as opened:
        yield opened


@pytest.mark.parametrize(
    "vectors",
    [
        VECTORS,
        np.asfortranarray(VECTORS),
        VECTORS[::-2, 1:],
        VECTORS.astype(">f4"),
        pd.DataFrame(VECTORS),
        pd.DataFrame({"X": [3, 1], "Y": [4.5, 2]}).convert_dtypes(),
        VECTORS.tolist(),
        ((3, np.float32(4)), [True, 2**70]),
        [[3, 4]],
        np.empty((0, 3)),
    ],
)
def test_norms_of_any_layout_match_numpy(client, vectors):
    np.testing.assert_allclose(client.norm(vectors), np.linalg.norm(np.array(vectors, float), axis=1), rtol=1e-15)


def test_norm_takes_numpys_own_spellings(client):
    norms = client.norm([3, -4], ord=np.inf, dtype=np.float32)
    assert (norms.tolist(), norms.dtype, norms.flags.writeable) == ([4], np.float32, True)


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (pd.DataFrame({"name": ["a"], "x": [1]}), "column 'name' is"),
        (pd.DataFrame({"Unnamed: 0": [1], "0": [3], "1": [4]}), "'Unnamed: 0' may not be a coordinate"),
        (pd.DataFrame({"x": [3], "y": [4], "mass": [1]}), "'mass' may not be a coordinate"),
        (np.ma.masked_equal([3, 4], 4), "masked"),
        (np.zeros(1, "f4,f4"), "named fields"),
        ([[3, 4], [5]], "Row 1 has 1 values"),
        ([[3, None]], "these are object"),
        ([[3, "4"]], "floats or integers"),
        ({"x": [3], "y": [4]}, "column_stack"),
        (Path("points.npy"), "np.load"),
    ],
)
def test_what_is_not_vectors_is_named(client, vectors, message):
    with pytest.raises((TypeError, ValueError), match=message):
        client.norm(vectors)


@pytest.mark.parametrize("asked", [{}, {"scheme": "block", "from_block": [1, 1]}, {"index": "threadIdx.x - 3"}])
def test_locations_agree_with_the_json(client, asked):
    indices = np.random.default_rng(4).integers(-9, 70, 5000)
    results = client.call("/v1/locate", {"grid": [3, 2], "block": [5, 2], "indices": indices} | asked)["results"]
    found = client.locate((3, 2), (5, 2), indices, **asked)
    assert json.loads(json.dumps(list(found), default=vars)) == [{"in_block": None} | each for each in results]
    assert (found[-1], found[1:3], found) == (list(found)[-1], list(found)[1:3], list(found))
    assert found.to_pandas().iloc[:, :11].fillna(-1).to_numpy().tolist() == [
        [each["index"], each["count"], *(np.hstack(list(owner.values())) if owner else [-1] * 9)]
        for each in results
        for owner in each["owners"] or [None]
    ]


def test_arrays_of_any_kind_go_with_sizes_in_any_form(client):
    gathered = client.gather({"x": 2}, "2", pd.Series([1, 2, 3, 0], dtype="int8"), np.ma.array([1.0, 2, 3, 4]))
    assert gathered["values"].tolist() == client.gather(2, 2, [1, 2, 3, 0], np.ma.arange(1, 5))["values"].tolist()
    assert gathered["values"].tolist() == [2, 3, 4, 1]
    for indices in (np.array([1, 2]), pd.Series([1, 2]), np.array([1, 2], np.uint64)):
        assert [each.in_block for each in client.locate(2, 2, indices, from_block={"x": 1})] == [False, True]


def test_no_indices_have_no_locations(client):
    found = client.locate(1, 1, [])
    assert (list(found), len(found.to_pandas())) == ([], 0)


def test_a_launch_takes_numpys_integers_and_cudas_spelling(client):
    assert len(client.map((np.int32(2), np.uint64(3)), "dim3(4, 2)", limit=np.int64(50))["index"]) == 48


def test_a_source_file_named_ptx_is_sent_as_ptx(mock):
    mock.replies.append(answer({"verdict": "ok", "findings": []}))
    Client(mock.url).check(1, 1, source=ROOT / "tests/api/ptx/double.ptx")
    assert json.loads(mock.requests[0][2]).keys() == {"grid", "block", "ptx"}


def test_calls_keep_their_connection_and_threads_share_a_client(client):
    client.norm([3, 4]), client.map(1, 1), client.devices()
    with pytest.raises(gridlens.ProblemError):
        client.map(0, 1)
    client.devices()
    assert client._transport.pool.num_connections == 1
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        assert [each[0] for each in pool.map(lambda n: client.norm([n, 0]), range(20))] == list(range(20))


def test_a_map_is_arrays_a_frame_and_a_picture(client):
    table = client.map((2, 1), np.array([2, 2]), extent=(3, 2))
    assert table["index"].tolist() == [0, 1, 3, 4, 2, gridlens.IDLE, 5, gridlens.IDLE]
    assert table.to_pandas()["index"].isna().sum() == 2
    texts = ElementTree.fromstring(table._repr_svg_()).findall(".//{*}text")
    assert (
        "".join(text.text for text in sorted(texts, key=lambda text: (int(text.get("y")), int(text.get("x")))))
        == "012·345·"
    )
    assert client.map(100, 100)._repr_svg_() is None


def test_a_kernels_map_names_the_kind_of_each_access(client):
    table = client.map(1, 2, source=SHIFT, args=[Buffer(2), Buffer(2), 2], buffer="from")
    assert (table["index"].tolist(), table["kind"].tolist()) == ([1, 0], ["read", "read"])


def test_integers_past_2_to_the_53_stay_exact(client):
    (found,) = client.locate((2**31 - 1, 65535), 1024, 2**56 + 1, scheme="block_major")
    assert (found.index, found.count, found.owners[0].thread) == (2**56 + 1, 1, (1, 0, 0))


def test_reports_are_typed(client):
    assert client.plan((1000, 700), block=(32, 8)).grid == (32, 88, 1)
    assert client.inspect(SHIFT, block=64).kernels[0].occupancy.block_threads == 64
    assert client.inspect(SHIFT + "template <int N> __global__ void fill() {}").uninstantiated == ("fill<...>",)
    assert client.access(1, 32, index="threadIdx.x * 2").to_pandas().loc[
        0, ["sectors", "ideal_sectors"]
    ].tolist() == [8, 4]
    gathered = client.gather(2, 2, [1, 2, 3, 0], [0.5, 1, np.inf, np.nan])
    np.testing.assert_equal(dict(gathered), {"values": [1, np.inf, np.nan, 0.5], "from_shared": [True, False] * 2})


def test_assert_kernel_ok_fails_with_the_file_and_line(cpu_server, tmp_path, monkeypatch):
    monkeypatch.setenv("GRIDLENS_URL", cpu_server.url)
    file = tmp_path / "shift.cu"
    file.write_text(SHIFT, encoding="utf-8-sig", newline="\r\n")
    first, second = np.zeros((10, 10), np.float32), np.zeros(100, np.float32)
    assert assert_kernel_ok(file, 4, 32, [first, second, np.int32(100)]).threads == 128
    with pytest.raises(AssertionError, match=r"shift\.cu:3: error: .*\[out_of_bounds\]"):
        assert_kernel_ok(file, 4, 32, [first, second, 101])
    with pytest.raises(AssertionError, match=r"\[race\]"):
        assert_kernel_ok(file, 4, 32, [first, first, 100])
    with pytest.raises(ValueError, match="pass Path"):
        assert_kernel_ok(str(file), 1, 1)


def test_an_undecided_check_fails_unless_allowed(client):
    with pytest.raises(AssertionError, match="incomplete"):
        assert_kernel_ok(SCATTER, 1, 2, [Buffer(2), Buffer(2)], client=client)
    assert not assert_kernel_ok(SCATTER, 1, 2, [Buffer(2), Buffer(2)], allow_incomplete=True, client=client)
    assert assert_kernel_ok(SCATTER, 1, 2, [Buffer(2), Buffer(values=np.arange(2))], client=client)


def test_names_stay_text_in_notebooks_and_terminals(client):
    report = client.check(1, 1, source=SCATTER, args=[Buffer(1, name="<b>\x1b"), Buffer(values=[5])])
    assert r"&lt;b&gt;\x1b[5]" in report._repr_html_()


def test_exceptions_carry_the_problem(client):
    with pytest.raises(gridlens.CompileError, match=r"line 2: .*oops") as caught:
        client.check(1, 1, code="int a;\noops;", index="0")
    assert pickle.loads(pickle.dumps(caught.value)).problem["pointer"] == "/code"
    with pytest.raises(gridlens.NoGpuError):
        client.probe(1, 1)
    with pytest.raises(gridlens.ProblemError, match='"ord" cannot be'):
        client.norm(np.zeros((2_000_000, 3)), ord=3)
    with pytest.raises(FileNotFoundError):
        client.inspect(Path("missing.cu"))


def test_gpu_replies_become_tables(mock):
    mock.replies += [answer(COMPARISON), answer(PROBE)]
    assert Client(mock.url).compare().to_pandas()["gb_per_s"].tolist() == [50]
    assert Client(mock.url).probe(3, 2)["clock64"][:2].tolist() == [2**53 - 1, 2**53 + 1]


def test_retries_wait_as_asked_and_send_the_same_bytes(mock, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setenv("GRIDLENS_TOKEN", "secret\n")
    mock.replies += [refusal(429, "over_share", Retry_After=7), refusal(503, "unavailable", Retry_After=2), NORMS]
    assert Client(mock.url + "/behind/").norm([3.0, 4.0]).tolist() == [5]
    assert waits == [7, 2]
    sent = [(path.split("?")[0], headers["Authorization"], body) for path, headers, body in mock.requests]
    assert sent == [("/behind/v1/norm", "Bearer secret", npy_bytes(np.array([3.0, 4.0])))] * 3


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (refusal(503, "unavailable", Retry_After=1), "unavailable"),
        (refusal(401, "unauthorized"), "GRIDLENS_TOKEN"),
        ((502, {}, b"Bad gateway"), "status 502"),
        ((200, {"Content-Length": len(NORMS[2])}, NORMS[2][:-1]), "ended before|failed"),
    ],
)
def test_a_reply_that_is_no_answer_raises(mock, reply, message):
    mock.replies.append(reply)
    with pytest.raises(gridlens.GridlensError, match=message):
        Client(mock.url, retries=0).norm([3, 4])


def test_without_a_server_it_says_how_to_start_one(tmp_path):
    with deaf_url() as url:
        for address in (url, f"unix:{tmp_path}/none"):
            with pytest.raises(gridlens.UnreachableError, match="Start one with"):
                Client(address).devices()


def test_memory_given_twice_is_one_buffer(client):
    array, buffer = np.zeros((2, 2), np.float32), Buffer(4)
    for pair in [(array, array.ravel()), (buffer, buffer)]:
        assert [found.kind for found in client.check(1, 4, source=SHIFT, args=[*pair, 4]).findings] == ["race"]
    assert client.check(1, 2, source=SHIFT, args=[array[0], array[1], 2])
    with pytest.raises(ValueError, match="overlap in part"):
        client.check(1, 2, source=SHIFT, args=[array[1], array, 2])


def test_an_array_of_narrower_elements_does_not_pass_for_a_buffer(client):
    with pytest.raises(gridlens.ProblemError, match="of type float"):
        client.check(1, 4, source=SHIFT, args=[np.zeros(4, np.float16), Buffer(4), 4])


def test_a_check_of_nothing_does_not_pass(client):
    with pytest.raises(ValueError, match="Name what to check"):
        client.check(1, 4, source=None)


def test_a_large_index_stays_exact_beside_a_float(client):
    assert [each.index for each in client.locate(1, 4, [2**53 + 1, 1.0])] == [2**53 + 1, 1]


def test_a_broken_token_is_not_quoted(mock):
    with pytest.raises(ValueError, match="line break") as caught:
        Client(mock.url, token="sesame\nmore").devices()
    assert "sesame" not in str(caught.value)
