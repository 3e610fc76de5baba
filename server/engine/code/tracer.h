// What the three kinds of trace share: a pass over one buffer's sites, which refuses at the first obstacle.
#ifndef GRIDLENS_ENGINE_CODE_TRACER_H
#define GRIDLENS_ENGINE_CODE_TRACER_H

#include "engine/code/finding.h"
#include "engine/code/scout.h"

// The first member of what each kind of trace shares. Of `base`, it sets what is its own.
typedef struct {
    pass base;
    subject *about;
    uint32_t memory;
    visit_observer *take; // each access
    uint8_t role;         // of an access, in a scout
    scout_plan plan;

    inquiry run;
    finding obstacle; // the first in launch order, if it has a site
} tracer;

// The first member of what it keeps for a worker.
typedef struct {
    pass_worker base;
    finding obstacle;
} tracer_worker;

// Calls `trace` with the tracer, and closes the inquiry that it opens.
bool tracer_try(tracer *job, void (*trace)(void *context), problem *fault);

void tracer_run(tracer *job, uint64_t first_block, uint64_t end_block);

// Makes room in the request's store, which does not move while this request alone uses it.
void *tracer_reserve(const tracer *job, arena *memory, uint64_t bytes);

static inline uint64_t tracer_element_bytes(const tracer *job) {
    return job->run.code->buffers.items[job->memory].element_bytes;
}

// As visit_element, but mostly without a division.
static inline int64_t tracer_element(int64_t offset, uint64_t element_bytes) {
    return element_bytes & (element_bytes - 1) ? visit_element(offset, element_bytes)
                                               : offset >> bits_trailing_zeros(element_bytes);
}

#endif
