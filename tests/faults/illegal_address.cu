// In gridlensd-faulty this stands in for /v1/probe's kernel, and writes through a null pointer.
#include "kernels/kernels.h"

namespace {

__global__ void write_through(int *pointer) {
    *pointer = 1;
}

} // namespace

extern "C" cudaError_t __wrap_kernels_probe(pool_context *context, const probe_job *, double *) {
    write_through<<<1, 1, 0, context->stream>>>(nullptr);
    cudaError_t error = cudaGetLastError();
    return error ? error : cudaStreamSynchronize(context->stream);
}
