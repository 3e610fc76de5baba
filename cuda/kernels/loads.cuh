// Kernels that take the lengths of 3-vectors. They share their arithmetic, and differ in how they load.
#ifndef GRIDLENS_KERNELS_LOADS_CUH
#define GRIDLENS_KERNELS_LOADS_CUH

#include <cstdint>
#include <cub/block/block_load.cuh>
#include <type_traits>

namespace loads {

constexpr int THREADS = 256;
constexpr int SEVERAL = 4;

template <class T>
constexpr int IN_WORD = sizeof(uint4) / sizeof(T);

template <class T>
using Struct = std::conditional_t<std::is_same_v<T, float>, float3, double3>;

// Both arrays start on a 16-byte word.
template <class T>
struct Arrays {
    const T *in;
    T *out;
    uint64_t count; // of vectors
    uint64_t plane; // from an x to its y, where the input is read as three arrays
};

template <class T>
__device__ T length(T x, T y, T z) {
    return sqrt(x * x + y * y + z * z);
}

template <class T>
__device__ Struct<T> load_struct(const T *in, uint64_t at) {
    return reinterpret_cast<const Struct<T> *>(in)[at];
}

__device__ inline uint64_t thread_number() {
    return uint64_t(blockIdx.x) * THREADS + threadIdx.x;
}

// Each of a warp's three loads touches all of its vectors' sectors. The cache serves the repeats.
template <class T>
__global__ void structs(Arrays<T> a) {
    uint64_t at = thread_number();
    if (at >= a.count)
        return;
    Struct<T> v = load_struct(a.in, at);
    a.out[at] = length(v.x, v.y, v.z);
}

// Each load uses every byte of the sectors that it touches.
template <class T>
__global__ void separate(Arrays<T> a) {
    uint64_t at = thread_number();
    if (at < a.count)
        a.out[at] = length(a.in[at], a.in[a.plane + at], a.in[2 * a.plane + at]);
}

// A thread takes the vectors that fill three 16-byte words, and so needs fewer instructions for each.
template <class T>
__global__ void wide(Arrays<T> a) {
    uint64_t word = thread_number(), first = word * IN_WORD<T>;
    if (first + IN_WORD < T >> a.count) {
#pragma unroll 1
        for (uint64_t at = first; at < a.count; at++)
            a.out[at] = length(a.in[3 * at], a.in[3 * at + 1], a.in[3 * at + 2]);
        return;
    }
    const uint4 *source = reinterpret_cast<const uint4 *>(a.in) + 3 * word;
    uint4 words[] = {source[0], source[1], source[2]}, result;
    T numbers[3 * IN_WORD<T>], lengths[IN_WORD<T>];
    memcpy(numbers, words, sizeof numbers);
#pragma unroll
    for (int i = 0; i < IN_WORD<T>; i++)
        lengths[i] = length(numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]);
    memcpy(&result, lengths, sizeof result);
    reinterpret_cast<uint4 *>(a.out)[word] = result;
}

// A thread loads several structs before it uses any, which keeps more reads in flight.
template <class T>
__global__ void several(Arrays<T> a) {
    uint64_t first = uint64_t(blockIdx.x) * THREADS * SEVERAL + threadIdx.x;
    Struct<T> v[SEVERAL];
#pragma unroll
    for (int i = 0; i < SEVERAL; i++)
        v[i] = load_struct(a.in, min(first + i * THREADS, a.count - 1));
#pragma unroll
    for (int i = 0; i < SEVERAL; i++) {
        T result = length(v[i].x, v[i].y, v[i].z);
        if (first + i * THREADS < a.count)
            a.out[first + i * THREADS] = result;
    }
}

// A block copies its structs to shared memory as plain numbers, so that no two loads touch the same sector.
template <class T>
__global__ void staged(Arrays<T> a) {
    __shared__ T tile[3 * THREADS];
    uint64_t start = uint64_t(blockIdx.x) * 3 * THREADS;
#pragma unroll
    for (int pass = 0; pass < 3; pass++) {
        unsigned i = pass * THREADS + threadIdx.x;
        tile[i] = a.in[min(start + i, 3 * a.count - 1)];
    }
    __syncthreads();
    const T *own = tile + 3 * threadIdx.x;
    if (thread_number() < a.count)
        a.out[thread_number()] = length(own[0], own[1], own[2]);
}

// The same idea, as CUB has it.
template <class T>
__global__ void block_load(Arrays<T> a) {
    using Load = cub::BlockLoad<T, THREADS, 3, cub::BLOCK_LOAD_TRANSPOSE>;
    __shared__ typename Load::TempStorage storage;
    uint64_t first = uint64_t(blockIdx.x) * THREADS, left = a.count - first;
    T v[3];
    if (left >= THREADS)
        Load(storage).Load(a.in + 3 * first, v);
    else
        Load(storage).Load(a.in + 3 * first, v, int(3 * left), T(0));
    if (threadIdx.x < left)
        a.out[first + threadIdx.x] = length(v[0], v[1], v[2]);
}

} // namespace loads

#endif
