"""Starts gridlensd-faulty, the test build whose faults are in tests/faults/."""

import contextlib
import ctypes
import mmap
import tempfile

from daemon import BUILD, running


class Switches(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_int64)
        for name in (
            "allocations_left",
            "gpu_faults",
            "opening_waits",
            "opening_fails",
            "claims_gpu",
            "spawning_waits",
        )
    )


@contextlib.contextmanager
def faulty(*flags, restarts=0, **first_positions):
    """Gives the daemon and its switches."""
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(bytes(Switches(**first_positions)))
        switches = Switches.from_buffer(mmap.mmap(file.fileno(), 0))
        env = {"FAULT_SWITCHES": file.name}
        with running(*flags, command=[BUILD / "gridlensd-faulty"], env=env, restarts=restarts) as server:
            yield server, switches
