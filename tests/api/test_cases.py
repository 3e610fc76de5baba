"""Runs the cases in cases/.

A case has a `path`, a `request` or a raw `body` (with neither it is a GET), a `status` (default 200) and an
`expect`. A reply matches if it holds all that `expect` holds. {"$near": x} matches a number within 2 ulp (of
float32, with "$float32": true), {"$has": text} a string that contains the text, and {"$contains": x} a list with an
item that matches x.
"""

import json
import math
from pathlib import Path

import pytest
from daemon import IS_SANITIZED

CASES = {
    f"{file.stem}/{case['name']}": case
    for file in sorted(Path(__file__).with_name("cases").glob("*.json"))
    for case in json.loads(file.read_text(encoding="utf-8"))
}


def assert_matches(wanted, got):
    if isinstance(wanted, dict) and "$near" in wanted:
        assert abs(got - wanted["$near"]) <= 2 * math.ulp(wanted["$near"]) * (
            2**29 if wanted.get("$float32") else 1
        )
    elif isinstance(wanted, dict) and "$has" in wanted:
        assert wanted["$has"] in got
    elif isinstance(wanted, dict) and "$contains" in wanted:
        assert any(matches(wanted["$contains"], item) for item in got), f"no {wanted['$contains']} in {got}"
    elif isinstance(wanted, dict):
        for key, value in wanted.items():
            assert_matches(value, got[key])
    elif isinstance(wanted, list):
        for pair in zip(wanted, got, strict=True):
            assert_matches(*pair)
    else:
        assert (got, isinstance(got, bool)) == (wanted, isinstance(wanted, bool))


def matches(wanted, got):
    try:
        assert_matches(wanted, got)
    except (AssertionError, KeyError, TypeError, ValueError):
        return False
    return True


@pytest.mark.parametrize("name", CASES)
def test_case(server, backend, name):
    case = CASES[name]
    if IS_SANITIZED and name.startswith("check-huge/"):
        pytest.skip("takes minutes in a sanitized build")
    chosen = {} if case["path"] in ("/v1/plan", "/v1/inspect") else {"backend": backend}  # these run no kernel
    reply = server.call(case["path"], case.get("body", case.get("request")), **chosen)
    print(reply.content[:600])
    assert reply.status == case.get("status", 200)
    assert_matches(case["expect"], reply.json)
    if reply.status == 200:
        assert reply.json["backend"] == chosen.get("backend", "cpu")
