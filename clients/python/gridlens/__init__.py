"""A client for gridlens, which maps, checks and explains CUDA launches, and takes the norms of vectors."""

from .client import Client
from .errors import CompileError, GridlensError, NoGpuError, ProblemError, UnreachableError
from .fields import Buffer
from .locations import Location, Locations, Owner
from .results import (
    IDLE,
    AccessReport,
    CheckReport,
    Finding,
    Inspection,
    Kernel,
    LaunchMap,
    Occupancy,
    Plan,
    Site,
    Table,
)
from .testing import assert_kernel_ok

__all__ = [
    "IDLE",
    "AccessReport",
    "Buffer",
    "CheckReport",
    "Client",
    "CompileError",
    "Finding",
    "GridlensError",
    "Inspection",
    "Kernel",
    "LaunchMap",
    "Location",
    "Locations",
    "NoGpuError",
    "Occupancy",
    "Owner",
    "Plan",
    "ProblemError",
    "Site",
    "Table",
    "UnreachableError",
    "assert_kernel_ok",
]
