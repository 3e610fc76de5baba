"""Checks each kernel in tests/kernels, as it should be and with its planted fault."""

import sys

import pytest
from daemon import ROOT

sys.path.append(str(ROOT / "tests/kernels"))
import corpus

FORMS = corpus.load()


def each_form(is_faulty):
    forms = [form for form in FORMS if form.is_faulty == is_faulty]
    return pytest.mark.parametrize("form", forms, ids=[form.path.stem for form in forms])


def check(server, form):
    reply = server.call("/v1/check", form.request, backend="cpu")
    assert reply.status == 200, reply.content
    print(*reply.json["findings"], sep="\n")
    return reply.json


def part_like(wanted, got):
    if isinstance(wanted, dict) and isinstance(got, dict):
        return {key: part_like(value, got.get(key)) for key, value in wanted.items()}
    return got


@each_form(is_faulty=False)
def test_correct_kernel_has_no_error(server, form):
    reply = check(server, form)
    assert [finding for finding in reply["findings"] if finding["severity"] == "error"] == []
    assert reply["verdict"] == form.verdict


@each_form(is_faulty=True)
def test_planted_fault_is_found(server, form):
    reply = check(server, form)
    certain = form.verdict == "faulty"
    wanted = form.finding | {"certain": certain, "severity": "error" if certain else "warning"}
    assert wanted in [part_like(wanted, finding) for finding in reply["findings"]]
    assert reply["verdict"] == form.verdict
