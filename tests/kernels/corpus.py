"""Loads the kernels in this folder, each as it should be and again with a planted fault.

A file's head comment describes it, and after an empty comment line gives its data in TOML:

- `kernel`, `grid`, `block`, `args` and `shared_bytes` are the request's. A buffer with `below` is given
  scattered whole values under that bound.
- `verdict` is "ok" unless it is given. `cooperative` marks a kernel that needs a cooperative launch.
- `faulty` holds what differs in the faulty form, whose verdict is "faulty" unless it is given, and the
  `finding` that it must get. The finding's line is the one that ends in "// found here", if there is one.

The macro FAULT is 0 or 1. Its definition replaces the first line, so that findings have the file's line numbers.
"""

import dataclasses
import itertools
import tomllib
from pathlib import Path

REQUEST_FIELDS = ("kernel", "grid", "block", "args", "shared_bytes")


@dataclasses.dataclass
class Form:
    path: Path
    is_faulty: bool
    request: dict
    verdict: str
    finding: dict | None
    cooperative: bool

    @property
    def name(self):
        return f"{self.path.stem}_{'faulty' if self.is_faulty else 'correct'}"


def with_values(argument):
    if isinstance(argument, list):
        return [with_values(each) for each in argument]
    if isinstance(argument, dict) and "below" in argument:
        return {"name": argument["name"], "values": [i * 37 % argument["below"] for i in range(argument["length"])]}
    return argument


def read_forms(path):
    lines = path.read_text(encoding="utf-8").splitlines()
    head = itertools.takewhile(lambda line: line.startswith("//"), lines[lines.index("//") :])
    correct = tomllib.loads("\n".join(line.removeprefix("//") for line in head))
    faulty = correct | {"verdict": "faulty"} | correct["faulty"]
    for number, line in enumerate(lines, 1):
        if line.endswith("// found here"):
            faulty["finding"]["line"] = number
    for is_faulty, data in ((False, correct), (True, faulty)):
        request = {field: with_values(data[field]) for field in REQUEST_FIELDS if field in data}
        request["source"] = "\n".join([f"#define FAULT {is_faulty:d}", *lines[1:], ""])
        yield Form(path, is_faulty, request, data.get("verdict", "ok"), data.get("finding"), "cooperative" in data)


def load():
    return [form for path in sorted(Path(__file__).parent.glob("*.cu")) for form in read_forms(path)]
