"""Checks of the PTX in ptx/. Each file begins with the source that it stands for."""

from pathlib import Path

import pytest


def text_of(name):
    return (Path(__file__).with_name("ptx") / f"{name}.ptx").read_text()


def line_of(name, instruction):
    """A reply's lines are those of the text that was sent, whatever its .loc directives say."""
    return text_of(name).partition(instruction)[0].count("\n") + 1


PICK, LOAD, STORE = (
    line_of("gather", "ld.global.nc.f32"),
    line_of("double", "ld.global"),
    line_of("double", "st.global"),
)


def call(server, name, grid, block, *args, path="/v1/check", edit=("", ""), **fields):
    text = text_of(name).replace(*edit)
    return server.call(path, {"grid": grid, "block": block, "ptx": text, "args": args} | fields, backend="cpu")


def floats(name, length):
    return {"name": name, "length": length, "dtype": "float32"}


def gather(server, which, **fields):
    source = {"name": "in", "length": 8, "element_bytes": 4}
    return call(server, "gather", 2, 4, floats("out", 6), source, {"name": "which"} | which, 6, **fields)


def reverse(server, block, first, step, **fields):
    cells = {"name": "cells", "length": 100, "dtype": "int16", "expect": "in_bounds"}
    return call(server, "window", 1, block, [cells, first, step], **fields)


def double(server, length, count, block=128, **fields):
    return call(server, "double", 3, block, floats("x", length), floats("out", length), count, None, **fields)


def pick(item, *names):
    return tuple(item.get(name) for name in names)


def findings_of(reply, *names):
    return [pick(finding, *names) for finding in reply.json["findings"]]


@pytest.mark.parametrize("kernel", [{}, {"kernel": "gather"}, {"kernel": "_Z6gatherPfPKfPKii"}])
def test_values_are_followed(server, kernel):
    reply = gather(server, {"dtype": "int32", "values": [7, 2, 2, 5, 1, 3]}, **kernel).json
    assert (reply["verdict"], reply["findings"]) == ("ok", [])
    assert pick(reply["buffers"]["in"], "length", "accesses", "min", "max") == (8, 6, 1, 7)
    assert pick(reply["buffers"]["out"], "accesses", "gaps") == (6, 0)


@pytest.mark.parametrize(
    ("name", "status"),
    [
        ("k", 422),
        ("Pair", 422),
        ("ns", 422),
        ("kernel_abcd<2>", 422),
        ("kernel_abcd", 200),
        ("ns::kernel_abcd<1>", 200),
    ],
)
def test_a_kernel_is_found_only_by_its_whole_name(server, name, status):
    ptx = ".version 8.0 .target sm_75 .address_size 64 .entry _ZN2ns11kernel_abcdILi1EEEvP4Pair() { ret; }"
    assert server.call("/v1/check", {"grid": 1, "block": 1, "ptx": ptx, "kernel": name}).status == status


def test_a_fault_has_its_line_and_witness(server):
    reply = gather(server, {"dtype": "int32", "values": [7, 8, 2, 5, 1, -3]})
    witness = [{"block": [1, 0, 0], "thread": [1, 0, 0]}]
    assert findings_of(reply, "kind", "buffer", "line", "count", "index", "threads") == [
        ("out_of_bounds", "in", PICK, 2, -3, witness)
    ]


def test_values_are_laid_out_by_their_dtype(server):
    reply = gather(server, {"dtype": "uint8", "values": [3, 0, 0, 0] * 5 + [1, 1, 0, 0]})
    assert findings_of(reply, "kind", "index") == [("out_of_bounds", 257)]


def test_without_values_the_verdict_is_open(server):
    reply = gather(server, {"dtype": "int32", "length": 6})
    assert (reply.json["verdict"], findings_of(reply, "kind", "line")) == ("incomplete", [("unknown", PICK)])


@pytest.mark.parametrize(
    ("which", "pointer", "words"),
    [
        ({"length": 6}, "/args/2", '"element_bytes"'),
        ({"element_bytes": 4, "values": [0] * 6}, "/args/2", '"dtype"'),
        ({"dtype": "int32", "element_bytes": 8, "length": 6}, "/args/2", "disagrees"),
        ({"dtype": "int8", "values": [0, 128]}, "/args/2/values/1", "does not fit"),
    ],
)
def test_a_buffer_must_say_what_it_holds(server, which, pointer, words):
    problem = gather(server, which).problem(422, "invalid_request")
    assert problem["pointer"] == pointer and words in problem["detail"]


def test_a_struct_is_laid_out_as_in_c(server):
    reply = reverse(server, 32, 6, {"value": 3, "dtype": "int64"}).json
    assert reply["verdict"] == "ok"
    assert pick(reply["buffers"]["cells"], "accesses", "min", "max") == (64, 6, 6 + 31 * 3)
    assert pick(reply["buffers"]["tile"], "space", "unit", "length", "max") == ("shared", "bytes", 64, 63)


def test_a_struct_of_the_wrong_size_is_refused(server):
    problem = reverse(server, 32, 6, 3).problem(422, "invalid_request")
    assert problem["pointer"] == "/args/0" and "24 bytes" in problem["detail"]


def test_an_untyped_shared_array_is_counted_in_bytes(server):
    reply = reverse(server, 32, 0, {"value": 1, "dtype": "int64"}, edit=("bar.sync \t0;", ""))
    assert findings_of(reply, "kind", "buffer", "index", "count") == [("race", "tile", 0, 64)]


def test_masked_vectors_cover_their_elements(server):
    reply = double(server, 1200, 1200).json
    assert (reply["verdict"], reply["findings"]) == ("ok", [])
    assert pick(reply["buffers"]["out"], "accesses", "min", "max", "gaps") == (300, 0, 1199, 0)


def test_a_vector_that_ends_outside_is_out_of_bounds(server):
    reply = double(server, 1202, 1202)
    errors = [each for each in findings_of(reply, "kind", "buffer", "line", "index", "count") if each[0] != "gap"]
    assert errors == [("out_of_bounds", "x", LOAD, 1202, 1), ("out_of_bounds", "out", STORE, 1202, 1)]


def test_a_block_other_than_the_required_one_is_refused(server):
    problem = double(server, 1200, 1200, block=256).problem(422, "launch_limit")
    assert problem["pointer"] == "/block" and "128" in problem["detail"]


def test_map_and_locate_take_ptx(server):
    table = double(server, 1200, 1200, path="/v1/map", buffer="out", offset=127, limit=2).json["columns"]
    assert pick(table, "block", "thread", "index", "line") == ([0, 1], [127, 0], [508, 512], [STORE, STORE])
    (result,) = double(server, 1200, 1200, path="/v1/locate", buffer="x", indices=[519]).json["results"]
    assert [pick(owner, "block", "slot") for owner in result["owners"]] == [([1, 0, 0], 1)]


def test_an_unknown_instruction_on_a_buffer_is_never_ok(server):
    reply = double(server, 1200, 1200, edit=("st.global.v4.b32", "stash.global.v4.b32"))
    assert reply.json["verdict"] == "incomplete"
    assert findings_of(reply, "kind", "line") == [("unknown", STORE)]
    assert "stash" in reply.json["findings"][0]["message"]


def test_broken_ptx_is_refused_with_its_line(server):
    text = ".version 8.4\n.target sm_75\n.address_size 64\n.entry idle() {\n  mov.u32 %r1, [;\n}"
    reply = server.call("/v1/check", {"grid": 1, "block": 1, "ptx": text})
    assert reply.problem(422, "compile_error")["line"] == 5
