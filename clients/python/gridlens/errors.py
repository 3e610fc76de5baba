"""What a call raises."""

from typing import Any


class GridlensError(Exception):
    """A call got no answer."""


class UnreachableError(GridlensError):
    """The connection could not be made, or broke."""


class ProblemError(GridlensError):
    """The server refused the request. `problem` is its whole RFC 9457 document."""

    def __init__(self, problem: dict[str, Any]) -> None:
        super().__init__(problem)
        self.problem = problem
        self.status: int = problem["status"]
        self.code: str = problem["code"]
        self.detail: str = problem["detail"]
        self.pointer: str | None = problem.get("pointer")
        self.line: int | None = problem.get("line")

    def __str__(self) -> str:
        hint = " Pass token=, or set GRIDLENS_TOKEN." if self.code == "unauthorized" else ""
        return f"{self.detail}{hint} [{self.code}{f' at {self.pointer}' if self.pointer else ''}]"


class CompileError(ProblemError):
    """A formula or kernel does not compile. `line` counts within its text."""

    def __str__(self) -> str:
        return f"line {self.line}: {self.detail}" if self.line else self.detail


class NoGpuError(ProblemError):
    """The request needs a GPU, and the server has none."""


def error_of(problem: dict[str, Any]) -> ProblemError:
    kinds = {"compile_error": CompileError, "no_gpu": NoGpuError}
    return kinds.get(problem["code"], ProblemError)(problem)
