"""What the comparisons share: the daemon, the project's test helpers, and the form of their output."""

import contextlib
import re
import sys
import time

from toolkit import HERE, find, run

sys.path += [str(HERE.parent / "api"), str(HERE.parent / "kernels")]
from corpus import load as load_corpus
from daemon import running
from test_cases import CASES, matches

__all__ = ["CASES", "chosen", "first_gpu", "load_corpus", "matches", "print_rows", "running", "timed", "version_of"]


def first_gpu(server):
    found = server.devices()
    if not found["devices"]:
        sys.exit(f"This comparison needs a GPU: {found['no_gpu']}.")
    return found["devices"][0]


def version_of(tool):
    output = run([find(tool), "--version"], 30)[1]
    found = re.search(r"Version (\S+)", output)
    return f"{tool} {found[1] if found else output}"


def chosen(names, pattern):
    return [name for name in names if re.search(pattern, name)] or sys.exit(f"No kernel's name matches {pattern}.")


@contextlib.contextmanager
def timed(what):
    start = time.monotonic()
    yield
    print(f"{what}: {time.monotonic() - start:.1f} s", flush=True)


def print_rows(title, header, rows):
    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
