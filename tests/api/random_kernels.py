"""Random kernels, and their faults by brute force from the definition of a conflict.

A statement gives its CUDA lines and, for one thread, its events. Expressions are text that means the same in C++
and in Python: no operand of % or >> is negative.
"""

import collections
import dataclasses
import itertools
import random

TYPES = {1: "char", 2: "short", 4: "int", 8: "long long"}
# For each barrier, how many neighbouring threads of a block it orders. Each group lies within the larger ones, so a
# chain of barriers orders no two threads that one of them alone does not.
BARRIERS = {"__syncthreads()": 1024, "__syncwarp()": 32, "__syncwarp(0xffffu << (t & 16))": 16}
SHARED_BYTES = 512


@dataclasses.dataclass
class Access:
    buffer: str
    kind: str
    width: int
    index: str
    guard: str | None

    def lines(self):
        cell = f"(({'unsigned ' * (self.kind == 'atomic')}{TYPES[self.width]} *){self.buffer})[{self.index}]"
        action = {"read": f"sum += {cell};", "write": f"{cell} = sum;", "atomic": f"atomicAdd(&{cell}, 1);"}
        return [f"if ({self.guard}) " * bool(self.guard) + action[self.kind]]

    def events(self, names):
        if not self.guard or eval(self.guard, names):
            yield self, eval(self.index, names) * self.width


@dataclasses.dataclass
class Barrier:
    call: str

    def lines(self):
        return [f"{self.call};"]

    def events(self, _names):
        yield self, None


@dataclasses.dataclass
class Loop:
    rounds: str
    body: list

    def lines(self):
        return [f"for (int i = 0; i < {self.rounds}; i++) {{", *(each.lines()[0] for each in self.body), "}"]

    def events(self, names):
        for i in range(eval(self.rounds, names)):
            for each in self.body:
                yield from each.events(names | {"i": i})


@dataclasses.dataclass
class Kernel:
    element_bytes: int
    body: list

    @property
    def source(self):
        element = TYPES[self.element_bytes]
        return "\n".join(
            [
                f"__global__ void mixed({element} *data, int k, int *sums) {{",
                f"__shared__ __align__(8) {element} tile[{SHARED_BYTES // self.element_bytes}];",
                "int t = threadIdx.x + threadIdx.y * blockDim.x, n = blockDim.x * blockDim.y;",
                "int b = blockIdx.x, sum = 0;",
                *(line for each in self.body for line in each.lines()),
                "sums[b * n + t] = sum;",  # or the compiler drops the last reads
                "}",
            ]
        )


def random_access(pick, width, in_loop):
    buffer = pick.choice(["data", "tile"])
    kind = pick.choice(["read", "read", "write", "write", "write", "atomic"])
    width = width if pick.random() < 0.7 else pick.choice(list(TYPES))
    index = pick.choice(
        [
            "t",
            "t",
            "t",
            "t ^ 1",
            "t ^ 16",
            "t ^ 32",
            "n - 1 - t",
            "(t + k) % n",
            "t + k",
            "t - k",
            "t >> 1",
            "2 * t",
        ]
    )
    if in_loop:
        index = pick.choice(["{}", "({}) + i", "({}) ^ i", "({}) + i * n"]).format(index)
    if buffer == "data":
        index = pick.choice(["b * n + ({})"] * 4 + ["b * 2 * n + ({})", "{}"]).format(index)
    guard = pick.choice([None] * 5 + ["t < k", "t % 3 == 0", "t >= 32", "b == 0", "t == b"])
    return Access(buffer, kind, max(width, 4) if kind == "atomic" else width, index, guard)


def random_statements(pick, width, count, in_loop=False, barrier_share=0.65):
    body = []
    for _ in range(count):
        if in_loop or pick.random() < 0.75:
            body.append(random_access(pick, width, in_loop))
        else:
            rounds = pick.choice(["2", "k", "t % 3"])
            share = 0 if "t" in rounds else barrier_share
            body.append(Loop(rounds, random_statements(pick, width, pick.randint(1, 2), True, share)))
        if pick.random() < barrier_share:
            body.append(Barrier(pick.choices(list(BARRIERS), [3, 2, 1])[0]))
    return body


def generate(seed):
    """Gives a kernel and some requests for it."""
    pick = random.Random(seed)
    width = pick.choice([1, 2, 4, 4, 4, 8])
    kernel = Kernel(width, random_statements(pick, width, pick.randint(2, 6)))
    requests = []
    for _ in range(3):
        grid, block = pick.randint(1, 3), pick.choice([[5, 1], [32, 1], [48, 1], [64, 1], [8, 8], [10, 7]])
        length = 8 * max(1, grid * block[0] * block[1] // 8 + pick.choice([-1, 0, 0, 1, 20]))
        arguments = [{"name": "data", "length": length}, pick.randint(0, 4), {"name": "sums", "length": 256}]
        requests.append({"grid": grid, "block": block, "source": kernel.source, "args": arguments})
    return kernel, requests


Touch = collections.namedtuple("Touch", "block thread kind barriers")


def are_ordered(one, other):
    return one.block == other.block and any(
        one.thread // size == other.thread // size and passed != passed_by_other
        for size, passed, passed_by_other in zip(BARRIERS.values(), one.barriers, other.barriers, strict=True)
    )


def accesses_of(kernel, request):
    threads = request["block"][0] * request["block"][1]
    for block, thread in itertools.product(range(request["grid"]), range(threads)):
        names, passed = {"b": block, "t": thread, "n": threads, "k": request["args"][1]}, dict.fromkeys(BARRIERS, 0)
        for each in kernel.body:
            for event, offset in each.events(names):
                if isinstance(event, Barrier):
                    passed[event.call] += 1
                else:
                    yield event, offset, Touch(block, thread, event.kind, tuple(passed.values()))


def faults_of(kernel, request, buffer, length):
    """Gives the element of each access, and of each fault by kind, repeated as often as it counts."""
    end = SHARED_BYTES if buffer == "tile" else request["args"][0]["length"] * kernel.element_bytes
    size = end // length
    accessed, outside, written, touches = [], [], set(), collections.defaultdict(set)
    for access, offset, touch in accesses_of(kernel, request):
        if access.buffer != buffer:
            continue
        accessed.append(offset // size)
        if not 0 <= offset < end:
            outside.append(offset // size)
            continue
        for byte in range(offset, offset + access.width):
            touches[touch.block if buffer == "tile" else 0, byte].add(touch)  # each block has a tile of its own
            if touch.kind != "read":
                written.add(byte // size)

    colliders, raced = collections.defaultdict(set), set()
    for (copy, byte), group in touches.items():
        for one, other in itertools.combinations(group, 2):
            kinds = {one.kind, other.kind}
            if one[:2] == other[:2] or kinds in ({"read"}, {"atomic"}) or are_ordered(one, other):
                continue
            if "read" in kinds:
                raced.add((copy, byte // size))
            else:
                colliders[copy, byte // size] |= {one[:2], other[:2]}
    return accessed, {
        "out_of_bounds": outside,
        "collision": [element for (_, element), threads in colliders.items() for _ in range(len(threads) - 1)],
        "race": [element for _, element in raced],
        "gap": sorted(set(range(length)) - written),
    }
