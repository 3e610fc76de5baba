"""Random formulas against the same text compiled by g++. GRIDLENS_TEST_SEED picks other ones."""

import math
import os

import formulas
import numpy as np
import pytest
from formulas import IDLE

SEED = os.environ.get("GRIDLENS_TEST_SEED", "1")
FORMULAS = formulas.generate(SEED, 40)
ERRORS = {
    "one_to_one": {"out_of_bounds", "collision", "gap"},
    "unique": {"out_of_bounds", "collision"},
    "in_bounds": {"out_of_bounds"},
}


@pytest.fixture(scope="module")
def all_indices(tmp_path_factory):
    return formulas.evaluate(FORMULAS, tmp_path_factory.mktemp("formulas"))


@pytest.fixture(params=range(len(FORMULAS)))
def case(request, all_indices):
    formula = FORMULAS[request.param]
    print(f"seed {SEED}: {formula.grid} {formula.block} {formula.params}\n{formula.code}\n{formula.index}")
    return formula, all_indices[request.param]


def ask(server, backend, path, formula, **fields):
    reply = server.call(path, formula.subject | fields, backend=backend)
    assert reply.status == 200, reply.content
    return reply.json


def place(number, axes):
    return [int(each) for each in np.unravel_index(number, axes, order="F")]


def owners_of(index, formula, indices):
    for rank in np.flatnonzero(indices == index).tolist():
        block, slot = divmod(rank, math.prod(formula.block))
        yield {
            "block": place(block, formula.grid),
            "thread": place(slot, formula.block),
            "slot": slot,
            "warp": slot // 32,
            "lane": slot % 32,
        }


def faults_of(formula, indices):
    """Gives each kind's indices, repeated as often as they count."""
    active = indices[indices != IDLE]
    inside = (active >= 0) & (active < formula.size)
    writers = np.bincount(active[inside], minlength=formula.size)
    return {
        "out_of_bounds": active[~inside],
        "collision": np.repeat(np.arange(formula.size), np.maximum(writers - 1, 0)),
        "gap": np.flatnonzero(writers == 0),
    }


def test_map_gives_each_index(server, backend, case):
    formula, indices = case
    column = ask(server, backend, "/v1/map", formula, columns=["index"])["columns"]["index"]
    assert [IDLE if index is None else int(index) for index in column] == indices.tolist()


def test_check_counts_and_names_witnesses(server, backend, case):
    formula, indices = case
    reply = ask(server, backend, "/v1/check", formula, size=formula.size, expect=formula.expect)
    active, faults = indices[indices != IDLE], faults_of(formula, indices)
    counts = {
        "length": formula.size,
        "accesses": len(active),
        "out_of_bounds": len(faults["out_of_bounds"]),
        "collisions": len(faults["collision"]),
        "gaps": len(faults["gap"]),
    } | ({"min": active.min(), "max": active.max()} if len(active) else {})
    assert {name: int(reply["buffers"]["index"][name]) for name in counts} == counts
    assert reply["threads"] == formula.threads

    kinds = sorted(kind for kind in ERRORS[formula.expect] if len(faults[kind]))
    errors = [finding for finding in reply["findings"] if finding["severity"] == "error"]
    assert sorted(finding["kind"] for finding in errors) == kinds
    assert reply["verdict"] == ("faulty" if kinds else "ok")
    for finding in errors:
        where = faults[finding["kind"]]
        assert (finding["buffer"], finding["certain"]) == ("index", True)
        assert (int(finding["index"]), finding["count"]) == (where.min(), len(where))
        if finding["kind"] != "gap":
            assert finding["line"] == len(formula.code.splitlines()) + 1
            named = [(each["block"], each["thread"]) for each in finding["threads"]]
            owners = [(each["block"], each["thread"]) for each in owners_of(where.min(), formula, indices)]
            assert named == owners[: max(len(named), 2 if finding["kind"] == "collision" else 1)]


def test_locate_names_the_owners(server, backend, case):
    formula, indices = case
    used, counts = np.unique(indices[indices >= 0], return_counts=True)
    busiest = used[np.argsort(counts)[-2:]]
    wanted = np.concatenate([used[:2], used[-1:], busiest, faults_of(formula, indices)["gap"][:2], [0]]).tolist()
    results = ask(server, backend, "/v1/locate", formula, indices=list(map(str, wanted)))["results"]
    for index, result in zip(wanted, results, strict=True):
        owners = list(owners_of(index, formula, indices))
        assert (int(result["index"]), result["count"]) == (index, len(owners))
        assert [{key: owner[key] for key in owners[0]} for owner in result["owners"]] == owners[:8]
