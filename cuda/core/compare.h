// The ways to load 3-vectors that are timed against each other, and the memory that they work on.
#ifndef GRIDLENS_CORE_COMPARE_H
#define GRIDLENS_CORE_COMPARE_H

#include "core/portable.h"

// Each way's identifier and name. The first is no way to a norm: it copies as many bytes as the others move.
#define COMPARE_WAYS(ROW)                                                                                      \
    ROW(COPY, "copy")                                                                                          \
    ROW(STRUCTS, "structs")                                                                                    \
    ROW(SEPARATE, "separate_arrays")                                                                           \
    ROW(WIDE, "loads_128_bit")                                                                                 \
    ROW(SEVERAL, "several_per_thread")                                                                         \
    ROW(STAGED, "shared_staging")                                                                              \
    ROW(BLOCK_LOAD, "cub_block_load")                                                                          \
    ROW(GRIDLENS, "gridlens")

#define COMPARE_WAY_ID(id, name) COMPARE_##id,
typedef enum { COMPARE_WAYS(COMPARE_WAY_ID) COMPARE_WAY_COUNT } compare_way;

// The memory is planes of one number a vector. The copy needs two to write to.
enum { COMPARE_INPUT_PLANES = 3, COMPARE_OUTPUT_PLANES = 2, COMPARE_RUNS = 15 };

typedef struct {
    uint64_t count; // of vectors, at least 1
    bool single;    // floats, not doubles
    void *memory;   // on the device, compare_memory_bytes long
} compare_job;

typedef struct {
    bool is_right; // or else it was not timed
    int registers;
    double ms, fastest_ms, slowest_ms; // the first is the median
    double total_ms;
} compare_result;

// Rounded up, so that every plane starts on a cache line.
CORE uint64_t compare_plane_length(const compare_job *job) {
    return (job->count + 31) / 32 * 32;
}

CORE uint64_t compare_number_bytes(const compare_job *job) {
    return job->single ? sizeof(float) : sizeof(double);
}

CORE uint64_t compare_memory_bytes(const compare_job *job) {
    return (COMPARE_INPUT_PLANES + COMPARE_OUTPUT_PLANES) * compare_plane_length(job) *
           compare_number_bytes(job);
}

// Read and written by one run of any way.
CORE uint64_t compare_moved_bytes(const compare_job *job) {
    return (COMPARE_INPUT_PLANES + 1) * job->count * compare_number_bytes(job);
}

#endif
