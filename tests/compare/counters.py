"""Compares /v1/access with Nsight Compute's counters.

Global requests and sectors must be equal, and shared wavefronts within 5%. Shared requests are only shown. A reply
explains a difference if it calls such a site uncertain or gives it a note, or lists something as uncounted.
The exit status is 1 if a
difference is not explained, or if a kernel could not be measured.
"""

import argparse
import collections
import json
import sys
import tempfile
from pathlib import Path

import launches
import patterns
import profiler
from common import CASES, chosen, first_gpu, load_corpus, print_rows, running, timed, version_of
from toolkit import in_parallel

TOLERANCES = {"global": {"requests": 0, "sectors": 0}, "shared": {"wavefronts": 0.05}}


def all_launches():
    samples = {
        name.removeprefix("access/"): case["request"]
        for name, case in CASES.items()
        if name.startswith("access/") and "source" in case["request"]
    }
    found = [launches.Launch(name, request) for name, request in (patterns.load() | samples).items()]
    found += [
        launches.Launch(form.path.stem, form.request, form.cooperative)
        for form in load_corpus()
        if not form.is_faulty
    ]
    return {launch.name: launch for launch in found}


def measure(server, only):
    """Gives what --save writes. It holds each request, so it stays true when the kernels here change."""
    gpu, known = first_gpu(server), all_launches()
    wanted = [known[name] for name in chosen(known, only)]
    with tempfile.TemporaryDirectory() as folder:
        with timed("nvcc"):
            launches.prepare(wanted, gpu["arch"], Path(folder))
        for error in {launch.error for launch in wanted} - {None}:
            print(error)
        with timed("ncu"):
            counters = profiler.profile([launch for launch in wanted if not launch.error])
    kernels = {launch.name: {"request": launch.request, "counters": counters.get(launch.name)} for launch in wanted}
    return {"device": gpu["name"], "profiler": version_of("ncu"), "kernels": kernels}


def is_explained(answer, total):
    return bool(answer["uncounted"]) or any(
        total.startswith(site["space"])
        and ("note" in site or (total.endswith(site["kind"]) and not site["certain"]))
        for site in answer["sites"]
    )


def compare(server, kernel):
    """Gives a verdict, and a cell for each total."""
    blank = [""] * len(profiler.METRICS_OF)
    if not kernel["counters"]:
        return "NOT MEASURED", blank
    reply = server.call("/v1/access", kernel["request"])
    if reply.status != 200:
        print(reply.content.decode())
        return "REFUSED", blank
    answer, cells, misses = reply.json, [], []
    for total, fields in profiler.METRICS_OF.items():
        ours = {field: answer["totals"][total][field] for field in fields}
        theirs = {field: sum(kernel["counters"][metric] for metric in fields[field]) for field in fields}
        is_miss = any(
            abs(ours[field] - theirs[field]) > tolerance * theirs[field]
            for field, tolerance in TOLERANCES[total.split("_")[0]].items()
        )
        misses += [total] * is_miss
        sign = "!=" if is_miss else "=" if ours == theirs else "~"
        cell = f" {sign} ".join("/".join(map(str, counts.values())) for counts in (ours, theirs))
        cells.append(cell if any([*ours.values(), *theirs.values()]) else "")
    if not misses:
        return "agrees", cells
    return "explained" if all(is_explained(answer, total) for total in misses) else "MISS", cells


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", metavar="REGEX", help="take only kernels with such a name")
    files = parser.add_mutually_exclusive_group()
    files.add_argument("--save", type=Path, metavar="FILE", help="write the requests and raw counters as JSON")
    files.add_argument("--load", type=Path, metavar="FILE", help="read such a file, and need no GPU")
    options = parser.parse_args()

    with running() as server:
        measured = json.loads(options.load.read_bytes()) if options.load else measure(server, options.only)
        if options.save:
            options.save.write_text(json.dumps(measured), encoding="utf-8")
        names = chosen(measured["kernels"], options.only)
        results = in_parallel(lambda name: compare(server, measured["kernels"][name]), names)

    print_rows(
        f"{measured['device']}; {measured['profiler']}. Each cell has gridlens' figures and then the profiler's: "
        "requests/sectors, or requests/wavefronts.",
        ["kernel", "verdict", *profiler.METRICS_OF],
        [[name, verdict, *cells] for name, (verdict, cells) in zip(names, results, strict=True)],
    )
    verdicts = collections.Counter(verdict for verdict, _ in results)
    print(f"\n{len(names)} launches:", ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    return int(not set(verdicts) <= {"agrees", "explained"})


if __name__ == "__main__":
    sys.exit(main())
