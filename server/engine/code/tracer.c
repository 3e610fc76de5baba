#include "engine/code/tracer.h"

static void keep_first(finding *first, finding other) {
    if (other.sites[0] && (!first->sites[0] || other.threads[0] < first->threads[0]))
        *first = other;
}

static void observe(void *context, const site_visit *seen) {
    tracer_worker *own = context;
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
    keep_first(&((tracer *)worker->owner)->obstacle, ((tracer_worker *)worker)->obstacle);
}

static void refuse_obstacle(tracer *job) {
    finding *found = &job->obstacle;
    if (found->sites[0]->access.buffer != PROGRAM_NO_BUFFER) {
        found->memory = &job->run.code->buffers.items[job->memory];
        found->buffer_name = found->memory->name;
    }
    finding_refuse(job->about, found);
}

void tracer_run(tracer *job, uint64_t first_block, uint64_t end_block) {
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
    job->base.observe = observe;
    job->base.finish = finish;
    job->plan.roles = roles;
    scout_run(&job->base, &job->plan, first_block, end_block);
    if (job->obstacle.sites[0])
        refuse_obstacle(job);
}

void *tracer_reserve(const tracer *job, arena *memory, uint64_t bytes) {
    store *values = &job->about->job->values;
    if (!store_hold(values, bytes, 2 * bytes, memory->fault))
        arena_refuse(memory);
    store_let_go(values);
    return values->data;
}

bool tracer_try(tracer *job, void (*trace)(void *context), problem *fault) {
    bool ok = arena_try(&job->about->memory, trace, job, fault);
    inquiry_close(&job->run);
    return ok;
}
