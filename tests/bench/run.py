"""Runs the benchmarks and prints their tables.

Usage: run.py [peers|survey|memory|check|loops|sweeps|hardware|transfers|redraws|kernel|rows]...
"""

import importlib
import re
import sys
from pathlib import Path

import check
import hardware
import kernel
import loops
import peers
import survey
import sweeps
from harness import serve_gridlens


def main():
    with serve_gridlens() as server:
        found = server.devices()
    gpus = [device["name"] for device in found["devices"]]
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = f"{found['cpu']['threads']} cores of {processor[1] if processor else 'a CPU'}"
    print(f"{', '.join(gpus) or 'No GPU'}; {cores}")
    parts = {
        "peers": lambda: peers.run(bool(gpus)),
        "survey": lambda: survey.run(bool(gpus)),
        "memory": lambda: survey.run_memory(bool(gpus)),
        "check": lambda: check.run(found["cpu"]["threads"]),
        "loops": lambda: loops.run(bool(gpus)),
        "sweeps": sweeps.run,
        "hardware": lambda: hardware.run(bool(gpus)),
        # Only these two need the clients' libraries.
        "transfers": lambda: importlib.import_module("transfers").run(),
        "redraws": lambda: importlib.import_module("redraws").run(),
        "kernel": lambda: kernel.run(with_libraries=True),
        "rows": lambda: kernel.run(with_libraries=False),
    }
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    for name in sys.argv[1:] or parts:
        if name in ("sweeps", "kernel", "rows") and not gpus:
            print(f"\nSkipped {name}: it needs a GPU.")
        else:
            parts[name]()


if __name__ == "__main__":
    main()
