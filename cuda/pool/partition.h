// Most of a device's multiprocessors, as a green context. Kernels on its streams cannot fill the rest, so short
// kernels always find room. A stream's priority is not enough, because it stops no block that has begun.
#ifndef GRIDLENS_POOL_PARTITION_H
#define GRIDLENS_POOL_PARTITION_H

#include <cuda.h>
#include <cuda_runtime_api.h>

// Starts zeroed, and stays so if the driver cannot divide the device.
typedef struct {
    CUgreenCtx context;
    int multiprocessors;
} partition;

void partition_open(partition *self, int ordinal);
void partition_close(partition *self); // after its streams

cudaError_t partition_create_stream(const partition *self, cudaStream_t *stream);

#endif
