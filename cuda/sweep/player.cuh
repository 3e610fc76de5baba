// One thread of a user's launch, as a generated kernel plays it. A kernel includes one of the two ways to drive
// it, and then an observer, which defines Choice, Buffer, Site and finish.
#pragma once

#include "core/operation.h"
#include "sweep/notes.cuh"

#define OPERATION_FUNCTION(id, result)                                                                         \
    template <unsigned bits>                                                                                   \
    DEVICE uint64_t do_##id(uint64_t a, uint64_t b, uint64_t c) {                                              \
        constexpr uint64_t mask = ~0ULL >> (64 - bits), sign = 1ULL << (bits - 1);                             \
        return (uint64_t)(result);                                                                             \
    }
OPERATIONS(OPERATION_FUNCTION)

DEVICE uint64_t own_number() {
    return blockIdx.x * SWEEP_THREADS + threadIdx.x;
}

// A site that a thread has come to, though perhaps without reaching it.
struct Visit {
    uint64_t offset;
    bool may, sure;
    uint64_t epochs;
    uint64_t round; // a hash of the rounds of the loops around it
};

// Which thread a lane plays, and which block an item is, unless the observer has a Choice of its own.
struct PlainChoice {
    static DEVICE uint32_t slot(const sweep_job &, uint32_t slot) {
        return slot;
    }

    static DEVICE uint64_t block(const sweep_job &, uint64_t item) {
        return item;
    }
};

struct Player {
    static constexpr uint32_t STEPS_A_BREATH = 1 << 16;
    const sweep_job &job;
    uint32_t at[6]; // threadIdx, then blockIdx
    uint64_t item = 0, spent = 0, sum = 0;
    uint32_t since_breath = 0;
    bool is_present = true; // not a lane past the block's last thread
    bool is_running = true, has_quit = false;

    DEVICE uint32_t slot() const {
        return (uint32_t)axes_flatten({at[0], at[1], at[2]}, job.launch.block);
    }

    DEVICE uint64_t number() const {
        return axes_flatten({at[3], at[4], at[5]}, job.launch.grid) * axes_volume(job.launch.block) + slot();
    }

    DEVICE void begin() {
        spent = sum = 0;
        is_running = is_present;
    }

    DEVICE Visit visit(uint64_t offset, uint64_t may, uint64_t sure, uint64_t epochs, uint64_t round) const {
        return {offset, is_running && may, is_running && sure, epochs, round};
    }

    DEVICE uint64_t given(uint32_t id, uint64_t offset, unsigned bytes) const {
        return known_given(job.buffers[id].values, job.buffers[id].value_bytes, offset, bytes);
    }

    // The rest are only for kernels that play whole warps.

    DEVICE uint64_t shuffle(uint64_t sent, uint64_t source) const {
        uint64_t got = __shfl_sync(WHOLE_WARP, is_running ? sent : 0, (int)(source % WARP_LANES));
        return source < WARP_LANES ? got : 0;
    }

    DEVICE uint64_t ballot(uint64_t vote) const {
        return __ballot_sync(WHOLE_WARP, is_running && vote);
    }

    // Reads of the host's memory pass one at a time and hold up every other kernel's. So only one warp asks in
    // each millisecond, and tells the others through the cut.
    DEVICE void ask_host() const {
        unsigned long long ns;
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
        if (atomicMax((unsigned long long *)job.asked_at, ns >> 20) < ns >> 20 && *job.stop)
            atomic_lower(job.cut, (uint64_t)0);
    }

    // Ends a loop's round. The warp goes on while any of its threads does, and the job is still wanted.
    DEVICE bool goes_round(uint64_t goes, uint32_t steps) {
        if ((since_breath += steps) >= STEPS_A_BREATH) {
            since_breath = 0;
            if (own_lane() == 0)
                ask_host();
            has_quit |= __any_sync(WHOLE_WARP, item >= *(volatile uint64_t *)job.cut);
            is_running &= !has_quit;
        }
        spent += is_running && goes ? steps : 0;
        return __any_sync(WHOLE_WARP, is_running && goes);
    }

    DEVICE bool has_stalled() const {
        return spent > job.most_steps;
    }

    DEVICE void cut() const {
        atomic_lower(job.cut, item + 1);
    }

    DEVICE void add_sum_to_block() const {
        uint64_t all = sum;
        if (!job.sums || !__any_sync(WHOLE_WARP, all != 0))
            return;
        for (int distance = 1; distance < WARP_LANES; distance *= 2)
            all += __shfl_xor_sync(WHOLE_WARP, all, distance);
        if (own_lane() == 0)
            atomic_add(&job.sums[item - job.first], all);
    }
};
