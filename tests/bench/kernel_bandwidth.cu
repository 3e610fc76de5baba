// Times the norm kernel alone on 2 GiB, beside a device copy of the same data. Bytes read and written both
// count. Prints a JSON line for each type and row length. Usage: bench_kernel COLUMNS...
#include "kernels/kernels.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr size_t BYTES = 2ULL << 30;

void check(cudaError_t error) {
    if (error == cudaSuccess)
        return;
    fprintf(stderr, "bench_kernel: %s\n", cudaGetErrorString(error));
    exit(1);
}

__host__ __device__ double sample(uint64_t at) {
    at = (at + 1) * 0x9E3779B97F4A7C15ULL;
    return double(int64_t((at ^ at >> 29) * 0xBF58476D1CE4E5B9ULL)) * 0x1p-60;
}

template <class T>
__global__ void fill(T *values) {
    uint64_t at = uint64_t(blockIdx.x) * blockDim.x + threadIdx.x;
    values[at] = T(sample(at));
}

template <class Work>
double median_ms(Work work) {
    cudaEvent_t start, stop;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&stop));
    std::vector<float> times(21);
    for (float &time : times) {
        check(work()); // keeps the card busy while the timed launch is queued
        check(cudaEventRecord(start));
        check(work());
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
        check(cudaEventElapsedTime(&time, start, stop));
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

template <class T>
void check_last_row(const T *norms, uint64_t rows, uint64_t columns) {
    T norm;
    check(cudaMemcpy(&norm, norms + rows - 1, sizeof norm, cudaMemcpyDeviceToHost));
    long double sum = 0;
    for (uint64_t at = (rows - 1) * columns; at < rows * columns; at++)
        sum += (long double)T(sample(at)) * T(sample(at));
    if (!(fabsl(norm / sqrtl(sum) - 1) < (sizeof(T) == 4 ? 2e-7 : 1e-13)))
        check(cudaErrorAssert);
}

template <class T>
void measure(void *values, void *norms, uint64_t columns) {
    fill<<<BYTES / sizeof(T) / 256, 256>>>(static_cast<T *>(values));
    uint64_t rows = BYTES / sizeof(T) / columns;
    norm_job job = {{values, {ELEMENT_FLOAT, sizeof(T), false}, MATRIX_BY_ROWS, rows, columns, {}},
                    {NORM_TWO, sizeof(T) == 4}};
    double copy_ms = median_ms([&] { return cudaMemcpyAsync(norms, values, BYTES, cudaMemcpyDeviceToDevice); });
    double ms = median_ms([&] { return kernels_queue_norms(nullptr, &job, 0, rows, norms); });
    check_last_row(static_cast<T *>(norms), rows, columns);
    printf("{\"dtype\": \"float%zu\", \"columns\": %lu, \"gridlens\": %.0f, \"copy\": %.0f}\n", 8 * sizeof(T),
           columns, double(rows * (columns + 1) * sizeof(T)) / ms / 1e6, 2.0 * BYTES / copy_ms / 1e6);
}

} // namespace

int main(int argc, char **argv) {
    pool_device *device;
    void *values, *norms;
    check(pool_open(0, 1, &device));
    check(cudaMalloc(&values, BYTES));
    check(cudaMalloc(&norms, BYTES));
    for (int i = 1; i < argc; i++) {
        measure<double>(values, norms, strtoull(argv[i], nullptr, 10));
        measure<float>(values, norms, strtoull(argv[i], nullptr, 10));
    }
    pool_close(device);
}
