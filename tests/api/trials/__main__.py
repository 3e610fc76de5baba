"""Runs the trials on loopback and prints their figures."""

import argparse
import sys
import traceback

from daemon import running

from . import ANYWHERE, ON_A_GPU

TRIALS = ANYWHERE | ON_A_GPU


def run(name, quick, has_gpu):
    print(f"\n{name}", flush=True)
    try:
        for figure in TRIALS[name](quick) if has_gpu or name in ANYWHERE else ["skipped: it needs a GPU"]:
            print(f"  {figure}", flush=True)
    except Exception:
        traceback.print_exc()
        return False
    return True


def main():
    parser = argparse.ArgumentParser("trials", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="the short forms that the tests run")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(TRIALS)} (default: all)")
    chosen = parser.parse_args()
    if unknown := set(chosen.names) - set(TRIALS):
        parser.error(f"there is no trial {unknown.pop()}")
    with running() as server:
        found = server.devices()
    print(f"{', '.join(gpu['name'] for gpu in found['devices']) or 'No GPU'}; {found['cpu']['threads']} cores")
    passed = [run(name, chosen.quick, bool(found["devices"])) for name in chosen.names or TRIALS]
    sys.exit(0 if all(passed) else 1)


main()
