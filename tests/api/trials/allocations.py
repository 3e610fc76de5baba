"""Each allocation of a request fails in turn, Jansson's too. A sanitized build also finds leaks."""

import collections
import itertools

from faults import faulty

from . import jobs
from .outages import ANSWERED, outcome_of


def new_formula(k):
    body = {"grid": 2, "block": 2, "index": f"blockIdx.x * 2 + threadIdx.x + {k} - {k}"}
    return jobs.json_job("/v1/check", body, "verdict", "ok")


def each_fails(quick):
    kinds = [
        jobs.norms,
        jobs.table,
        jobs.owner,
        jobs.gather,
        jobs.mistake,
        jobs.plan,
        jobs.binary_norms,
        jobs.check,
    ]
    if not quick:
        kinds += [lambda k: jobs.norms(k, 300_000), lambda k: jobs.table(k, 200_000), new_formula]
    outcomes = collections.Counter()
    with faulty("--devices", "none", "--threads", "2") as (server, switches):
        for kind in kinds:
            for number in itertools.count(1):
                job = kind(number)
                with server.client() as client:
                    switches.allocations_left = number
                    outcome = outcome_of(server, client, job)
                has_failed, switches.allocations_left = switches.allocations_left <= 0, 0
                if not has_failed:
                    assert outcome == ANSWERED and number > 1
                    break
                outcomes[outcome] += 1
    yield f"{outcomes.total()} allocations in {len(kinds)} requests: {dict(outcomes)}; no crash or wrong reply"
