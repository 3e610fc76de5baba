"""An assertion for pytest and unittest."""

import contextlib
from collections.abc import Sequence

from .client import Client
from .fields import Argument, Axes, Code, Expectation, Subject
from .results import CheckReport


def assert_kernel_ok(
    source: Code,
    grid: Axes,
    block: Axes,
    args: Sequence[Argument] = (),
    *,
    kernel: str | None = None,
    shared_bytes: int = 0,
    expect: Expectation | None = None,
    allow_incomplete: bool = False,
    client: Client | None = None,
) -> CheckReport:
    """Fails with the findings unless this launch of the kernel is proved free of faults.

    `source` is CUDA C++, or the Path of a file with that or with PTX. A check that could not decide fails too,
    unless `allow_incomplete` is set.
    """
    __tracebackhide__ = True
    subject: Subject = {"source": source, "kernel": kernel, "args": args, "shared_bytes": shared_bytes}
    with contextlib.nullcontext(client) if client else Client() as caller:
        report = caller.check(grid, block, expect=expect, **subject)
    if not (report or (allow_incomplete and report.verdict == "incomplete")):
        raise AssertionError(str(report))
    return report
