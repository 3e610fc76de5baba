// Kernels of assorted sizes, and a program that prints the CUDA runtime's occupancy for each as lines of JSON.
#include <cstdio>
#include <cstdlib>

// Keeps more values alive than fit, so a kernel uses all the registers that it may.
template <int Values>
__device__ __forceinline__ void crowd(volatile float *x) {
    float kept[Values];
#pragma unroll
    for (int i = 0; i < Values; i++)
        kept[i] = x[i];
#pragma unroll
    for (int i = 0; i < Values; i++)
        x[i] = kept[Values - 1 - i];
}

template <int Bytes>
__device__ __forceinline__ void stage(volatile float *x) {
    __shared__ char tile[Bytes];
    tile[threadIdx.x % Bytes] = x[0];
    __syncthreads();
    x[1] = tile[blockIdx.x % Bytes];
}

__global__ void empty(float *) {}

__global__ void __maxnreg__(33) registers_33(float *x) {
    crowd<48>(x);
}

__global__ void __maxnreg__(64) registers_64(float *x) {
    crowd<80>(x);
}

__global__ void __maxnreg__(81) registers_81(float *x) {
    crowd<96>(x);
}

__global__ void __maxnreg__(255) registers_255(float *x) {
    crowd<260>(x);
}

__global__ void shared_100(float *x) {
    stage<100>(x);
}

__global__ void shared_49152(float *x) {
    stage<49152>(x);
}

__global__ void __maxnreg__(48) both(float *x) {
    stage<9001>(x);
    crowd<64>(x);
}

__global__ void barriers(float *) {
    asm volatile("bar.sync 10;");
}

static void require(cudaError_t result) {
    if (result == cudaSuccess)
        return;
    std::fprintf(stderr, "%s\n", cudaGetErrorString(result));
    std::exit(1);
}

static void print_occupancy(const char *name, void (*kernel)(float *)) {
    int most_shared;
    cudaFuncAttributes attributes;
    require(cudaDeviceGetAttribute(&most_shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0));
    require(cudaFuncGetAttributes(&attributes, kernel));
    const int fixed = static_cast<int>(attributes.sharedSizeBytes), room = most_shared - fixed;
    require(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, room));
    // On compute capability 9.0, 6,272 bytes are the most for 32 blocks, and 57,344 for 4.
    const int dynamic_sizes[] = {0, 6272, 6273, 20000, 57344, 57345, most_shared};
    const int block_sizes[] = {1, 32, 33, 96, 100, 256, 416, 768, 1024};
    for (int dynamic : dynamic_sizes) {
        if (dynamic > room)
            continue;
        for (int block : block_sizes) {
            int blocks;
            require(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block, dynamic));
            std::printf("{\"kernel\": \"%s\", \"registers\": %d, \"static_bytes\": %d, \"dynamic_bytes\": %d, "
                        "\"block\": %d, \"blocks_per_sm\": %d}\n",
                        name, attributes.numRegs, fixed, dynamic, block, blocks);
        }
    }
}

int main() {
    print_occupancy("empty", empty);
    print_occupancy("registers_33", registers_33);
    print_occupancy("registers_64", registers_64);
    print_occupancy("registers_81", registers_81);
    print_occupancy("registers_255", registers_255);
    print_occupancy("shared_100", shared_100);
    print_occupancy("shared_49152", shared_49152);
    print_occupancy("both", both);
    print_occupancy("barriers", barriers);
}
