// How a kernel's threads add to its gauges.
#pragma once

#include "core/sweep.h"

#define DEVICE __device__ __forceinline__
#define DEVICE_CALLED static __device__ __noinline__ __attribute__((unused))

constexpr unsigned WHOLE_WARP = ~0U;

DEVICE unsigned own_lane() {
    return threadIdx.x % WARP_LANES;
}

DEVICE void atomic_add(uint64_t *word, uint64_t more) {
    atomicAdd((unsigned long long *)word, more);
}

DEVICE void atomic_lower(uint64_t *word, uint64_t number) {
    if (number < *(volatile uint64_t *)word)
        atomicMin((unsigned long long *)word, number);
}

DEVICE_CALLED void gauge_add(sweep_gauge *gauge, visit_fault more) {
    if (!more.count)
        return;
    atomic_add(&gauge->all.count, more.count);
    if (more.offset < *(volatile int64_t *)&gauge->all.offset)
        atomicMin((long long *)&gauge->all.offset, more.offset);
    if (more.offset == gauge->wanted)
        atomic_lower(&gauge->all.thread, more.thread);
}

// The whole warp calls it. It keeps no thread.
DEVICE_CALLED void gauge_add_together(sweep_gauge *gauge, uint64_t count, int64_t offset) {
    visit_fault all = {count, offset, 0};
    if (!__any_sync(WHOLE_WARP, count != 0))
        return;
#pragma unroll 1
    for (int distance = 1; distance < WARP_LANES; distance *= 2)
        visit_note(&all, {__shfl_xor_sync(WHOLE_WARP, all.count, distance),
                          __shfl_xor_sync(WHOLE_WARP, all.offset, distance), 0});
    if (own_lane() == 0)
        gauge_add(gauge, all);
}

// One thread's recent faults. Where most threads are at fault, it saves most atomics.
struct Notes {
    static constexpr uint32_t PLACES = 7;
    sweep_gauge *gauges;
    uint32_t ids[PLACES];
    visit_fault held[PLACES];

    DEVICE explicit Notes(sweep_gauge *gauges) : gauges(gauges) {
        for (visit_fault &each : held)
            each.count = 0;
    }

    __device__ __noinline__ void add(uint32_t id, visit_fault more) {
        uint32_t place = id % PLACES;
        if (held[place].count && ids[place] != id) {
            gauge_add(&gauges[ids[place]], held[place]);
            held[place].count = 0;
        }
        ids[place] = id;
        visit_note(&held[place], more);
    }

    DEVICE ~Notes() {
#pragma unroll 1
        for (uint32_t place = 0; place < PLACES; place++)
            if (held[place].count)
                gauge_add(&gauges[ids[place]], held[place]);
    }
};
