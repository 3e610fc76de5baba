"""Norms against exact arithmetic, and every way to send the same vectors."""

import functools
import io
import json
import math
from fractions import Fraction

import numpy as np
import pytest
from daemon import NPY, npy_bytes

CHUNKED = "Transfer-Encoding: chunked"
SHIFT = 1074  # every double is a whole multiple of 2^-1074


def exact_norm(row, order):
    sizes = [abs(n) * (1 << SHIFT) // d for n, d in map(float.as_integer_ratio, row.astype(float).tolist())]
    if order == 2:
        return Fraction(math.isqrt(sum(size * size for size in sizes) << 128), 1 << (SHIFT + 64))
    return Fraction(sum(sizes) if order == 1 else max(sizes), 1 << SHIFT)


@functools.cache
def hard_rows(columns, dtype):
    """Rows at every scale of the type, rows of mixed scales, and rows that plain summation gets wrong."""
    info, random = np.finfo(dtype), np.random.default_rng(columns)
    lowest, highest = info.minexp - info.nmant, info.maxexp - 1 - columns.bit_length()
    scales = [0, lowest + 2, info.minexp, info.minexp // 2, -451, -449, 449, 451, highest // 2, highest]
    scales = [scale for scale in scales if lowest < scale <= highest][: 10 if columns < 10_000 else 1]
    rows = [np.ldexp(random.uniform(-1, 1, columns), scale) for scale in scales]
    rows += [
        np.ldexp(random.uniform(-1, 1, columns), random.integers(-3, 3, columns)) for _ in range(2000 // columns)
    ]
    rows.append(np.ldexp(random.uniform(-1, 1, columns), np.linspace(lowest, highest, columns).astype(int)))
    rows += [np.full(columns, 0.1), np.r_[1, np.full(columns - 1, 2.0**-27)], np.zeros(columns)]
    return np.array(rows).astype(dtype)


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("columns", [1, 2, 3, 8, 17, 25, 128, 769, 4096, 9001, 30_000])
def test_norms_are_within_two_ulp_of_exact(server, backend, dtype, columns):
    rows = hard_rows(columns, dtype)
    for order in (1, 2, "inf"):
        norms = server.call("/v1/norm", rows, ord=order, dtype=dtype, format="npy", backend=backend).array
        assert (norms.dtype, norms.shape) == (dtype, rows.shape[:1])
        for row, norm in zip(rows, norms, strict=True):
            exact = exact_norm(row, order)
            ulp = Fraction(float(np.spacing(np.dtype(dtype).type(float(exact)))))
            assert abs(Fraction(float(norm)) - exact) <= (0 if order == "inf" else 2 * ulp), (order, row)


@pytest.mark.parametrize("scale", [2.0**-1000, 1, 2.0**1000])
def test_a_row_of_millions_keeps_its_precision(server, backend, scale):
    reply = server.call("/v1/norm", np.full(1500**2, 0.1 * scale), backend=backend).json
    assert (reply["count"], reply["dimension"]) == (1, 1500**2)
    assert abs(reply["norms"][0] - 1500 * (0.1 * scale)) <= 2 * math.ulp(150 * scale)


@pytest.mark.parametrize("order", [1, 2, "inf"])
@pytest.mark.parametrize("columns", [3, 100, 9000])
def test_nan_and_infinity_are_found_anywhere_in_a_row(server, backend, order, columns):
    rows = np.ones((4, columns))
    rows[0, -1] = rows[1, 0] = rows[3, 1] = -np.inf
    rows[1, -1] = rows[2, 1] = rows[3, 0] = -np.nan
    for dtype in ("float64", "float32"):
        norms = server.call("/v1/norm", rows, ord=order, dtype=dtype, backend=backend).json["norms"]
        assert norms == ["Infinity", "NaN", "NaN", "NaN"]


@pytest.fixture(scope="module")
def points():
    return np.random.default_rng(7).normal(size=(70_000, 3))


FORMS = {
    "rows": lambda p: {"vectors": p.tolist()},
    "indented": lambda p: json.dumps(p.tolist(), indent="\t").replace("\n", "\r\n"),
    "objects": lambda p: [{"z": z, "x": x, "y": y} for x, y, z in p.tolist()],
    "components": lambda p: {"z": p[:, 2].tolist(), "x": p[:, 0].tolist(), "y": p[:, 1].tolist()},
    "long decimals": lambda p: "[" + ",".join(f"[{x:.30e},{y:.45f},{z!r}]" for x, y, z in p.tolist()) + "]",
    "quoted": lambda p: [list(map(repr, row)) for row in p.tolist()],
    "fortran": np.asfortranarray,
    "big-endian": lambda p: p.astype(">f8"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_bits(server, backend, points, form):
    body = FORMS[form](points)
    for dtype, headers in (("float64", []), ("float32", [CHUNKED])):
        wanted = server.call("/v1/norm", points, dtype=dtype, format="npy", backend="cpu").array
        np.testing.assert_allclose(wanted, np.linalg.norm(points, axis=1), rtol=4 * np.finfo(dtype).eps)
        got = server.call("/v1/norm", body, headers=headers, dtype=dtype, format="npy", backend=backend).array
        assert got.tobytes() == wanted.tobytes()


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_every_format_gives_the_same_bits(server, backend, points, dtype):
    call = functools.partial(server.call, "/v1/norm", points, dtype=dtype, backend=backend)
    wanted = call(format="npy").array
    assert np.array_equal(np.array(call().json["norms"], dtype), wanted)
    assert np.array_equal(np.loadtxt(io.BytesIO(call(format="csv").content), dtype, skiprows=1), wanted)


@pytest.mark.parametrize("rows", [2, 70_000])
def test_backend_may_follow_the_data(server, backend, points, rows):
    reply = server.call("/v1/norm", {"vectors": points[:rows].tolist(), "backend": backend}).json
    assert reply["backend"] == backend
    assert reply["norms"] == server.call("/v1/norm", points[:rows]).json["norms"]


@pytest.mark.parametrize(
    "stored", ["i1", "u1", "<i2", ">u2", ">i4", "<u4", "<i8", ">u8", "<f2", ">f2", "<f4", ">f4"]
)
def test_each_npy_type_is_rounded_once(server, backend, stored):
    values = np.frombuffer(np.random.default_rng(3).bytes(8000), stored)
    values = values[np.isfinite(values)].reshape(-1, 1)
    for dtype in ("float64", "float32"):
        got = server.call("/v1/norm", values, dtype=dtype, format="npy", backend=backend).array
        assert np.array_equal(got, abs(values.ravel().astype(dtype)))


@pytest.mark.parametrize("stored", ["f8", "f4", "i2"])
@pytest.mark.parametrize("columns", [7, 23, 100, 1000, 4096, 4097])
def test_fortran_order_gives_the_same_bits_at_any_width(server, backend, stored, columns):
    values = np.random.default_rng(columns).uniform(-999, 999, (60_000 // columns + 5, columns)).astype(stored)
    by_rows, by_columns = (
        server.call("/v1/norm", np.asarray(values, order=order), format="npy", backend=backend).array
        for order in "CF"
    )
    assert np.array_equal(by_rows, by_columns)


@pytest.mark.parametrize(("shape", "norms"), [((0, 3), []), ((0,), []), ((2, 0), [0, 0]), ((4,), [2])])
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_npy_edge_shapes(server, backend, shape, norms, version):
    file = npy_bytes(np.ones(shape), version)
    assert server.call("/v1/norm", file, headers=[NPY], backend=backend).json["norms"] == norms


def test_runs_of_spaces_and_digits_longer_than_a_segment(server, backend):
    spaces, zeros = " " * 2_500_000, "0" * 2_500_000
    body = f"[[3,{spaces}4],[0.{zeros}5e2500001,12{spaces}],{spaces}[8,15]]"
    assert server.call("/v1/norm", body, backend=backend).json["norms"] == [5, 13, 17]


def test_values_far_denser_than_the_first_ones(server, backend):
    body = "[" + "[3.000000000000000000000000,4]," * 50_000 + "[6,8]," * 700_000 + "[0,1]]"
    norms = server.call("/v1/norm", body, format="npy", backend=backend).array
    assert np.array_equal(norms, np.repeat([5, 10, 1], [50_000, 700_000, 1]))


@pytest.mark.parametrize(
    ("row", "status", "code", "pointer", "column"),
    [
        ("[1,2 3]", 400, "malformed_json", None, 6),
        ("[1,2]", 422, "invalid_request", "/vectors/300000", 1),
        ("[1,2,1e999]", 422, "invalid_request", "/vectors/300000/2", 6),
    ],
)
def test_a_fault_deep_in_a_large_body_is_placed(server, backend, row, status, code, pointer, column):
    good = "[1.5,2.5,3.5],\n"
    body = '{"vectors":[\n' + good * 300_000 + row + ",\n" + good * 600_000 + "[1,2,3]]}"
    problem = server.call("/v1/norm", body, backend=backend).problem(status, code)
    assert (problem.get("pointer"), problem["line"], problem["column"]) == (pointer, 300_002, column)


GOOD_FILE = npy_bytes(np.ones((5, 3)))


@pytest.mark.parametrize("framing", [[], [CHUNKED]])
@pytest.mark.parametrize(
    ("file", "code", "words"),
    [
        (GOOD_FILE[:-1], "malformed_npy", "cut short"),
        (GOOD_FILE + b"\0", "malformed_npy", "more"),
        (GOOD_FILE[:40], "malformed_npy", "header"),
        (GOOD_FILE.replace(b"shape", b"shope"), "malformed_npy", "damaged"),
        (GOOD_FILE.replace(b"(5, 3), }" + b" " * 20, b"(%d, %d)}" % (2**39, 2**37)), "malformed_npy", "shape"),
        (b"[[3, 4], [5, 12]]", "malformed_npy", "not a .npy"),
        (b"", "malformed_npy", "not a .npy"),
        (b"PK\3\4" + bytes(20), "malformed_npy", ".npz"),
        (npy_bytes(np.ones((2, 2, 2))), "invalid_request", "reshape"),
        (npy_bytes(np.ones(2, complex)), "invalid_request", "c16"),
        (npy_bytes(np.zeros(2, "f4,f4")), "invalid_request", "records"),
        (npy_bytes(np.array([None])), "invalid_request", "|O"),
        (npy_bytes(np.ones((2**40, 0))), "too_much_work", "--max-rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_npy_file_is_named(server, file, code, words, framing):
    reply = server.call("/v1/norm", file, headers=[NPY, *framing])
    assert words in reply.problem(400 if code == "malformed_npy" else 422, code)["detail"]


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("rows", [3, 200_000])
def test_a_stored_double_too_large_for_float32_is_placed(server, backend, order, rows):
    values = np.ones((rows, 3), order=order)
    values[0, 0], values[rows - 1, 1] = np.inf, 1e39
    problem = server.call("/v1/norm", values, dtype="float32", backend=backend).problem(422, "invalid_request")
    assert problem["pointer"] == f"/{rows - 1}/1"


@pytest.mark.parametrize("rows", [1, 400_000])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_other_encodings_are_named(server, encoding, rows):
    for document in ([[3, 4]] * rows, {"vectors": [[3, 4]] * rows}):
        reply = server.call("/v1/norm", json.dumps(document).encode(encoding))
        assert "UTF-8" in reply.problem(400, "malformed_json")["detail"]


def test_npy_without_its_content_type_is_named(server):
    assert "application/x-npy" in server.call("/v1/norm", GOOD_FILE).problem(400, "malformed_json")["detail"]


@pytest.mark.parametrize(
    ("start", "status", "code", "words"),
    [('{"vector":', 422, "invalid_request", '"vectors"'), ("{'vectors':", 400, "malformed_json", "double quotes")],
)
def test_a_slip_before_a_large_array_is_not_called_too_large(server, start, status, code, words):
    reply = server.call("/v1/norm", start + "[" + "[1,2,3]," * 700_000 + "[1,2,3]]}")
    assert words in reply.problem(status, code)["detail"]
