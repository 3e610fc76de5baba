#include "engine/code/claims.h"

#define MANY_GROUPS UINT32_MAX

typedef struct {
    pass_worker base;
    visit_fault contested, beyond;
    uint64_t contested_end;
} claims_worker;

axes claims_count_groups(const inquiry *run, axes group) {
    const axes grid = run->setting.launch.grid;
    return (axes){grid.x / group.x, grid.y / group.y, grid.z / group.z};
}

bool *claims_choose_sites(inquiry *run, uint32_t memory) {
    bool *sites = inquiry_choose_sites(run);
    LIST_EACH(site, run->code->sites)
    sites[site->access.id] = site_is_access(site) && site->access.buffer == memory;
    return sites;
}

static void claim_grain(claims_worker *own, const claims *job, uint64_t offset, unsigned grain, unsigned kind,
                        uint32_t thread, uint32_t shared) {
    _Atomic uint32_t *owner = &job->owners[(offset - job->part.from) >> grain];
    uint32_t was = atomic_load_explicit(owner, memory_order_relaxed), wanted = 0;
    do
        wanted = visit_claimed(was, kind, thread) | (was ? shared : 0);
    while (wanted != was && !atomic_compare_exchange_weak_explicit(owner, &was, wanted, memory_order_relaxed,
                                                                   memory_order_relaxed));
    if (visit_is_contested(wanted) && !visit_is_contested(was)) {
        visit_note(&own->contested, (visit_fault){1, (int64_t)offset, 0});
        own->contested_end = MAX(own->contested_end, offset + (1U << grain));
    }
}

static void observe_threads(void *context, const site_visit *seen) {
    claims_worker *own = context;
    const claims *job = (const claims *)own->base.owner;
    const inquiry *run = job->base.run;
    const visit_site site = seen->site->access;
    unsigned grain = run->code->buffers.items[job->memory].claim_grain;
    bool are_too_many = layout_threads(&run->setting.launch) > VISIT_MOST_OWNERS;
    for (uint32_t i = 0; site_is_access(seen->site) && i < seen->count; i++) {
        uint64_t offset = seen->offsets[i], end = offset + (1U << site.width);
        if (!seen->may[i] || !visit_is_sound(&run->setting.buffers[job->memory], site, offset))
            continue;
        if (end > job->part.until && site.kind != ACCESS_READ)
            visit_note(&own->beyond, (visit_fault){1, (int64_t)MAX(offset, job->part.until), 0});
        for (offset = MAX(offset, job->part.from); offset < MIN(end, job->part.until); offset += 1U << grain)
            claim_grain(own, job, offset, grain, site.kind,
                        are_too_many ? 0 : (uint32_t)(seen->first_thread + i), are_too_many ? OWNER_SHARED : 0);
    }
}

static void finish(pass_worker *worker) {
    const claims_worker *own = (const claims_worker *)worker;
    claims *job = (claims *)worker->owner;
    visit_note(&job->contested, own->contested);
    visit_note(&job->beyond, own->beyond);
    job->contested_end = MAX(job->contested_end, own->contested_end);
}

void claims_find_contested(claims *job, inquiry *run) {
    job->owners =
        ARENA_NEW(&run->stage, _Atomic uint32_t,
                  (job->part.until - job->part.from) >> run->code->buffers.items[job->memory].claim_grain);
    job->base = (pass){run, claims_choose_sites(run, job->memory), .worker_bytes = sizeof(claims_worker),
                       .observe = observe_threads, .finish = finish};
    pass_run(&job->base, 0, run->blocks);
}

static void join(_Atomic uint32_t *held, uint32_t group) {
    uint32_t was = atomic_load_explicit(held, memory_order_relaxed);
    if (was == group || was == MANY_GROUPS || (!was && atomic_compare_exchange_strong(held, &was, group)) ||
        was == group)
        return;
    atomic_store_explicit(held, MANY_GROUPS, memory_order_relaxed);
}

static void observe_groups(void *context, const site_visit *seen) {
    const pass_worker *worker = context;
    const claims *job = (const claims *)worker->owner;
    const inquiry *run = job->base.run;
    const visit_site site = seen->site->access;
    const axes at = worker->machine.position, size = job->group;
    uint32_t group = 1 + (uint32_t)axes_flatten((axes){at.x / size.x, at.y / size.y, at.z / size.z},
                                                claims_count_groups(run, size));
    unsigned grain = run->code->buffers.items[job->memory].claim_grain;
    for (uint32_t i = 0; site_is_access(seen->site) && i < seen->count; i++) {
        uint64_t offset = seen->offsets[i], end = MIN(offset + (1U << site.width), job->contested_end);
        if (!seen->may[i] || !visit_is_sound(&run->setting.buffers[job->memory], site, offset))
            continue;
        for (offset = MAX(offset, (uint64_t)job->contested.offset); offset < end; offset += 1U << grain) {
            uint64_t place = (offset - job->part.from) >> grain;
            for (unsigned level = 0;
                 claims_is_contested(job, place) && level <= (seen->sure[i] && !seen->site->is_volatile);
                 level++)
                if (job->groups[level][site.kind])
                    join(&job->groups[level][site.kind][place - job->first_grain], group);
        }
    }
}

void claims_find_groups(claims *job, inquiry *run) {
    const program *code = run->code;
    const program_buffer *memory = &code->buffers.items[job->memory];
    uint64_t grains = (job->contested_end - (uint64_t)job->contested.offset) >> memory->claim_grain;
    job->first_grain = ((uint64_t)job->contested.offset - job->part.from) >> memory->claim_grain;
    bool are_all_firm = true;
    LIST_EACH(site, code->sites)
    are_all_firm &= !job->base.sites[site->access.id] || (site->is_sure && !site->is_volatile);
    for (unsigned kind = 0; kind < ACCESS_KINDS; kind++) {
        if (!(memory->kinds >> kind & 1))
            continue;
        _Atomic uint32_t *possible = job->groups[LEVEL_POSSIBLE][kind] =
            ARENA_NEW(&run->stage, _Atomic uint32_t, grains);
        if (!code->has_hidden_order)
            job->groups[LEVEL_CERTAIN][kind] =
                are_all_firm ? possible : ARENA_NEW(&run->stage, _Atomic uint32_t, grains);
    }
    job->base = (pass){run, job->base.sites, .worker_bytes = sizeof(pass_worker), .observe = observe_groups};
    pass_run(&job->base, 0, run->blocks);
}

unsigned claims_of_others(const claims *job, uint64_t grain, unsigned level, uint64_t group) {
    unsigned kinds = 0;
    for (unsigned kind = 0; kind < ACCESS_KINDS; kind++) {
        uint32_t held = job->groups[level][kind]
                            ? atomic_load_explicit(&job->groups[level][kind][grain - job->first_grain],
                                                   memory_order_relaxed)
                            : 0;
        kinds |= (unsigned)(held && held != group + 1) << kind;
    }
    return kinds;
}
