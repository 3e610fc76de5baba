"""Uses the server in GRIDLENS_URL through a gridlens package that is installed in this Python's venv."""

import importlib.metadata
import sys
from pathlib import Path

import gridlens
import numpy as np

package = Path(gridlens.__file__).parent
assert package.is_relative_to(sys.prefix) and (package / "py.typed").exists()

client = gridlens.Client()
assert importlib.metadata.version("gridlens") == client.devices()["version"]
assert client.norm(np.array([[3, 4, 0], [1, -2, 2]])).tolist() == [5, 3]
assert client.map(2, 3, scheme="thread_major")["index"].tolist() == [0, 2, 4, 1, 3, 5]
fill = "__global__ void fill(int *x) { x[threadIdx.x] = 1; }"
assert client.check(1, 8, source=fill, args=[{"length": 8}])
assert not client.check(1, 9, source=fill, args=[{"length": 8}])
print("ok: the Python package")
