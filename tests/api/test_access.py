"""/v1/access against counts that are worked out here, warp by warp."""

import collections
import random

import pytest

TILE = """__global__ void flip(float *to, const float *from, int n) {
  __shared__ float tile[32][%d];
  int x = blockIdx.x * 32, y = blockIdx.y * 32;
  tile[threadIdx.y][threadIdx.x] = from[(y + threadIdx.y) * n + x + threadIdx.x];
  __syncthreads();
  to[(x + threadIdx.y) * n + y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}"""
COPY = """__global__ void copy(float *to, const float *from, int n) {
  int row = blockIdx.%s * blockDim.%s + threadIdx.%s, column = blockIdx.%s * blockDim.%s + threadIdx.%s;
  to[row * n + column] = from[row * n + column];
}"""
MATRICES = [{"length": 64 * 64}, {"length": 64 * 64}, 64]


def ask(server, **request):
    reply = server.call("/v1/access", request)
    assert reply.status == 200, reply.content
    return reply.json


def warps_of(blocks, threads, index_of):
    for block in range(blocks):
        for first in range(0, threads, 32):
            lanes = [index_of(block, thread) for thread in range(first, min(first + 32, threads))]
            if active := [index for index in lanes if index is not None]:
                yield active


@pytest.mark.parametrize("seed", range(12))
def test_sectors_and_wavefronts_of_random_strides(server, seed):
    pick = random.Random(seed)
    blocks, threads, size = pick.randint(1, 9), pick.randint(1, 200), pick.choice([1, 2, 4, 8, 16])
    params = {
        "step": pick.choice([0, 1, 2, 3, 16, 32, 33]),
        "jump": pick.randint(0, 99),
        "skip": pick.randint(2, 40),
    }
    subject = {
        "grid": blocks,
        "block": threads,
        "params": params,
        "code": "if (threadIdx.x % skip == 1) return;",
        "index": "blockIdx.x * jump + threadIdx.x * step",
    }

    def index_of(block, thread):
        return None if thread % params["skip"] == 1 else block * params["jump"] + thread * params["step"]

    warps = list(warps_of(blocks, threads, index_of))
    assert ask(server, **subject, element_bytes=size)["totals"]["global_load"] == {
        "requests": len(warps),
        "sectors": sum(len({index * size // 32 for index in warp}) for warp in warps),
        "ideal_sectors": sum(-(-len(set(warp)) * size // 32) for warp in warps),
    }
    size = min(size, 4)
    banks = [collections.Counter(word % 32 for word in {index * size // 4 for index in warp}) for warp in warps]
    assert ask(server, **subject, element_bytes=size, space="shared")["totals"]["shared_load"] == {
        "requests": len(warps),
        "wavefronts": sum(max(each.values()) for each in banks),
        "ideal_wavefronts": len(warps),
    }


@pytest.mark.parametrize(
    ("size", "index", "wavefronts", "ideal"),
    [
        (8, "threadIdx.x", 2, 2),
        (8, "0", 1, 1),
        (8, "2 * threadIdx.x", 4, 2),
        (16, "threadIdx.x", 4, 4),
        (16, "0", 2, 2),
        (16, "threadIdx.x / 2", 2, 2),
        (16, "threadIdx.x < 16 ? threadIdx.x / 2 : threadIdx.x", 4, 4),
    ],
)
def test_wide_shared_loads_go_by_parts_of_a_warp(server, size, index, wavefronts, ideal):
    reply = ask(server, grid=1, block=32, index=index, space="shared", element_bytes=size)
    assert reply["totals"]["shared_load"] == {"requests": 1, "wavefronts": wavefronts, "ideal_wavefronts": ideal}


def ask_of_a_warp(server, statement):
    source = f"""__device__ int table[64];
__global__ void k(float *x, int n) {{
  __shared__ float s[256]; __shared__ int bins[32]; int t = threadIdx.x;
  s[t] = x[t]; bins[t] = 0; __syncthreads();
  {statement};
  __syncthreads(); x[t] += s[n] + bins[n];
}}"""
    reply = ask(server, grid=1, block=32, source=source, args=[{"length": 64}, 7])
    return reply, [site for site in reply["sites"] if site["line"] == 5]


@pytest.mark.parametrize(
    ("statement", "accesses"),
    [
        ("x[t] = s[4 * t] + s[4 * t + 1] + s[4 * t + 2] + s[4 * t + 3]", [(16, 1, 4)]),
        ("x[t] = s[2 * t] + s[2 * t + 1]", [(8, 1, 2)]),
        ("x[t] = s[2 * t + 1] + s[2 * t + 2]", [(4, 2, 4)]),
        ("x[t] = s[t] + s[t + 1]", [(4, 2, 2)]),
        ("s[2 * t] = n; s[2 * t + 1] = t", [(8, 1, 2)]),
    ],
)
def test_aligned_neighbours_in_shared_memory_merge(server, statement, accesses):
    shared = [site for site in ask_of_a_warp(server, statement)[1] if site["space"] == "shared"]
    assert [(site["bytes"], site["requests"], site["wavefronts"]) for site in shared] == accesses
    assert ("note" in shared[0]) == (accesses[0][0] > 4)


@pytest.mark.parametrize(
    ("statement", "cost"),
    [
        ("atomicAdd(x, t)", 32),
        ("atomicAdd(&x[t / 2], t)", 4),
        ("atomicAdd(&x[t % 4], t)", 8),
        ("atomicAdd(table, t)", 1),
        ("atomicAdd(&bins[t / 4], t)", 4),
        ("atomicAdd(&bins[t / 4], 1)", 1),
    ],
)
def test_atomics_on_one_address_queue_unless_they_are_combined(server, statement, cost):
    (site,) = ask_of_a_warp(server, statement)[1]
    assert (site["kind"], site.get("sectors", site.get("wavefronts"))) == ("atomic", cost)
    assert ("wait for each other" in (site["advice"] or "")) == (cost > 1 and "x[t / 2]" not in statement)


def test_what_a_profiler_would_count_otherwise_is_said(server):
    reply, _ = ask_of_a_warp(server, 'printf("%d", t)')
    assert [(each["line"], "printf" in each["message"]) for each in reply["uncounted"]] == [(5, True)]
    _, sites = ask_of_a_warp(server, "for (int i = 0; i < t; i++) x[i] = n")
    assert sites and all("unrolls" in site["note"] for site in sites)
    _, sites = ask_of_a_warp(server, "for (int i = 0; i < bins[3]; i++) table[t] += s[t + 32 * i] * x[i]")
    assert any("first rounds" in site.get("note", "") for site in sites)
    _, sites = ask_of_a_warp(server, "s[t] = (t % 2 ? x : (float *)table)[t]")
    assert ["several buffers" in site["note"] for site in sites if site["kind"] == "load"] == [True, True]


def total(reply, space, field):
    return sum(site[field] for site in reply["sites"] if site["space"] == space)


def advice_of(reply):
    return [site["advice"] for site in reply["sites"] if site["advice"]]


@pytest.mark.parametrize("step", [1, 3, 8, -5])
def test_a_request_that_comes_again_further_along_is_counted_where_it_lies(server, step):
    source = """__global__ void slide(const short *x, int *sums, int step) {
      __shared__ short tile[4096];
      int t = threadIdx.x, sum = 0;
      tile[t] = t;
      __syncthreads();
      #pragma unroll 1
      for (int i = 0; i < 70; i++) sum += x[400 + t * 21 + i * step] + tile[400 + t * 21 + i * step];
      sums[t] = sum;
    }"""
    totals = ask(server, grid=1, block=45, source=source, args=[{"length": 4096}, {"length": 45}, step])["totals"]
    warps = list(warps_of(70, 45, lambda i, thread: 400 + thread * 21 + i * step))
    banks = [collections.Counter(word % 32 for word in {index // 2 for index in warp}) for warp in warps]
    assert totals["global_load"]["sectors"] == sum(len({index // 16 for index in warp}) for warp in warps)
    assert totals["shared_load"]["wavefronts"] == sum(max(each.values()) for each in banks)


def test_padding_gains_what_the_advice_says(server):
    before, after = (
        ask(server, grid=[2, 2], block=[32, 32], source=TILE % width, args=MATRICES) for width in (32, 33)
    )
    gain = f"from {total(before, 'shared', 'wavefronts')} to {total(after, 'shared', 'wavefronts')}."
    assert [("from 32 to 33 elements" in advice, advice.endswith(gain)) for advice in advice_of(before)] == [
        (True, True)
    ]
    assert advice_of(after) == []


def test_padding_is_for_the_rows_and_not_for_a_stride_of_several(server):
    source = TILE.replace("[32][%d]", "[64][%d]").replace("tile[threadIdx.x][", "tile[2 * threadIdx.x][")
    before, after = (
        ask(server, grid=1, block=[32, 32], source=source % width, args=MATRICES) for width in (32, 33)
    )
    (advice,) = advice_of(before)
    assert "from 32 to 33 elements" in advice
    assert advice.endswith(f"to {total(after, 'shared', 'wavefronts')}.")


@pytest.mark.parametrize(
    ("block", "index", "words"),
    [
        ([1, 256], "threadIdx.y * 1024", "4096 bytes apart"),
        (256, "threadIdx.x / 2 * 64", "scattered"),
        (256, "threadIdx.x * threadIdx.x * 5 % 1021", "scattered"),
        (256, "threadIdx.x + 1", "A fixed shift"),
        ([5, 32], "threadIdx.y * 101 + threadIdx.x", "each row of the block"),
        (256, "3 * threadIdx.x", "an array for each member, the sectors of index fall from 96 to 32"),
    ],
)
def test_advice_names_the_pattern_that_is_there(server, block, index, words):
    assert [words in advice for advice in advice_of(ask(server, grid=1, block=block, index=index))] == [True]


def test_swapping_axes_gains_what_the_advice_says(server):
    before = ask(server, grid=[2, 8], block=[32, 8], source=COPY % tuple("xxxyyy"), args=MATRICES)
    after = ask(server, grid=[8, 2], block=[8, 32], source=COPY % tuple("yyyxxx"), args=MATRICES)
    gain = f"from {total(before, 'global', 'sectors')} to {total(after, 'global', 'sectors')}."
    assert [advice.endswith(gain) for advice in advice_of(before)] == [True, True]
    assert advice_of(after) == []


def test_splitting_a_struct_gains_what_the_advice_says(server):
    source = "__global__ void k(float *out, const float3 *in) { out[threadIdx.x] = in[threadIdx.x].y; }"
    reply = ask(server, grid=1, block=64, source=source, args=[{"length": 64}, {"length": 64}])
    assert ["sectors of in fall from 24 to 8." in advice for advice in advice_of(reply)] == [True]


def test_unknown_addresses_are_listed_and_not_counted(server):
    source = "__global__ void k(float *x, const int *at) {\n  if (at[0] > 0)\n    x[at[threadIdx.x]] = 1;\n}"
    reply = ask(server, grid=1, block=32, source=source, args=[{"length": 32}, {"length": 32}])
    assert [(site["line"], site["certain"]) for site in reply["sites"]] == [(2, True), (3, False)]
    assert [each["line"] for each in reply["uncounted"]] == [3]
    given = ask(
        server, grid=1, block=32, source=source, args=[{"length": 512}, {"values": [1, *range(16, 512, 16)]}]
    )
    assert (given["totals"]["global_store"]["sectors"], given["uncounted"]) == (32, [])


def test_a_huge_launch_is_sampled_and_says_so(server):
    small, huge = (ask(server, grid=[blocks, 1000], block=256, scheme="block_major") for blocks in (4, 10**6))
    assert (small["sampled"], huge["sampled"]) == (False, True)
    assert 0 < huge["sampled_blocks"] < 10**9
    assert huge["totals"]["global_load"] == {
        "requests": 8 * 10**9,
        "sectors": 32 * 10**9,
        "ideal_sectors": 32 * 10**9,
    }


def test_a_sample_neither_inflates_nor_hides_what_one_block_does(server):
    source = """__global__ void k(float *x) {
  x[blockIdx.x * 256 + threadIdx.x] = 0;
  if (blockIdx.x == 0) atomicAdd(&x[threadIdx.x], 1);
  if (blockIdx.x == gridDim.x - 1) atomicExch(&x[threadIdx.x], 2);
  if (blockIdx.x == 5) x[threadIdx.x + 256] = 3;
}"""
    reply = ask(server, grid=2**22, block=256, source=source, args=[{"length": 2**30}])
    assert {site["line"]: site["requests"] for site in reply["sites"]} == {2: 2**25, 3: 8, 4: 8}
    assert [each["line"] for each in reply["uncounted"]] == [5]


@pytest.mark.parametrize(
    ("fields", "code", "pointer"),
    [
        ({"element_bytes": 12}, "invalid_request", "/element_bytes"),
        ({"space": "local"}, "invalid_request", "/space"),
        ({"source": "__global__ void k() {}", "space": "shared"}, "invalid_request", "/space"),
        ({"code": "int i = 0; while (i < 9) i += n;", "index": "i", "params": {"n": 0}}, "too_much_work", None),
    ],
)
def test_refusals(server, fields, code, pointer):
    assert server.call("/v1/access", {"grid": 1, "block": 1} | fields).problem(422, code).get("pointer") == pointer
