#include "engine/architecture.h"

#include "core/layout.h"
#include "engine/backends.h"
#include "pool/pool.h"

#include <cuda_occupancy.h>

enum { USUAL_ARCHITECTURE = 90, DEFAULT_SHARED_BYTES = 48 << 10, LIMIT_LAUNCH_BOUNDS = 1 << 5 };

// The toolkit's occupancy calculator knows the rest.
static const architecture architectures[] = {
    {75, 1024, 64},  {80, 2048, 164},  {86, 1536, 100},  {87, 1536, 164},  {88, 1536, 100},  {89, 1536, 100},
    {90, 2048, 228}, {100, 2048, 228}, {103, 2048, 228}, {110, 1536, 228}, {120, 1536, 100}, {121, 1536, 100}};

// The first five are the calculator's.
const char *const occupancy_limit_names[] = {
    "warps", "registers", "shared_memory", "blocks", "barriers", "launch_bounds", NULL};

// CUDA 12 lacks these two.
static bool is_in_toolkit(int number) {
    return CUDART_VERSION >= 13000 || (number != 88 && number != 110);
}

const architecture *architecture_find(int number) {
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (architectures[i].number == number && is_in_toolkit(number))
            return &architectures[i];
    return NULL;
}

const architecture *architecture_default(void) {
    const architecture *own = NULL;
    if (backends_gpu_count()) {
        pool_status gpu = pool_describe(backends_gpu(0)->device);
        own = architecture_find(gpu.major * 10 + gpu.minor);
    }
    return own ? own : architecture_find(USUAL_ARCHITECTURE);
}

void architecture_list(problem *fault) {
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (is_in_toolkit(architectures[i].number))
            problem_add(fault, " sm_%d%s", architectures[i].number,
                        i + 1 < COUNT_OF(architectures) ? "," : ".");
}

// The driver keeps this much of each block's shared memory for itself.
static size_t reserved_bytes(const architecture *chip) {
    return chip->number >= 80 ? 1024 : 0;
}

uint64_t architecture_block_shared_bytes(const architecture *chip) {
    return ((size_t)chip->shared_kib << 10) - reserved_bytes(chip);
}

occupancy occupancy_of(const architecture *chip, const kernel_needs *needs, int block_threads) {
    const size_t most_shared = architecture_block_shared_bytes(chip);
    if (needs->most_threads && (uint64_t)block_threads > needs->most_threads)
        return (occupancy){block_threads, .limits = LIMIT_LAUNCH_BOUNDS};
    if (needs->shared_bytes > most_shared)
        return (occupancy){block_threads, .limits = OCC_LIMIT_SHARED_MEMORY};
    const cudaOccDeviceProp device = {.computeMajor = chip->number / 10,
                                      .computeMinor = chip->number % 10,
                                      .maxThreadsPerBlock = LAUNCH_MOST_LANES,
                                      .maxThreadsPerMultiprocessor = chip->threads,
                                      .regsPerBlock = ARCHITECTURE_BLOCK_REGISTERS,
                                      .regsPerMultiprocessor = ARCHITECTURE_BLOCK_REGISTERS,
                                      .warpSize = WARP_LANES,
                                      .sharedMemPerBlock = DEFAULT_SHARED_BYTES,
                                      .sharedMemPerMultiprocessor = (size_t)chip->shared_kib << 10,
                                      .numSms = 1,
                                      .sharedMemPerBlockOptin = most_shared,
                                      .reservedSharedMemPerBlock = reserved_bytes(chip)};
    const cudaOccFuncAttributes kernel = {.maxThreadsPerBlock = LAUNCH_MOST_LANES,
                                          .numRegs = (int)needs->registers,
                                          .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                          .maxDynamicSharedSizeBytes = most_shared,
                                          .numBlockBarriers = (int)needs->barriers};
    const cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result = {0};
    cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, block_threads,
                                            needs->shared_bytes);
    int warps = result.activeBlocksPerMultiprocessor * howmany(block_threads, WARP_LANES);
    return (occupancy){block_threads, result.activeBlocksPerMultiprocessor, warps,
                       (double)(warps * WARP_LANES) / chip->threads,
                       result.limitingFactors & (LIMIT_LAUNCH_BOUNDS - 1)};
}

occupancy occupancy_best(const architecture *chip, const kernel_needs *needs) {
    const int bound = (int)MIN(needs->most_threads, LAUNCH_MOST_LANES);
    const int sizes[] = {bound ? bound : 256, 256, 128, 512, 64, 1024, 32};
    occupancy best = occupancy_of(chip, needs, sizes[0]);
    for (size_t i = 1; i < COUNT_OF(sizes); i++) {
        occupancy other = occupancy_of(chip, needs, sizes[i]);
        best = other.warps > best.warps ? other : best;
    }
    return best;
}
