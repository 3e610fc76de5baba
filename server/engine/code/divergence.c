#include "engine/code/divergence.h"

#include "engine/code/scout.h"

typedef struct {
    pass base;
    divergence found;
} watch;

typedef struct {
    pass_worker base;
    divergence found;
    bool has_any_skipped;
    const program_site *skipped[LAUNCH_MOST_LANES]; // by each thread
    uint64_t *last_met;                             // of each barrier, the block plus one
} watch_worker;

static void note(watch_worker *own, const site_visit *seen, const program_site *barrier, uint32_t slot) {
    if (!own->found.barrier)
        own->found = (divergence){barrier, seen->first_thread + slot};
    pass_end_at(own->base.owner, seen->block + 1);
}

static void observe(void *context, const site_visit *seen) {
    watch_worker *own = context;
    bool is_barrier = seen->site->access.kind == SITE_BARRIER;
    for (uint32_t slot = 0; own->has_any_skipped && !site_is_hazard(seen->site) && slot < seen->count; slot++)
        if (seen->may[slot] && own->skipped[slot])
            note(own, seen, own->skipped[slot], slot);
    if (!is_barrier)
        return;
    // A thread that drops out between two rounds of one barrier has skipped it too.
    bool is_again = own->last_met[seen->site->access.id] == seen->block + 1;
    own->last_met[seen->site->access.id] = seen->block + 1;
    const interpreter *machine = &own->base.machine;
    for (uint32_t slot = 0; !seen->are_all_sure && slot < seen->count; slot++) {
        if (seen->may[slot] || own->skipped[slot] || (machine->has_halted && !machine->running[slot]))
            continue;
        own->skipped[slot] = seen->site;
        own->has_any_skipped = true;
        if (is_again)
            note(own, seen, seen->site, slot);
    }
}

static void start(pass_worker *worker) {
    ((watch_worker *)worker)->last_met =
        ARENA_NEW(&worker->memory, uint64_t, worker->owner->run->code->sites.count);
}

static void run_block(pass_worker *worker, uint64_t block) {
    watch_worker *own = (watch_worker *)worker;
    if (own->has_any_skipped)
        memset(own->skipped, 0, worker->machine.lanes * sizeof(program_site *));
    own->has_any_skipped = false;
    interpreter_run(&worker->machine, block);
}

static void finish(pass_worker *worker) {
    divergence *first = &((watch *)worker->owner)->found, own = ((watch_worker *)worker)->found;
    if (own.barrier && (!first->barrier || own.thread < first->thread))
        *first = own;
}

divergence divergence_find(inquiry *run) {
    const program *code = run->code;
    bool *sites = inquiry_choose_sites(run), can_diverge = false, varies = false;
    uint8_t *roles = sweep_choose_roles(run);
    LIST_EACH(site, code->sites) {
        const program_node *may = &code->nodes.items[site_node(code, site)->in[SITE_MAY]];
        bool is_barrier = site->access.kind == SITE_BARRIER;
        can_diverge |= is_barrier && may->differs;
        varies |= is_barrier && may->varies;
        roles[site->access.id] = is_barrier ? SEE_BALANCED : 0;
        sites[site->access.id] = is_barrier || (site_is_access(site) &&
                                                code->buffers.items[site->access.buffer].space != SPACE_LOCAL);
    }
    watch job = {.base = {run, sites, false, sizeof(watch_worker), start, run_block, observe, .finish = finish,
                          .leapable = inquiry_choose_accesses(run)}};
    if (can_diverge && varies)
        scout_run(&job.base, &(scout_plan){roles, .effort = 1}, 0, run->blocks);
    else if (can_diverge)
        pass_run(&job.base, 0, 1);
    inquiry_end_stage(run);
    return job.found;
}
