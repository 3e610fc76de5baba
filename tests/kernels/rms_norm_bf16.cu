// An RMS norm over bfloat16 rows, moved 16 bytes at a time.
// Fault: the input's stride is not a multiple of eight elements.
//
// kernel = "rms_norm<__nv_bfloat16>"
// grid = 3
// block = 32
// args = [{name = "out", length = 888, expect = "one_to_one"}, {name = "in", length = 912}, 296, 304, 1e-06]
// faulty.args = [{name = "out", length = 888, expect = "one_to_one"}, {name = "in", length = 912}, 296, 300,
//                1e-06]
// faulty.finding = {kind = "misaligned", buffer = "in", index = 300}

#include <cuda_bf16.h>

template <typename T>
struct alignas(16) Pack {
    static constexpr int size = 16 / sizeof(T);
    T item[size];
};

template <typename T>
__device__ Pack<T> load_pack(const T *from) {
    Pack<T> pack;
    *reinterpret_cast<int4 *>(&pack) = *reinterpret_cast<const int4 *>(from);
    return pack;
}

template <typename T>
__global__ void rms_norm(T *out, const T *in, int width, long long stride, float eps) {
    constexpr int step = Pack<T>::size;
    in += blockIdx.x * stride;
    out += blockIdx.x * width;
    float squares = 0;
    for (int c = threadIdx.x * step; c < width; c += 32 * step) {
        const Pack<T> pack = load_pack(in + c);
        for (const T &v : pack.item)
            squares += float(v) * float(v);
    }
    for (int by = 16; by; by >>= 1)
        squares += __shfl_xor_sync(~0u, squares, by);
    const float scale = rsqrtf(squares / width + eps);
    for (int c = threadIdx.x * step; c < width; c += 32 * step) {
        Pack<T> pack = load_pack(in + c);
        for (T &v : pack.item)
            v = T(float(v) * scale);
        *reinterpret_cast<Pack<T> *>(out + c) = pack;
    }
}
