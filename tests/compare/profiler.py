"""Reads Nsight Compute's counters for a list of launches."""

import csv

import launches
from toolkit import find, run

HANG_SECONDS = 30
PROFILE_SECONDS = 240


def global_metrics(unit, *operations):
    return [f"l1tex__t_{unit}_pipe_lsu_mem_global_op_{operation}.sum" for operation in operations]


# For each of the totals of /v1/access, the metrics that add up to each of its fields.
METRICS_OF = {
    f"global_{kind}": {unit: global_metrics(unit, *operations) for unit in ("requests", "sectors")}
    for kind, operations in (("load", ["ld"]), ("store", ["st"]), ("atomic", ["atom", "red"]))
} | {
    f"shared_{kind}": {
        "requests": [f"smsp__inst_executed_op_shared_{operation}.sum"],
        "wavefronts": [f"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{operation}.sum"],
    }
    for kind, operation in (("load", "ld"), ("store", "st"), ("atomic", "atom"))
}
METRICS = [metric for fields in METRICS_OF.values() for metrics in fields.values() for metric in metrics]


def read_rows(output):
    """The raw page has a row of names, one of units, and one for each launch."""
    rows = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    return [row for row in rows if row.get("ID", "").isdigit()]


def counters_in(row):
    try:
        return {metric: round(float(row[metric].replace(",", ""))) for metric in METRICS}
    except (AttributeError, KeyError, ValueError):
        return None


def profile_once(batch):
    """Gives the counters of the launches before the first that fails, and prints why that one did."""
    command = [find("ncu"), "--metrics", ",".join(METRICS), "--clock-control", "none", "--cache-control", "none"]
    command += ["--csv", "--page", "raw", "--print-units", "base", "--print-kernel-base", "mangled"]
    status, output = run([*command, *launches.command(batch, HANG_SECONDS)], PROFILE_SECONDS)
    rows, outcomes, found = read_rows(output), launches.outcomes(output), []
    for launch, row, outcome in zip(batch, rows, outcomes, strict=False):
        if outcome != "done" or row.get("Kernel Name") != launch.symbol or not (counters := counters_in(row)):
            break
        found.append(counters)
    lines = [line for line in output.splitlines() if not line.startswith(("==PROF==", "launcher: done"))]
    if status != 0 or len(found) != len(batch) or len(rows) != len(batch):
        print(
            f"ncu gave status {status} and {len(rows)} rows for {len(batch)} launches, {len(found)} of them good."
        )
        table = [line for line in lines if line.startswith('"')]
        if len(found) < len(rows):
            print(table[0], table[len(table) - len(rows) + len(found)], sep="\n")
    print(*(line for line in lines if not line.startswith('"')), sep="\n", flush=True)
    return found, outcomes


def profile(all_launches):
    """Gives counters by name. One process takes all the launches, and another goes on after one that fails."""
    counters, pending, fruitless = {}, list(all_launches), 0
    while pending and fruitless < 3:
        found, outcomes = profile_once(pending)
        counters |= {launch.name: each for launch, each in zip(pending, found, strict=False)}
        fruitless = 0 if found else fruitless + 1
        # A launch that brings ncu down can take the rows before it along. Those are run again without it.
        done = outcomes.count("done")
        culprit = done if len(found) < done < len(pending) else len(found)
        if culprit < len(pending):
            print(f"Going on without {pending[culprit].name}.")
        pending = pending[len(found) : culprit] + pending[culprit + 1 :]
    return counters
