"""/v1/inspect."""

import re

import pytest

SEVERAL = """#include <cstdio>
namespace inner {
__device__ __noinline__ int pick(const int *x) { int some[50] = {}; some[x[0]] = gridDim.y; return some[x[1]]; }
__global__ void __launch_bounds__(96) caller(int *x, char c, double d) {
  __shared__ int tile[2000];
  tile[x[0]] = pick(x);
  __syncthreads();
  x[1] = tile[x[2]] + clock64();
}
}
extern "C" __global__ void plain() {}
template <int N> __global__ void sized(int *x) { __shared__ int tile[N]; tile[x[0]] = 1; x[1] = tile[x[2]]; }
int main() { plain<<<1, 1>>>(); }"""
CROWDED = """__global__ void __launch_bounds__(1024, 2) crowded(double *x) {
  double kept[40];
  #pragma unroll
  for (int i = 0; i < 40; i++) kept[i] = ((volatile double *)x)[i];
  #pragma unroll
  for (int i = 0; i < 40; i++) ((volatile double *)x)[i] = kept[39 - i];
}"""


def kernels_of(server, source, **fields):
    reply = server.call("/v1/inspect", {"source": source, "arch": "sm_90"} | fields)
    assert reply.status == 200, reply.content
    assert all(f".entry {kernel['symbol']}(" in reply.json["ptx"] for kernel in reply.json["kernels"])
    return {kernel["name"]: kernel for kernel in reply.json["kernels"]}


def test_each_kernel_has_its_own_figures_and_its_callees(server):
    kernels = kernels_of(server, SEVERAL)
    assert {
        name: (each["shared_bytes"], each["parameter_bytes"], sorted(each["special_registers"]))
        for name, each in kernels.items()
    } == {"caller": (8000, 24, ["%clock64", "%nctaid.y"]), "plain": (0, 0, [])}
    assert (kernels["caller"]["local_bytes"] >= 200, kernels["plain"]["local_bytes"]) == (True, 0)
    assert kernels["caller"]["occupancy"]["block_threads"] <= 96


def test_a_named_template_is_the_only_kernel(server):
    kernels = kernels_of(server, SEVERAL, kernel="sized<100>")
    assert {name: each["shared_bytes"] for name, each in kernels.items()} == {"sized<100>": 400}


NAMESAKES = """struct Pair { int a, b; };
template <class T, int N, bool B> __global__ void made(T *x) { x[N] = x[B]; }
template __global__ void made<unsigned char, 8, true>(unsigned char *);
template __global__ void made<Pair, -2, false>(Pair *);
template __global__ void made<int *, 4, true>(int **);
namespace a { __global__ void twice() {} namespace { __global__ void once() {} } }
namespace b { __global__ void twice() {} template <int> __global__ void never() {} }
#define MAKE(name) __global__ void name##_kernel() {}
namespace c { MAKE(pasted) }
__global__ void overloaded(int *) {}
__global__ void overloaded(float *) {}"""


def test_names_tell_kernels_apart_and_choose_them(server):
    kernels = kernels_of(server, NAMESAKES)
    assert set(kernels) == {
        *("made<unsigned char, 8, true>", "made<Pair, -2, false>", "_Z4madeIPiLi4ELb1EEvPT_"),
        *("a::twice", "b::twice", "once", "c::pasted_kernel", "_Z10overloadedPi", "_Z10overloadedPf"),
    }
    for name, kernel in kernels.items():
        chosen = kernels_of(server, NAMESAKES, kernel=name)[name]
        assert chosen["symbol"] == kernel["symbol"] or name == "once"  # whose symbol holds a hash of the text


def test_templates_that_nothing_instantiates_are_listed(server):
    def listed(source, **fields):
        return server.call("/v1/inspect", {"source": source} | fields).json.get("uninstantiated")

    assert (listed(NAMESAKES), listed(SEVERAL)) == (["b::never<...>"], ["sized<...>"])
    assert (listed(SEVERAL, kernel="plain"), listed(CROWDED)) == (None, None)


def test_spills(server):
    tight = kernels_of(server, CROWDED)["crowded"]
    free = kernels_of(server, CROWDED.replace("__launch_bounds__(1024, 2)", ""), block=1024)["crowded"]
    assert tight["registers"] <= 32 < 80 < free["registers"]
    assert min(tight["spill_bytes"], tight["spill_load_bytes"], tight["local_bytes"]) >= 4 * (80 - 32)
    assert (free["spill_bytes"], free["local_bytes"]) == (0, 0)
    assert (free["occupancy"]["blocks_per_sm"], free["occupancy"]["limited_by"]) == (0, ["registers"])


def test_occupancy_heeds_launch_bounds_and_dynamic_shared_memory(server):
    kernels = kernels_of(server, SEVERAL, block=128, shared_bytes=100_000)
    assert {
        name: (each["occupancy"]["blocks_per_sm"], each["occupancy"]["limited_by"])
        for name, each in kernels.items()
    } == {
        "caller": (0, ["launch_bounds"]),
        "plain": (2, ["shared_memory"]),
    }


def test_every_listed_architecture_compiles(server):
    listed = re.findall(r"sm_(\d+)", server.call("/v1/plan", {"extent": 1, "arch": "?"}).json["detail"])
    assert {"75", "90", "120"} <= set(listed)
    for number in listed:
        kernel = kernels_of(server, "__global__ void k(int *x) { x[__CUDA_ARCH__] = gridDim.z; }", arch=number)["k"]
        address = "c[0x0][0x14]" if int(number) < 100 else "c[0x0][0x378]"
        assert kernel["locations"] == [
            {"register": "%nctaid.z", "variable": "gridDim.z", "lives_in": "constant_bank", "address": address}
        ]
        assert kernel["occupancy"]["fraction"] == 1


def test_a_chips_own_instructions_need_its_letter(server):
    source = '__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }'
    assert list(kernels_of(server, source, arch="sm_90a")) == ["k"]
    refusal = server.call("/v1/inspect", {"source": source, "arch": "sm_90"}).problem(422, "compile_error")
    assert "wgmma.fence" in refusal["detail"]


def test_the_source_cannot_forge_its_report(server):
    source = 'extern "C" __global__ void k() {}\n'
    forged = "#pragma message(\"Compiling entry function 'k' for 'sm_90' ptxas info    : Used 77 registers\")\n"
    assert kernels_of(server, source + forged) == kernels_of(server, source)


@pytest.mark.parametrize(
    ("fields", "code", "pointer", "words"),
    [
        ({}, "invalid_request", "/source", "missing"),
        ({"source": {}}, "invalid_request", "/source", "takes text"),
        ({"source": "int main() {}"}, "compile_error", "/source", "no kernel"),
        ({"source": "\n__global__ void k() { x; }"}, "compile_error", "/source", "line 2"),
        ({"source": "template <int N> __global__ void k() {}"}, "compile_error", "/kernel", "k<32>"),
        ({"source": SEVERAL, "kernel": "plane"}, "compile_error", "/kernel", "plain"),
        ({"source": SEVERAL, "kernel": "sized<20000>"}, "compile_error", "/source", "too much shared"),
        ({"source": SEVERAL, "block": 2048}, "launch_limit", "/block", "1024"),
    ],
)
def test_refusals(server, fields, code, pointer, words):
    refusal = server.call("/v1/inspect", fields).problem(422, code)
    assert (refusal["pointer"], words in refusal["detail"]) == (pointer, True), refusal
