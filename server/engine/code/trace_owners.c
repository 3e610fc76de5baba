// trace_owners: the threads that touch some elements of one buffer.
#include "base/keymap.h"
#include "engine/code/leap.h"
#include "engine/code/sought.h"
#include "engine/code/trace.h"
#include "engine/code/tracer.h"

typedef struct {
    tracer base;
    uint64_t count, from_block;
    pthread_mutex_t lock; // of the owners
    listed_owners *owners;
    sought_list sought;
} owner_finder;

typedef struct {
    tracer_worker base;
    keymap hits; // of these blocks: a place in the request above a lane
} finder_worker;

CORE_CLONED_WIDE static uint64_t count_near(const site_visit *seen, int64_t lowest, int64_t highest) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < seen->count; i++)
        count += seen->may[i] & (seen->offsets[i] - (uint64_t)lowest <= (uint64_t)highest - (uint64_t)lowest);
    return count;
}

static void take_owners(void *context, const site_visit *seen) {
    pass_worker *worker = context;
    const owner_finder *job = (const owner_finder *)worker->owner;
    if (leap_unroll_news(worker, seen, take_owners) ||
        !count_near(seen, job->base.plan.task.lowest, job->base.plan.task.highest))
        return;
    const uint64_t element_bytes = tracer_element_bytes(&job->base);
    const visit_site site = seen->site->access;
    for (uint32_t i = 0; i < seen->count; i++) {
        const int64_t offset = (int64_t)seen->offsets[i];
        const uint64_t first = (uint64_t)tracer_element(offset, element_bytes),
                       last = (uint64_t)tracer_element(visit_last(offset, site), element_bytes);
        for (uint64_t index = first; seen->may[i] && index - first <= last - first; index++) {
            const sought_index *asked =
                sought_may_hold(&job->sought, index) ? sought_find(&job->sought, (int64_t)index) : NULL;
            if (!asked)
                continue;
            __builtin_prefetch(&job->owners[asked->place], 1);
            keymap_at(&worker->memory, &((finder_worker *)worker)->hits, asked->place * LAUNCH_MOST_LANES + i);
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
    finder_worker *own = (finder_worker *)worker;
    owner_finder *job = (owner_finder *)worker->owner;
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

static void list_owners(void *context) {
    owner_finder *job = context;
    subject *about = job->base.about;
    inquiry_open(&job->base.run, about, about->code, layout_threads(&about->launch));
    int64_t *indices = memcpy(ARENA_NEW(&about->memory, int64_t, job->count), about->job->values.data,
                              job->count * sizeof *indices);
    job->owners = tracer_reserve(&job->base, &about->memory, job->count * sizeof *job->owners);
    job->sought = sought_make(&about->memory, indices, job->count);
    const sought_index *sorted = job->sought.items;
    for (uint64_t i = 0; i < job->count; i++) {
        job->owners[i] = (listed_owners){.index = indices[i]};
        indices[i] = sorted[i].index;
    }
    job->base.plan =
        (scout_plan){.effort = 1, .task = scout_seeking(indices, job->count, tracer_element_bytes(&job->base))};
    tracer_run(&job->base, 0, job->base.run.blocks);
    for (uint64_t i = 1; i < job->count; i++)
        if (sorted[i].index == sorted[i - 1].index)
            job->owners[sorted[i].place] = job->owners[sorted[i - 1].place];
}

bool trace_owners(subject *about, uint32_t memory, uint64_t count, uint64_t from_block, problem *fault) {
    const pass own = {.worker_bytes = sizeof(finder_worker), .run_item = search_block, .joins_blocks = true};
    owner_finder job = {{own, about, memory, take_owners, .role = SEE_SOUGHT},
                        count,
                        from_block,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    return !count || tracer_try(&job.base, list_owners, fault);
}
