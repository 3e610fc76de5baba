"""Makes random formulas, and finds what g++ computes from the same text.

Their only undefined behaviour is signed overflow, which wraps on a GPU and under -fwrapv.
"""

import dataclasses
import math
import random
import subprocess

import numpy as np

IDLE = -(2**63)
WIDE_TYPES = ("int", "unsigned", "long long", "unsigned long long")
TYPES = ("short", "unsigned short", *WIDE_TYPES)
BUILT_INS = [f"{name}.{axis}" for name in ("threadIdx", "blockIdx", "blockDim", "gridDim") for axis in "xyz"]
CONSTANTS = ("1", "3", "7u", "(-5)", "32", "255", "40503", "0x7fffffff", "2654435761u", "(-77LL)", "6700417000ULL")
RANK = (
    "const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;",
    "const int rank = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;",
)

PROGRAM = """\
#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdio>
using std::max;
using std::min;
struct Axes { unsigned x, y, z; };
Axes threadIdx, blockIdx, blockDim, gridDim;

Axes place(unsigned n, Axes size) { return {n % size.x, n / size.x % size.y, n / size.x / size.y}; }

void launch(Axes grid, Axes block, void formula(long long &)) {
    gridDim = grid, blockDim = block;
    for (unsigned b = 0; b < grid.x * grid.y * grid.z; b++)
        for (unsigned t = 0; t < block.x * block.y * block.z; t++) {
            blockIdx = place(b, grid), threadIdx = place(t, block);
            long long result = LLONG_MIN;
            formula(result);
            fwrite(&result, sizeof result, 1, stdout);
        }
}
"""


@dataclasses.dataclass
class Formula:
    grid: list
    block: list
    params: dict
    code: str
    index: str
    size: int
    expect: str

    @property
    def threads(self):
        return math.prod(self.grid + self.block)

    @property
    def subject(self):
        return {field: getattr(self, field) for field in ("grid", "block", "params", "code", "index")}

    def as_cpp(self):
        grid, block = (", ".join(map(str, axes)) for axes in (self.grid, self.block))
        params = "".join(
            f"{'int' if -(2**31) <= value < 2**31 else 'long long'} {name} = {value};\n"
            for name, value in self.params.items()
        )
        body = f"{params}{self.code}\nresult = {self.index};"
        return f"launch({{{grid}}}, {{{block}}}, [](long long &result) {{\n{body}\n}});\n"


class Writer:
    """Writes one formula, in which each statement may use the names before it."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.params = {
            "width": self.random.randint(1, 100),
            "shift": self.random.randint(-(2**31), 2**31 - 1),
            "large": self.pick([1, -1]) * self.random.randint(2**32, 2**50),
        }
        self.variables = ["rank"]
        self.lines = list(RANK)

    def leaf(self):
        return self.pick(self.pick([self.variables] * 4 + [BUILT_INS, CONSTANTS, list(self.params)]))

    def condition(self, depth):
        test = f"{self.integer(depth)} {self.pick(['<', '<=', '>', '>=', '==', '!='])} {self.integer(depth)}"
        return self.pick([f"({test})", f"({test} {self.pick(['&&', '||'])} ({self.leaf()} & 2))", f"!({test})"])

    def real(self, depth):
        """A floating-point value that an int can hold."""
        kind, f = self.pick([("float", "f"), ("double", "")])
        a, b = (f"({kind})(short){self.integer(depth)}" for _ in range(2))
        factor = f"{self.random.uniform(0.01, 9):.4f}{f}"
        value = self.pick(
            [f"{a} * {factor}", f"({a} + 0.5{f}) * {factor} - {b}", f"{a} / {factor}", f"sqrt{f}(fabs{f}({a}))"]
        )
        rounding = self.pick(["floor", "ceil", "rint", "round", "trunc", None])
        return f"{rounding}{f}({value})" if rounding else f"({value})"

    def integer(self, depth):
        if depth == 0:
            return self.leaf()
        a, b = self.integer(depth - 1), self.integer(self.random.randrange(depth))
        wide = self.pick(WIDE_TYPES)
        # Never 0, and never -1, by which the lowest integer cannot be divided.
        divisor = self.pick([f"(({b} & 63) + 1)", f"(-2 - (int)({b} & 15))", "width", "7", "16", "10u"])
        unsigned, bits = self.pick([("unsigned", 31), ("unsigned long long", 63)])
        return self.pick(
            [
                f"({a} {self.pick('+-*')} {b})",
                f"({a} {self.pick('+-*')} {b})",
                f"({a} {self.pick('&|^')} {b})",
                f"({a} {self.pick('/%')} {divisor})",
                f"({a} >> ({b} & {self.pick([3, 31])}))",
                f"(({unsigned}){a} << ({b} & {bits}))",
                f"({self.pick('-~')}{a})",
                f"(({self.pick(TYPES)}){a})",
                f"{self.pick(['min', 'max'])}(({wide}){a}, ({wide}){b})",
                f"({self.condition(depth - 1)} ? {a} : {b})",
                f"(({self.pick(['int', 'long long'])}){self.real(depth - 1)})",
            ]
        )

    def add_statement(self, may_return):
        name, kind = f"v{len(self.variables)}", self.pick(TYPES)
        shape = self.pick(["plain", "plain", "loop", "table", "branch"])
        if shape == "table":
            length = self.random.randint(2, 6)
            items = ", ".join(f"({kind}){self.integer(self.pick([0, 1]))}" for _ in range(length))
            self.lines.append(f"{kind} {name}s[{length}] = {{{items}}};")
            self.lines.append(f"{name}s[(unsigned){self.leaf()} % {length}] ^= {self.leaf()};")
            self.lines.append(f"{kind} {name} = {name}s[(unsigned){self.integer(1)} % {length}];")
        else:
            self.lines.append(f"{kind} {name} = {self.integer(3)};")
        self.variables.append(name)
        update = f"{name} {self.pick('+-*^')}="
        if shape == "loop":
            self.lines.append(f"for (int k = 0, n = {self.leaf()} & 7; k < n; k++) {{")
            self.lines.append(f"    if ((k ^ {self.leaf()}) % 5 == 0) {self.pick(['break', 'continue'])};")
            self.lines += [f"    {update} {self.integer(2)} + k;", "}"]
        elif shape == "branch":
            self.lines.append(f"if ({self.condition(1)}) {update} {self.integer(2)}; else {name}++;")
        if may_return and self.random.random() < 0.25:
            self.lines.append(f"if (rank % 3 == {self.random.randrange(3)} && {self.condition(1)}) return;")

    def formula(self, number):
        grid = [self.random.randint(1, most) for most in (7, 3, 3)]
        block = [self.random.randint(2, 40), self.random.randint(1, 4), self.random.randint(1, 3)]
        threads = math.prod(grid + block)
        shape = number % 5
        for _ in range(self.random.randint(2, 5)):
            self.add_statement(may_return=shape != 0)
        mixed = f"({' + '.join(self.variables)})"
        step = self.pick([n for n in range(1, 200) if math.gcd(n, threads) == 1])
        size = self.random.randint(threads // 2, 2 * threads)
        # Random values alone would nearly always be faulty in every way at once.
        index, size = [
            (f"(rank * {step} + width) % {threads}", threads),
            (f"rank * 4 + (int)({mixed} & 3)", 4 * threads),
            (f"(unsigned){mixed} % {size}", size),
            (f"({self.pick(['short', 'int'])}){mixed} % {size + 9}", size),
            (self.pick([f"(int){mixed}", f"(unsigned){mixed}", f"(long long){mixed} | 1"]), size),
        ][shape]
        expect = ("one_to_one", "unique", "in_bounds")[number % 3]
        return Formula(grid, block, self.params, "\n".join(self.lines), index, size, expect)


def generate(seed, count):
    return [Writer(f"{seed}/{number}").formula(number) for number in range(count)]


def evaluate(formulas, folder):
    """Gives each formula's indices in launch order, with IDLE for a thread that returned."""
    source, program = folder / "formulas.cpp", folder / "formulas"
    source.write_text(f"{PROGRAM}\nint main() {{\n{''.join(formula.as_cpp() for formula in formulas)}}}\n")
    subprocess.run(["g++", "-std=c++17", "-w", "-fwrapv", "-ffp-contract=off", source, "-o", program], check=True)
    indices = np.frombuffer(subprocess.check_output([program]), np.int64)
    return np.split(indices, np.cumsum([formula.threads for formula in formulas])[:-1])
