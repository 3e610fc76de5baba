#include "engine/code/claims.h"

#include "engine/code/leap.h"
#include "engine/code/sweep.h"

#define MANY_GROUPS UINT32_MAX

typedef struct {
    pass_worker base;
    claim_summary found;
} claims_worker;

typedef struct {
    sweep base;
    claims *job;
} claims_sweeper;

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

// Whether an access of one grain could change nothing, which saves an atomic.
static bool is_settled(const claim_map *map, visit_site site, uint64_t offset, uint64_t thread) {
    if (site.width != map->grain || offset < map->part.from || offset >= map->part.until)
        return false;
    uint32_t owner = atomic_peek(&map->owners[(offset - map->part.from) >> map->grain]);
    return visit_is_contested(owner) ||
           (owner & 1 << ACCESS_WRITE && owner >> OWNER_SHIFT == thread + 1 && !map->are_too_many);
}

static void observe_threads(void *context, const site_visit *seen) {
    claims_worker *own = context;
    const claims *job = (const claims *)own->base.owner;
    const visit_buffer memory = job->base.run->setting.buffers[job->memory];
    const claim_map map = job->map;
    const visit_site site = seen->site->access;
    if (leap_unroll_news(&own->base, seen, observe_threads))
        return;
    for (uint32_t i = 0; site_is_access(seen->site) && i < seen->count; i++)
        if (seen->may[i] && visit_is_sound(&memory, site, seen->offsets[i]) &&
            !is_settled(&map, site, seen->offsets[i], seen->first_thread + i))
            claim_access(&map, &own->found, site, seen->offsets[i], seen->first_thread + i);
}

static void finish(pass_worker *worker) {
    const claim_summary *part = &((const claims_worker *)worker)->found;
    claim_summary *all = &((claims *)worker->owner)->found;
    visit_note(&all->contested, part->contested);
    visit_note(&all->beyond, part->beyond);
    all->contested_end = MAX(all->contested_end, part->contested_end);
}

static size_t bytes_of_owners(const claim_map *map) {
    return ((map->part.until - map->part.from) >> map->grain) * sizeof *map->owners;
}

static void prepare_sweep(sweep *self) {
    self->job.claims = ((claims_sweeper *)self)->job->map;
    self->job.claims.owners = lease_take(&self->device, NULL, bytes_of_owners(&self->job.claims));
}

static void collect_sweep(sweep *self) {
    claims *job = ((claims_sweeper *)self)->job;
    job->found = (claim_summary){self->gauges[GAUGE_CONTESTED].all,
                                 (uint64_t)~self->gauges[GAUGE_CONTESTED_END].all.offset,
                                 self->gauges[GAUGE_UNCLAIMED].all};
    if (!job->found.contested.count)
        return;
    job->map.owners = arena_take(&self->run->stage, 1, bytes_of_owners(&job->map));
    lease_copy(&self->device, job->map.owners, self->job.claims.owners, bytes_of_owners(&job->map));
}

void claims_find_contested(claims *job, inquiry *run) {
    const bool *sites = claims_choose_sites(run, job->memory);
    uint8_t *roles = sweep_choose_roles(run);
    for (uint32_t id = 0; id < run->code->sites.count; id++)
        roles[id] = sites[id] ? SEE_COUNTED : 0;
    job->map = (claim_map){job->part, run->code->buffers.items[job->memory].claim_grain,
                           layout_threads(&run->setting.launch) > VISIT_MOST_OWNERS, NULL};
    job->base = (pass){run,
                       sites,
                       .worker_bytes = sizeof(claims_worker),
                       .observe = observe_threads,
                       .finish = finish,
                       .leapable = sites,
                       .joins_blocks = true};
    claims_sweeper own = {{run, "claims", sites, roles, 0, run->blocks, .effort = 4, .unrolls_all = true,
                           .gauge_count = CLAIM_GAUGES, .prepare = prepare_sweep, .collect = collect_sweep},
                          job};
    if (sweep_run(&own.base))
        return;
    job->map.owners = arena_take(&run->stage, 1, bytes_of_owners(&job->map));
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
    pass_worker *worker = context;
    if (leap_unroll_news(worker, seen, observe_groups))
        return;
    const claims *job = (const claims *)worker->owner;
    const inquiry *run = job->base.run;
    const visit_site site = seen->site->access;
    const axes at = worker->machine.position, size = job->group;
    uint32_t group = 1 + (uint32_t)axes_flatten((axes){at.x / size.x, at.y / size.y, at.z / size.z},
                                                claims_count_groups(run, size));
    unsigned grain = run->code->buffers.items[job->memory].claim_grain;
    for (uint32_t i = 0; site_is_access(seen->site) && i < seen->count; i++) {
        uint64_t offset = seen->offsets[i], end = MIN(offset + (1U << site.width), job->found.contested_end);
        if (!seen->may[i] || !visit_is_sound(&run->setting.buffers[job->memory], site, offset))
            continue;
        for (offset = MAX(offset, (uint64_t)job->found.contested.offset); offset < end; offset += 1U << grain) {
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
    uint64_t grains = (job->found.contested_end - (uint64_t)job->found.contested.offset) >> memory->claim_grain;
    job->first_grain = ((uint64_t)job->found.contested.offset - job->part.from) >> memory->claim_grain;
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
    job->base = (pass){run, job->base.sites, .worker_bytes = sizeof(pass_worker), .observe = observe_groups,
                       .leapable = job->base.sites};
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
