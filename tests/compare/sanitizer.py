"""Scores compute-sanitizer and /v1/check on the kernels in tests/kernels, each correct and with its planted fault.

A fault counts for compute-sanitizer if memcheck, racecheck or synccheck reports anything, a warning included, or if
the kernel fails on the GPU. It counts for gridlens only if the planted fault is among its certain findings.
The exit status is 1 if some kernel could not be judged, or if gridlens raises a false alarm.
"""

import argparse
import dataclasses
import itertools
import re
import sys
import tempfile
from pathlib import Path

import launches
from common import chosen, first_gpu, load_corpus, matches, print_rows, running, timed, version_of
from toolkit import find, in_parallel, run

TOOLS = {"memcheck": ["--padding", "4096"], "racecheck": ["--racecheck-report", "analysis"], "synccheck": []}
HANG_SECONDS = 15
START_SECONDS = 30
BATCH = 10
# compute-sanitizer tries only 10 ports to reach its target, so processes that run together need their own.
PORTS = itertools.cycle(range(49152, 60000, 10))
REPORT = re.compile(
    r"========= (?:Error: |Warning: )?"
    r"(Invalid (?:__\w+__|.* of size) .*|Race reported|(?:Barrier error|Misaligned|Out-of-range|Stack overflow).*)"
)
CLEAN = re.compile(r"========= (ERROR SUMMARY: 0 errors|RACECHECK SUMMARY: 0 hazards)")


@dataclasses.dataclass(frozen=True)
class Result:
    word: str  # "reported", "silent", "hung" or "broken", and for gridlens also "possible" or "incomplete"
    detail: str = ""
    output: str = ""

    def __str__(self):
        return f"{self.word} ({self.detail})" if self.detail else self.word


def ask_gridlens(server, form):
    """Gives the result, and for a faulty form its kind of fault."""
    reply = server.call("/v1/check", form.request)
    kind = form.finding["kind"] if form.is_faulty else None
    if reply.status != 200:
        return Result("broken", f"status {reply.status}", reply.content.decode()), kind
    answer = reply.json
    if not form.is_faulty:
        return Result({"ok": "silent", "faulty": "reported", "incomplete": "incomplete"}[answer["verdict"]]), kind
    if buffer := answer["buffers"].get(form.finding.get("buffer")):
        kind += f", {buffer['space']}"
    for word, certain in (("reported", True), ("possible", False)):
        if matches({"$contains": form.finding | {"certain": certain}}, answer["findings"]):
            return Result(word), kind
    return Result("silent"), kind


def sanitize(tool, batch):
    """One result for all of these launches, in one process."""
    command = [find("compute-sanitizer"), "--tool", tool, *TOOLS[tool], "--show-backtrace", "device"]
    command += ["--port", next(PORTS), "--launch-timeout", START_SECONDS]
    status, output = run([*command, *launches.command(batch, HANG_SECONDS)], START_SECONDS + HANG_SECONDS)
    outcomes = launches.outcomes(output)
    if report := REPORT.search(output):
        return Result("reported", f"{tool}: {report[1]}", output)
    if "faulted" in outcomes and "Internal Sanitizer" not in output:
        return Result("reported", f"{tool}: {re.search('launcher: faulted: (.*)', output)[1]}", output)
    if "hung" in outcomes or status is None:
        return Result("hung", tool, output)
    if status == 0 and outcomes == ["done"] * len(batch) and CLEAN.search(output):
        return Result("silent", output=output)
    return Result("broken", tool, output)


def is_likely_reported(tool, kind):
    return {
        "memcheck": kind.startswith(("out_of_bounds", "misaligned", "assertion")),
        "racecheck": kind in ("race, shared", "collision, shared"),
        "synccheck": False,
    }[tool]


def run_tool(tool, pending, kinds):
    """Gives (launch, result) pairs. Starting a process costs far more than a launch, so those that should pass
    share one. Unless that is silent each is run again alone, so a report always comes from a lone launch."""
    alone, together = [], []
    for launch in pending:
        (alone if is_likely_reported(tool, kinds[launch.name] or "") else together).append(launch)
    together.sort(key=lambda launch: bool(kinds[launch.name]))
    batches = [together[at : at + BATCH] for at in range(0, len(together), BATCH)] + [[each] for each in alone]
    judged, again = [], []
    for batch, result in zip(batches, in_parallel(lambda batch: sanitize(tool, batch), batches), strict=True):
        if result.word == "silent" or len(batch) == 1:
            judged += [(launch, result) for launch in batch]
        else:
            again += batch
    return judged + in_parallel(lambda launch: (launch, sanitize(tool, [launch])), again)


def ask_sanitizer(all_launches, kinds):
    """Gives a result for each (name, build): the first that is not silent."""
    results = {
        (launch.name, launch.build): Result("broken", "not built", launch.error)
        for launch in all_launches
        if launch.error
    }
    pending = [launch for launch in all_launches if not launch.error]
    if trial := [launch for launch in pending if not kinds[launch.name]][:1]:
        result = sanitize("memcheck", trial)
        if result.word == "broken":
            sys.exit(f"compute-sanitizer cannot run {trial[0].name}:\n{result.output}")
    for tool in TOOLS:
        with timed(f"{tool}, {len(pending)} launches"):
            judged = run_tool(tool, pending, kinds)
        results |= {(launch.name, launch.build): result for launch, result in judged}
        pending = [launch for launch, result in judged if result.word == "silent"]
    return results


def print_scores(results, kinds, builds):
    columns = {"gridlens": ["gridlens"]} | {f"sanitizer, {build}": [build] for build in builds}
    if len(builds) > 1:
        columns["sanitizer, either"] = builds

    def score(title, names):
        reported = (
            sum(any(results[name, judge].word == "reported" for judge in judges) for name in names)
            for judges in columns.values()
        )
        return [title, len(names), *reported]

    judges = ["gridlens", *builds]
    wanted = {name: "reported" if kind else "silent" for name, kind in kinds.items()}
    print_rows(
        "Kernels that some tool missed, doubted or wrongly reported",
        ["kernel", "fault", *judges],
        [
            [name, kind or "none", *(results[name, judge] for judge in judges)]
            for name, kind in kinds.items()
            if any(results[name, judge].word != wanted[name] for judge in judges)
        ],
    )
    faults = sorted(set(kinds.values()) - {None})
    print_rows(
        "Faults found",
        ["fault", "kernels", *columns],
        [
            *(score(fault, [name for name in kinds if kinds[name] == fault]) for fault in faults),
            score("all faults", [name for name in kinds if kinds[name]]),
            score("false alarms on correct kernels", [name for name in kinds if not kinds[name]]),
        ],
    )


def print_surprises(results, kinds):
    seen = set()
    for (name, judge), result in results.items():
        if result.word in ("broken", "hung") or (result.word == "reported" and not kinds[name]):
            print(f"\n{name}, {judge}: {result}")
            if result.output not in seen:
                print(*result.output.splitlines()[:30], sep="\n")
            seen.add(result.output)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", metavar="REGEX", help="take only kernels with such a name")
    parser.add_argument("--build", choices=launches.BUILDS, help="only -lineinfo, or only -G (default: both)")
    parser.add_argument("--log", type=Path, metavar="FILE", help="write all that compute-sanitizer printed")
    options = parser.parse_args()
    builds = [options.build] if options.build else list(launches.BUILDS)
    corpus = {form.name: form for form in load_corpus()}
    forms = [corpus[name] for name in chosen(corpus, options.only)]
    all_launches = [
        launches.Launch(form.name, form.request, form.cooperative, build) for build in builds for form in forms
    ]

    with running() as server, tempfile.TemporaryDirectory() as folder:
        gpu = first_gpu(server)
        print(f"{gpu['name']}; {version_of('compute-sanitizer')}")
        with timed("gridlens"):
            answers = in_parallel(lambda form: ask_gridlens(server, form), forms)
        kinds = {form.name: kind for form, (_, kind) in zip(forms, answers, strict=True)}
        results = {(form.name, "gridlens"): result for form, (result, _) in zip(forms, answers, strict=True)}
        with timed("nvcc"):
            launches.prepare(all_launches, gpu["arch"], Path(folder))
        results |= ask_sanitizer(all_launches, kinds)
        print_surprises(results, kinds)
        print_scores(results, kinds, builds)
        if options.log:
            logs = (f"## {name}, {judge}: {result}\n{result.output}\n" for (name, judge), result in results.items())
            options.log.write_text("".join(logs), encoding="utf-8")

    is_false_alarm = any(not kinds[name] and results[name, "gridlens"].word == "reported" for name in kinds)
    return int(is_false_alarm or any(result.word == "broken" for result in results.values()))


if __name__ == "__main__":
    sys.exit(main())
