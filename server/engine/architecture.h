// What each generation of GPU offers a kernel, and how many of its blocks fit on one multiprocessor.
#ifndef GRIDLENS_ENGINE_ARCHITECTURE_H
#define GRIDLENS_ENGINE_ARCHITECTURE_H

#include "base/problem.h"

enum { ARCHITECTURE_MOST_REGISTERS = 255, ARCHITECTURE_BLOCK_REGISTERS = 65536 };

typedef struct {
    int number;              // 90 for sm_90
    int threads, shared_kib; // of a multiprocessor
} architecture;

// NULL if there is none.
const architecture *architecture_find(int number);

// That of the server's first GPU, or else sm_90.
const architecture *architecture_default(void);

// Adds the known names to a problem's detail.
void architecture_list(problem *fault);

// Static and dynamic together, for a kernel that opts in to more than 48 KiB.
uint64_t architecture_block_shared_bytes(const architecture *chip);

typedef struct {
    uint64_t registers; // of a thread
    uint64_t shared_bytes, barriers;
    uint64_t most_threads; // by its launch bounds, or 0
} kernel_needs;

// One for each bit of `limits`, and then NULL.
extern const char *const occupancy_limit_names[];

typedef struct {
    int block_threads;
    int blocks, warps; // on one multiprocessor; 0 if the block cannot be launched
    double fraction;
    unsigned limits;
} occupancy;

// The block has 1 to 1024 threads.
occupancy occupancy_of(const architecture *chip, const kernel_needs *needs, int block_threads);

// Among the powers of two from 32 to 1024 and the launch bound. Of equally good sizes, the nearest to 256.
occupancy occupancy_best(const architecture *chip, const kernel_needs *needs);

#endif
