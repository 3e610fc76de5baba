// What the host tells a generated kernel, which plays the threads of a user's launch.
#ifndef GRIDLENS_CORE_SWEEP_H
#define GRIDLENS_CORE_SWEEP_H

#include "core/claim.h"
#include "core/marks.h"
#include "core/traffic.h"

enum { SWEEP_THREADS = 128, SWEEP_TRAFFIC_COPIES = 16 };

// What a kernel does where a thread may reach a site.
enum {
    SEE_COUNTED = 1 << 0,  // the observer's own work; a scout adds 1 to the block's sum
    SEE_SIGNED = 1 << 1,   // a tally adds the visit's signature to the block's sum
    SEE_CUTS = 1 << 2,     // no later block is needed
    SEE_DOUBTED = 1 << 3,  // for a scout: the same, unless the thread surely reaches it
    SEE_SOUGHT = 1 << 4,   // a scout adds 1 if the access touches a sought element
    SEE_LISTED = 1 << 5,   // a scout puts the offset in the column
    SEE_BALANCED = 1 << 6, // a scout's sum stays 0 if the block's threads all come here in the same rounds
};

// A visit_fault that many threads add to. Its thread is the first at the offset `wanted`, so the kernel must
// run again if the lowest offset turns out to be another.
typedef struct {
    visit_fault all;
    int64_t wanted;
} sweep_gauge;

// A tally has FAULT_KINDS gauges for each site, and then these for each buffer. A highest number is kept
// inverted, as the lowest.
enum { GAUGE_ACCESSES, GAUGE_HIGHEST, GAUGE_FRESH, GAUGE_REPEATS, GAUGE_BEYOND, BUFFER_GAUGES };

enum { GAUGE_CONTESTED, GAUGE_CONTESTED_END, GAUGE_UNCLAIMED, CLAIM_GAUGES };

typedef struct {
    const marks *written; // of each buffer, or NULL
    uint32_t first_buffer_gauge;
    bool only_sure;
} sweep_tally;

// Its gauges are one for each site.
typedef struct {
    const site_arrangement *sites;
    traffic_sums *sums; // SWEEP_TRAFFIC_COPIES for each site, so that fewer warps wait for one
    uint64_t stride;
    bool swaps_axes;
} sweep_traffic;

typedef struct {
    const int64_t *sought; // elements, in rising order
    uint64_t sought_count, element_bytes;
    int64_t lowest, highest; // offsets that can touch one
    int64_t *column;         // for `count` threads from this one, or NULL
    uint64_t first_thread, count;
} sweep_scout;

// Its pointers are to the device's memory, but for `stop`.
typedef struct {
    layout launch;
    const uint64_t *inputs;
    const visit_buffer *buffers;
    uint64_t most_steps;

    uint64_t first, end; // items, each of which is one block's worth of threads
    uint32_t run;        // of neighbours that one thread, or one warp, plays in a row
    uint64_t *cut;       // no item from this one on is needed, though some may be played
    const volatile uint32_t *stop;
    uint64_t *asked_at; // when `stop` was last read
    known_byte *local;  // for each of the kernel's threads
    uint64_t *sums;     // for each item, or NULL
    sweep_gauge *gauges;

    union {
        sweep_tally tally;
        claim_map claims;
        sweep_traffic traffic;
        sweep_scout scout;
    };
} sweep_job;

#endif
