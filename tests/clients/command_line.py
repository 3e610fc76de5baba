"""Runs the gridlens that was built beside the daemon under test."""

import os
import shlex
import subprocess
from pathlib import Path

from daemon import COMMAND

PROGRAM = Path(COMMAND[-1]).resolve().with_name("gridlens")


def environment(url, **more):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GRIDLENS_")}
    return inherited | {"GRIDLENS_URL": url, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}"} | more


def gridlens(server, words, status=0, stdin=b"", cwd=None, **variables):
    """Gives the output, or the errors of a failure."""
    env = environment(getattr(server, "url", server), **variables)
    done = subprocess.run(
        [PROGRAM, *shlex.split(words)], input=stdin, capture_output=True, cwd=cwd, env=env, check=False
    )
    assert done.returncode == status, done
    assert b"Sanitizer" not in done.stderr
    return (done.stderr if status == 2 else done.stdout).decode()
