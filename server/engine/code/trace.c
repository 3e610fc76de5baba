#include "engine/code/trace.h"

#include "base/keymap.h"
#include "engine/code/finding.h"
#include "engine/code/leap.h"
#include "engine/code/scout.h"

#include <stdlib.h>

enum { SIEVE_BITS = 5 }; // the logarithm of its fewest bits for each index

typedef struct {
    pass base;
    inquiry run;
    subject *about;
    uint32_t memory;
    uint64_t first, count;
    visit_observer *take;
    uint8_t role; // of an access, in a scout
    scout_plan plan;
    finding obstacle; // the first in launch order, if it has a site

    uint64_t accesses; // that earlier blocks made

    keymap owners_of;            // each index, by its first place in the list
    uint64_t *sieve, sieve_mask; // a bit for the low bits of each index, which most accesses fail
    listed_owners *owners;
    uint64_t from_block;
    pthread_mutex_t lock;
} tracer;

typedef struct {
    pass_worker base;
    finding obstacle;
    uint64_t *rows;                // of this block, for each thread: how many it has, and then its next
    listed_access *page;           // if the block's rows are being filled in
    uint32_t first_slot, end_slot; // that have rows there
    keymap hits;                   // of this block: a place in the list above a slot
} trace_worker;

// As visit_element, but mostly without a division.
static inline int64_t element_at(int64_t offset, uint64_t element_bytes) {
    return element_bytes & (element_bytes - 1) ? visit_element(offset, element_bytes)
                                               : offset >> bits_trailing_zeros(element_bytes);
}

static void keep_first(finding *first, finding other) {
    if (other.sites[0] && (!first->sites[0] || other.threads[0] < first->threads[0]))
        *first = other;
}

static void observe(void *context, const site_visit *seen) {
    trace_worker *own = context;
    tracer *job = (tracer *)own->base.owner;
    bool is_access = site_is_access(seen->site);
    if (is_access)
        job->take(&own->base, seen);
    // A kernel's table can say that an access may not happen. A formula's has no place for that.
    if (is_access && (job->about->kind == SUBJECT_KERNEL || seen->may == seen->sure))
        return;
    uint32_t slot = 0;
    while (slot < seen->count && (!seen->may[slot] || (is_access && seen->sure[slot])))
        slot++;
    if (slot == seen->count)
        return;
    keep_first(&own->obstacle,
               finding_of_hazard(seen->site, (visit_fault){1, 0, seen->first_thread + slot}, seen->sure[slot]));
    pass_end_at(&job->base, seen->block + 1);
}

static void finish(pass_worker *worker) {
    keep_first(&((tracer *)worker->owner)->obstacle, ((trace_worker *)worker)->obstacle);
}

static void refuse_obstacle(tracer *job) {
    finding *found = &job->obstacle;
    if (found->sites[0]->access.buffer != PROGRAM_NO_BUFFER) {
        found->memory = &job->run.code->buffers.items[job->memory];
        found->buffer_name = found->memory->name;
    }
    finding_refuse(job->about, found);
}

static void run_blocks(tracer *job, uint64_t first, uint64_t end) {
    bool *sites = inquiry_choose_sites(&job->run);
    uint8_t *roles = sweep_choose_roles(&job->run);

    LIST_EACH(site, job->run.code->sites) {
        bool concerns_all = site->access.kind > SITE_SUBSCRIPT && site->access.buffer == PROGRAM_NO_BUFFER;
        sites[site->access.id] =
            (site->access.buffer == job->memory && site->access.kind != SITE_SUBSCRIPT) || concerns_all;
        roles[site->access.id] = !site_is_access(site)
                                     ? SEE_CUTS
                                     : job->role | (job->about->kind == SUBJECT_KERNEL ? 0 : SEE_DOUBTED);
    }
    job->base.run = &job->run;
    job->base.sites = sites;
    job->base.leapable = inquiry_choose_accesses(&job->run);
    job->base.worker_bytes = sizeof(trace_worker);
    job->base.observe = observe;
    job->base.finish = finish;
    job->plan.roles = roles;
    scout_run(&job->base, &job->plan, first, end);
    if (job->obstacle.sites[0])
        refuse_obstacle(job);
}

// The store does not move while this request alone uses it.
static void *reserve(const tracer *job, arena *memory, uint64_t bytes) {
    store *values = &job->about->job->values;
    if (!store_hold(values, bytes, 2 * bytes, memory->fault))
        arena_refuse(memory);
    store_let_go(values);
    return values->data;
}

static bool run_trace(tracer *job, void (*trace)(void *context), problem *fault) {
    bool ok = arena_try(&job->about->memory, trace, job, fault);
    inquiry_close(&job->run);
    return ok;
}

// After a scout, only a block with an obstacle comes here.
static void take_indices(void *context, const site_visit *seen) {
    const tracer *job = (const tracer *)((pass_worker *)context)->owner;
    int64_t *column = (int64_t *)(void *)job->about->job->values.data;
    for (uint32_t i = 0; !job->base.sums && i < seen->count; i++)
        if (seen->may[i] && seen->first_thread + i - job->first < job->count)
            column[seen->first_thread + i - job->first] = (int64_t)seen->offsets[i];
}

static int64_t *make_column(pass *base, backend *home) {
    tracer *job = (tracer *)base;
    store *values = &job->about->job->values;
    values->may_leave = false;
    if (!store_move(values, home, job->run.stage.fault))
        arena_refuse(&job->run.stage);
    int64_t *column = reserve(job, &job->run.stage, job->count * sizeof *column);
    for (uint64_t i = 0; !home->device && i < job->count; i++)
        column[i] = LAYOUT_IDLE;
    return column;
}

static void list_indices(void *context) {
    tracer *job = context;
    uint64_t lanes = axes_volume(job->about->launch.block);
    inquiry_open(&job->run, job->about, job->about->code, job->count);
    job->plan = (scout_plan){
        .effort = 2, .task = {.first_thread = job->first, .count = job->count}, .make_column = make_column};
    run_blocks(job, job->first / lanes, (job->first + job->count - 1) / lanes + 1);
}

bool trace_indices(subject *about, uint64_t first, uint64_t count, problem *fault) {
    tracer job = {{.joins_blocks = true}, .about = about,       .first = first,
                  .count = count,         .take = take_indices, .role = SEE_LISTED};
    return !count || run_trace(&job, list_indices, fault);
}

CORE_CLONED_WIDE static void count_rows(uint64_t *restrict rows, const site_visit *seen) {
    const site_visit same = *seen;
    for (uint32_t i = 0; i < same.count; i++)
        rows[i] += (0 - same.may[i]) & same.rounds;
}

static void take_accesses(void *context, const site_visit *seen) {
    trace_worker *own = context;
    const tracer *job = (const tracer *)own->base.owner;
    uint64_t element_bytes = job->run.code->buffers.items[job->memory].element_bytes;
    if (!own->page)
        count_rows(own->rows, seen);
    for (uint32_t i = own->first_slot; own->page && i < own->end_slot; i++) {
        uint64_t row = own->rows[i];
        own->rows[i] += seen->may[i];
        if (seen->may[i] && row >= job->first && row - job->first < job->count)
            own->page[row - job->first] =
                (listed_access){seen->first_thread + i, element_at((int64_t)seen->offsets[i], element_bytes),
                                seen->site->line, seen->site->access.kind, seen->sure[i] != 0};
    }
}

// Turns each thread's count into its first row, and finds the threads that have rows in the page.
static void place_rows(trace_worker *own, tracer *job) {
    own->first_slot = own->end_slot = 0;
    for (uint32_t slot = 0; slot < own->base.machine.lanes; slot++) {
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
    trace_worker *own = (trace_worker *)worker;
    tracer *job = (tracer *)worker->owner;
    uint64_t known = job->base.sums ? job->base.sums[block - job->base.first_summed] : SCOUT_CUT;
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
    own->page = reserve(job, &worker->memory, MIN(job->accesses - job->first, job->count) * sizeof *own->page);
    leap_allow(worker, false);
    interpreter_run(&worker->machine, block);
    if (job->accesses - job->first >= job->count)
        pass_end_at(&job->base, block + 1);
}

static void start_listing(pass_worker *worker) {
    ((trace_worker *)worker)->rows = ARENA_NEW(&worker->memory, uint64_t, worker->machine.lanes);
}

static void list_accesses(void *context) {
    tracer *job = context;
    inquiry_open(&job->run, job->about, job->about->code, 0);
    // A scout saves only the blocks before the page, and there are at most so many of those that have a row.
    double skipped = (double)job->first / (double)layout_threads(&job->about->launch);
    job->plan.effort = MIN(skipped, 1) * workers_count();
    run_blocks(job, 0, job->run.blocks);
}

bool trace_accesses(subject *about, uint32_t memory, uint64_t first, uint64_t *count, problem *fault) {
    tracer job = {{.start = start_listing, .run_item = list_block, .is_serial = true},
                  .about = about,
                  .memory = memory,
                  .first = first,
                  .count = *count,
                  .take = take_accesses,
                  .role = SEE_COUNTED};
    bool ok = !*count || run_trace(&job, list_accesses, fault);
    *count = MIN(*count, job.accesses - MIN(first, job.accesses));
    return ok;
}

CORE_CLONED_WIDE static uint64_t count_near(const site_visit *seen, int64_t lowest, int64_t highest) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < seen->count; i++)
        count += seen->may[i] & (seen->offsets[i] - (uint64_t)lowest <= (uint64_t)highest - (uint64_t)lowest);
    return count;
}

static void take_owners(void *context, const site_visit *seen) {
    trace_worker *own = context;
    const tracer *job = (const tracer *)own->base.owner;
    const uint64_t element_bytes = job->run.code->buffers.items[job->memory].element_bytes;
    const uint64_t *sieve = job->sieve, mask = job->sieve_mask;
    if (leap_unroll_news(&own->base, seen, take_owners) ||
        !count_near(seen, job->plan.task.lowest, job->plan.task.highest))
        return;
    for (uint32_t i = 0; i < seen->count; i++) {
        const int64_t offset = (int64_t)seen->offsets[i];
        const uint64_t first = (uint64_t)element_at(offset, element_bytes),
                       last = (uint64_t)element_at(visit_last(offset, seen->site->access), element_bytes);
        for (uint64_t index = first; seen->may[i] && index - first <= last - first; index++) {
            const keymap_entry *asked =
                sieve[(index & mask) / 64] >> index % 64 & 1 ? keymap_find(&job->owners_of, index) : NULL;
            if (asked)
                keymap_at(&own->base.memory, &own->hits, (asked->value - 1) * LAUNCH_MOST_LANES + i);
        }
    }
}

static void add_owner(listed_owners *found, uint64_t thread) {
    uint64_t at = MIN(found->count, LOCATE_LISTED_OWNERS);
    for (found->count++; at > 0 && found->threads[at - 1] > thread; at--)
        if (at < LOCATE_LISTED_OWNERS)
            found->threads[at] = found->threads[at - 1];
    if (at < LOCATE_LISTED_OWNERS)
        found->threads[at] = thread;
}

static void search_block(pass_worker *worker, uint64_t block) {
    trace_worker *own = (trace_worker *)worker;
    tracer *job = (tracer *)worker->owner;
    interpreter_run(&worker->machine, block);
    if (own->hits.entries.count == 0)
        return;
    pthread_mutex_lock(&job->lock);
    LIST_EACH(hit, own->hits.entries) {
        listed_owners *found = &job->owners[hit->key / LAUNCH_MOST_LANES];
        uint32_t slot = hit->key % LAUNCH_MOST_LANES;
        add_owner(found, block * worker->machine.block_lanes + slot);
        found->in_block |= block + worker->machine.block_of[slot] == job->from_block;
    }
    pthread_mutex_unlock(&job->lock);
    keymap_clear(&own->hits);
}

static int compare_indices(const void *first, const void *second) {
    int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
    return (a > b) - (a < b);
}

static void list_owners(void *context) {
    tracer *job = context;
    arena *memory = &job->about->memory;
    inquiry_open(&job->run, job->about, job->about->code, layout_threads(&job->about->launch));
    uint64_t element_bytes = job->run.code->buffers.items[job->memory].element_bytes;
    job->owners = reserve(job, memory, job->count * sizeof *job->owners);
    int64_t *sought = ARENA_NEW(memory, int64_t, job->count);
    job->sieve_mask =
        bits_mask(64U - (unsigned)bits_leading_zeros(job->count)) << SIEVE_BITS | bits_mask(SIEVE_BITS);
    job->sieve = ARENA_NEW(memory, uint64_t, job->sieve_mask / 64 + 1);
    // From the last, because each result is longer than the index that it overwrites.
    for (uint64_t i = job->count; i-- > 0;) {
        int64_t index;
        memcpy(&index, (const char *)job->owners + i * sizeof index, sizeof index);
        job->owners[i] = (listed_owners){.index = index};
        *keymap_at(memory, &job->owners_of, (uint64_t)index) = i + 1;
        job->sieve[((uint64_t)index & job->sieve_mask) / 64] |= 1ULL << (uint64_t)index % 64;
        sought[i] = index;
    }
    qsort(sought, job->count, sizeof *sought, compare_indices);
    job->plan = (scout_plan){.effort = 1, .task = scout_seeking(sought, job->count, element_bytes)};
    run_blocks(job, 0, job->run.blocks);
    for (uint64_t i = 0; job->owners_of.entries.count < job->count && i < job->count; i++)
        job->owners[i] = job->owners[keymap_find(&job->owners_of, (uint64_t)job->owners[i].index)->value - 1];
}

bool trace_owners(subject *about, uint32_t memory, uint64_t count, uint64_t from_block, problem *fault) {
    tracer job = {{.run_item = search_block, .joins_blocks = true},
                  .about = about,
                  .memory = memory,
                  .count = count,
                  .take = take_owners,
                  .role = SEE_SOUGHT,
                  .from_block = from_block,
                  .lock = PTHREAD_MUTEX_INITIALIZER};
    return !count || run_trace(&job, list_owners, fault);
}
