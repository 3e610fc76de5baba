// trace_accesses: a page of a kernel's accesses to one buffer.
#include "engine/code/leap.h"
#include "engine/code/trace.h"
#include "engine/code/tracer.h"

typedef struct {
    tracer base;
    uint64_t first, count; // rows
    uint64_t accesses;     // that earlier blocks made
} access_lister;

typedef struct {
    tracer_worker base;
    uint64_t *rows;                // of this block, for each thread: how many it has, and then its next
    listed_access *page;           // if the block's rows are being filled in
    uint32_t first_slot, end_slot; // that have rows there
} lister_worker;

CORE_CLONED_WIDE static void count_rows(uint64_t *restrict rows, const site_visit *seen) {
    const site_visit same = *seen;
    for (uint32_t i = 0; i < same.count; i++)
        rows[i] += (0 - same.may[i]) & same.rounds;
}

static void take_accesses(void *context, const site_visit *seen) {
    lister_worker *own = context;
    const access_lister *job = (const access_lister *)own->base.base.owner;
    uint64_t element_bytes = tracer_element_bytes(&job->base);
    if (!own->page)
        count_rows(own->rows, seen);
    for (uint32_t i = own->first_slot; own->page && i < own->end_slot; i++) {
        uint64_t row = own->rows[i];
        own->rows[i] += seen->may[i];
        if (seen->may[i] && row >= job->first && row - job->first < job->count)
            own->page[row - job->first] = (listed_access){
                seen->first_thread + i, tracer_element((int64_t)seen->offsets[i], element_bytes),
                seen->site->line, seen->site->access.kind, seen->sure[i] != 0};
    }
}

// Turns each thread's count into its first row, and finds the threads that have rows in the page.
static void place_rows(lister_worker *own, access_lister *job) {
    own->first_slot = own->end_slot = 0;
    for (uint32_t slot = 0; slot < own->base.base.machine.lanes; slot++) {
        uint64_t first = job->accesses;
        job->accesses += own->rows[slot];
        own->rows[slot] = first;
        if (job->accesses <= job->first)
            own->first_slot = slot + 1;
        else if (job->accesses > first && (first < job->first || first - job->first < job->count))
            own->end_slot = slot + 1;
    }
}

// A block's accesses come site by site, and are listed thread by thread. So it runs once to count them, and
// again if the page has some.
static void list_block(pass_worker *worker, uint64_t block) {
    lister_worker *own = (lister_worker *)worker;
    access_lister *job = (access_lister *)worker->owner;
    uint64_t known = worker->owner->sums ? worker->owner->sums[block - worker->owner->first_summed] : SCOUT_CUT;
    if (known != SCOUT_CUT && job->accesses + known <= job->first) {
        job->accesses += known;
        return;
    }
    own->page = NULL;
    memset(own->rows, 0, worker->machine.lanes * sizeof *own->rows);
    leap_allow(worker, true);
    interpreter_run(&worker->machine, block);
    place_rows(own, job);
    if (!own->end_slot)
        return;
    own->page = tracer_reserve(&job->base, &worker->memory,
                               MIN(job->accesses - job->first, job->count) * sizeof *own->page);
    leap_allow(worker, false);
    interpreter_run(&worker->machine, block);
    if (job->accesses - job->first >= job->count)
        pass_end_at(worker->owner, block + 1);
}

static void start_listing(pass_worker *worker) {
    ((lister_worker *)worker)->rows = ARENA_NEW(&worker->memory, uint64_t, worker->machine.lanes);
}

static void list_accesses(void *context) {
    access_lister *job = context;
    subject *about = job->base.about;
    inquiry_open(&job->base.run, about, about->code, 0);
    // A scout saves only the blocks before the page, and there are at most so many of those that have a row.
    double skipped = (double)job->first / (double)layout_threads(&about->launch);
    job->base.plan.effort = MIN(skipped, 1) * workers_count();
    tracer_run(&job->base, 0, job->base.run.blocks);
}

bool trace_accesses(subject *about, uint32_t memory, uint64_t first, uint64_t *count, problem *fault) {
    const pass own = {.worker_bytes = sizeof(lister_worker),
                      .start = start_listing,
                      .run_item = list_block,
                      .is_serial = true};
    access_lister job = {{own, about, memory, take_accesses, .role = SEE_COUNTED}, first, .count = *count};
    bool ok = !*count || tracer_try(&job.base, list_accesses, fault);
    *count = MIN(*count, job.accesses - MIN(first, job.accesses));
    return ok;
}
