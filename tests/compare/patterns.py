"""Launches of one warp that makes one access, from which the hardware's rules can be read.

A pattern gives each lane's element, or None for a lane that is switched off.
"""

import random

TYPES = {1: "unsigned char", 2: "unsigned short", 4: "unsigned", 8: "unsigned long long", 16: "uint4"}
ELEMENTS = 1024
SOURCE = """typedef {type} T;
__global__ void touch(const int *elements, T *global_array, T *own) {{
    extern __shared__ T shared_array[];
    const int at = elements[threadIdx.x];
    {statement};
}}"""
# Lanes leave early, except in a predicated load, where they stay in the warp.
STATEMENTS = {
    "load": "if (at >= 0) own[threadIdx.x] = {space}_array[at]",
    "predicated": "T got = {{}}; if (at >= 0) got = {space}_array[at]; own[threadIdx.x] = got",
    "store": "if (at >= 0) {space}_array[at] = own[threadIdx.x]",
    "atomic": "if (at >= 0) own[threadIdx.x] = atomicAdd(&{space}_array[at], own[threadIdx.x])",
    "reduction": "if (at >= 0) atomicAdd(&{space}_array[at], own[threadIdx.x])",
}


def scattered(seed, choices):
    return lambda lane: random.Random(seed * 32 + lane).choice(choices)


# A row of the 32 banks holds 16 elements of 8 bytes, or 8 of 16. So elements 16 apart meet in the same banks.
PATTERNS = {
    "linear": lambda i: i,
    "shifted": lambda i: i + 1,
    "reversed": lambda i: 31 - i,
    "stride2": lambda i: 2 * i,
    "stride3": lambda i: 3 * i,
    "stride32": lambda i: 32 * i,
    "broadcast": lambda i: 0,
    # Which lanes must share for parts of a warp to go together?
    "share_xor1": lambda i: i // 2,
    "share_xor2": lambda i: i // 4 * 2 + i % 2,
    "share_xor3": lambda i: i // 4 * 2 + (i % 4 in (1, 2)),
    "share_xor4": lambda i: i // 8 * 4 + i % 4,
    "share_xor8": lambda i: i // 16 * 8 + i % 8,
    "share_xor16": lambda i: i % 16,
    "share_fours": lambda i: i // 4,
    "share_eights": lambda i: i // 8,
    "share_halves": lambda i: i // 16,
    "cycle2": lambda i: i % 2,
    "cycle4": lambda i: i % 4,
    "cycle8": lambda i: i % 8,
    "three_of_four": lambda i: i // 4 * 2 + (i % 4 == 3),
    # Is that decided for the warp, for each half, or for each four lanes?
    "xor1_but_last_lane": lambda i: i // 2 if i < 31 else 14,
    "xor1_then_xor2": lambda i: i // 2 if i < 16 else i // 4 * 2 + i % 2,
    "xor1_xor2_by_quarter": lambda i: i // 2 if i // 8 % 2 else i // 4 * 2 + i % 2,
    "xor1_xor2_by_four": lambda i: i // 2 if i // 4 % 2 else i // 4 * 2 + i % 2,
    "xor1_then_linear": lambda i: i // 2 if i < 16 else i,
    # Which lanes can conflict?
    "xor1_stride2": lambda i: i // 2 * 2,
    "xor1_stride16": lambda i: i // 2 * 16,
    "halves_conflict": lambda i: i // 16 * 16,
    "quarters_conflict": lambda i: i // 8 * 16,
    "even_then_odd": lambda i: i % 16 * 2 + i // 16,
    "quarters_interleaved": lambda i: i % 8 * 4 + i // 8,
    "one_lane_conflicts": lambda i: i if i != 1 else 32,
    # What do lanes that are switched off cost?
    "no_lane": lambda i: None,
    "one_lane": lambda i: 0 if i == 0 else None,
    "first8": lambda i: i if i < 8 else None,
    "first16": lambda i: i if i < 16 else None,
    "first17": lambda i: i if i < 17 else None,
    "first24": lambda i: i if i < 24 else None,
    "last16": lambda i: i if i >= 16 else None,
    "middle16": lambda i: i - 8 if 8 <= i < 24 else None,
    "first8_stride16": lambda i: 16 * i if i < 8 else None,
    "first16_xor1": lambda i: i // 2 if i < 16 else None,
    "even_lanes": lambda i: i // 2 if i % 2 == 0 else None,
    "two_of_four": lambda i: i // 4 * 2 + i % 4 if i % 4 < 2 else None,
    "three_a_half": lambda i: i // 16 * 3 + i % 16 if i % 16 < 3 else None,
    "one_a_quarter": lambda i: i // 8 if i % 8 == 0 else None,
    "one_a_half": lambda i: i // 16 if i % 16 == 0 else None,
    "scattered": scattered(1, range(64)),
    "scattered_few": scattered(2, range(6)),
    "scattered_sparse": scattered(3, [*range(40), *[None] * 40]),
}
BASIC = ("shifted", "stride3", "stride32", "broadcast")
WIDE_STORES = (
    *("linear", "stride2", "broadcast", "share_xor1", "share_xor2", "share_xor16", "xor1_stride16"),
    *("even_then_odd", "one_lane", "first8", "first16", "even_lanes", "one_a_quarter", "scattered"),
)
# space, kind, sizes, patterns
FAMILIES = [
    ("shared", "load", (8, 16), PATTERNS),
    ("shared", "store", (8, 16), WIDE_STORES),
    ("shared", "predicated", (4, 8, 16), ("no_lane", "first8", "even_lanes")),
    ("shared", "load", (1, 2, 4), BASIC),
    ("shared", "store", (1, 4), ("linear", "stride32", "broadcast")),
    ("shared", "atomic", (4,), ("linear", "stride2", "share_xor1", "broadcast")),
    ("global", "load", (1, 2, 4, 8, 16), ("shifted", "scattered_sparse")),
    ("global", "load", (4, 8, 16), ("broadcast", "share_xor16", "stride32")),
    ("global", "predicated", (4,), ("no_lane", "scattered_sparse")),
    ("global", "store", (1, 4, 16), ("shifted", "share_xor16", "scattered_sparse")),
    ("global", "atomic", (4,), ("shifted", "share_xor1", "broadcast")),
    ("global", "reduction", (4, 8), ("shifted", "broadcast")),
]


# Statements that the assembler rewrites, for a warp's thread t.
REWRITTEN_SOURCE = """__global__ void touch(float *x, int *y, int n) {{
    __shared__ {type} s[256];
    const int t = threadIdx.x;
    for (int i = t; i < n; i += 32) s[i] = x[i];
    __syncthreads();
    {statement};
    __syncthreads();
    y[64 + t] = s[n - 1 - t];
}}"""
REWRITTEN = {
    "four_loads": ("float", "x[t] = s[4 * t] + s[4 * t + 1] + s[4 * t + 2] + s[4 * t + 3]"),
    "three_loads": ("float", "x[t] = s[4 * t] + s[4 * t + 1] + s[4 * t + 2]"),
    "last_three_loads": ("float", "x[t] = s[4 * t + 1] + s[4 * t + 2] + s[4 * t + 3]"),
    "two_loads": ("float", "x[t] = s[2 * t] + s[2 * t + 1]"),
    "two_loads_apart": ("float", "x[t] = s[4 * t] + s[4 * t + 2]"),
    "two_odd_loads": ("float", "x[t] = s[2 * t + 1] + s[2 * t + 2]"),
    "sliding_loads": ("float", "x[t] = s[t] + s[t + 1] + s[t + 2]"),
    "two_double_loads": ("double", "x[t] = s[2 * t] + s[2 * t + 1]"),
    "four_byte_loads": ("char", "x[t] = s[4 * t] + s[4 * t + 1] + s[4 * t + 2] + s[4 * t + 3]"),
    "two_short_loads": ("short", "x[t] = s[2 * t] + s[2 * t + 1]"),
    "two_stores": ("float", "s[2 * t] = n; s[2 * t + 1] = t"),
    "three_stores": ("float", "s[4 * t] = n; s[4 * t + 1] = t; s[4 * t + 2] = 1"),
    "four_stores": ("float", "s[4 * t] = n; s[4 * t + 1] = t; s[4 * t + 2] = 1; s[4 * t + 3] = 2"),
    "uniform_add": ("int", "atomicAdd(y, t)"),
    "uniform_max": ("int", "atomicMax(y, t)"),
    "shared_uniform_add": ("int", "atomicAdd(s, t)"),
    "shared_count": ("int", "atomicAdd(&s[t / 4], 1)"),
    "shared_add": ("int", "atomicAdd(&s[t / 4], t)"),
    "shared_float_add": ("float", "atomicAdd(&s[t / 4], t)"),
}


def rewritten_request(element, statement):
    source = REWRITTEN_SOURCE.format(type=element, statement=statement)
    arguments = [{"name": "x", "length": 256}, {"name": "y", "length": 96}, 256]
    return {"source": source, "kernel": "touch", "grid": 1, "block": 32, "args": arguments}


def request_of(space, kind, size, pattern, threads=32):
    elements = [-1 if element is None else int(element) for element in map(PATTERNS[pattern], range(threads))]
    return {
        "source": SOURCE.format(type=TYPES[size], statement=STATEMENTS[kind].format(space=space)),
        "kernel": "touch",
        "grid": 1,
        "block": threads,
        "shared_bytes": ELEMENTS * size,
        "args": [
            {"name": "elements", "values": elements},
            {"name": "global_array", "length": ELEMENTS},
            {"name": "own", "length": threads},
        ],
    }


def load():
    """Gives requests by name, such as shared_load16_stride2."""
    whole_warps = {
        f"{space}_{kind}{size}_{pattern}": request_of(space, kind, size, pattern)
        for space, kind, sizes, patterns in FAMILIES
        for size in sizes
        for pattern in patterns
    }
    rewritten = {f"rewritten_{name}": rewritten_request(*parts) for name, parts in REWRITTEN.items()}
    return (
        whole_warps
        | rewritten
        | {
            f"{space}_load{size}_block{threads}": request_of(space, "load", size, "linear", threads)
            for space, size, threads in (
                ("shared", 8, 12),
                ("shared", 16, 5),
                ("shared", 16, 20),
                ("global", 4, 20),
            )
        }
    )
