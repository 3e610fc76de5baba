#include "peer_kernel.h"

#include <cmath>
#include <cstdlib>

namespace {

bool has_gpu() {
    static const bool found = cudaFree(nullptr) == cudaSuccess;
    return found;
}

__host__ __device__ double length(const double *v) {
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

__global__ void lengths(const double *values, double *norms, size_t count) {
    size_t row = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (row < count)
        norms[row] = length(values + 3 * row);
}

void release(PeerBuffers &buffers) {
    if (has_gpu()) {
        cudaFreeHost(buffers.values);
        cudaFree(buffers.device_values);
    } else {
        free(buffers.values);
    }
}

} // namespace

PeerBuffers::~PeerBuffers() {
    release(*this);
}

void PeerBuffers::reserve(size_t wanted_rows) {
    if (wanted_rows <= rows)
        return;
    release(*this);
    rows = wanted_rows;
    size_t bytes = 4 * rows * sizeof(double);
    if (!has_gpu())
        values = static_cast<double *>(malloc(bytes));
    else if (cudaMallocHost(&values, bytes) || cudaMalloc(&device_values, bytes))
        abort();
    norms = values + 3 * rows;
    device_norms = device_values + 3 * rows;
}

bool PeerBuffers::compute(size_t count) {
    if (!has_gpu()) {
        for (size_t row = 0; row < count; row++)
            norms[row] = length(values + 3 * row);
        return true;
    }
    cudaStream_t stream = cudaStreamPerThread;
    cudaMemcpyAsync(device_values, values, 3 * count * sizeof(double), cudaMemcpyHostToDevice, stream);
    lengths<<<unsigned(count / 256 + 1), 256, 0, stream>>>(device_values, device_norms, count);
    cudaMemcpyAsync(norms, device_norms, count * sizeof(double), cudaMemcpyDeviceToHost, stream);
    return cudaStreamSynchronize(stream) == cudaSuccess && cudaGetLastError() == cudaSuccess;
}
