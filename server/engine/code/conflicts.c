// Three stages, each only if the one before leaves a doubt: the census's marks, a claim on each grain, and a
// ledger of the accesses to the grains that are contested.
#include "engine/code/conflicts.h"

#include "engine/code/claims.h"

enum { MEMBER_BITS = 22, MORE_PARTS = 4 };

typedef struct {
    pass base;
    uint32_t memory;
    window part;
    axes group;
    unsigned closing_sync;
    const claims *claimed;        // for global memory
    _Atomic uint8_t *flagged;     // of each of its elements, all conflicts that have been counted
    const block_classes *classes; // for shared memory
    conflicts *found;
} audit;

typedef struct {
    pass_worker base;
    ledger book;
    keymap flagged; // for an element: its conflicts, and for each warp the lanes that collide at each level
    block_class item;
    axes corner; // of the group
    uint64_t first_block;
    uint64_t part, parts; // of the grains, if the group is too much for one ledger
    conflicts found;
} audit_worker;

static uint64_t block_in_group(const audit_worker *own, uint64_t number) {
    const audit *job = (const audit *)own->base.owner;
    axes within = axes_unflatten(number, job->group), corner = own->corner;
    return axes_flatten((axes){corner.x + within.x, corner.y + within.y, corner.z + within.z},
                        job->base.run->setting.launch.grid);
}

// Gives the flags that are new. `key` is 0 for the element itself.
static uint64_t flag_once(audit_worker *own, uint64_t element, uint64_t key, uint64_t flags) {
    uint64_t *held = keymap_at(&own->base.memory, &own->flagged, element << MEMBER_BITS | key);
    uint64_t fresh = flags & ~*held;
    *held |= flags;
    return fresh;
}

static void count_conflicts(audit_worker *own, uint64_t element, const ledger_entry *entry) {
    const audit *job = (const audit *)own->base.owner;
    uint64_t lanes = 0, flags = entry->flags;
    for (unsigned level = 0; level < LEVELS; level++)
        lanes |= (uint64_t) !!(flags & conflict_flag(level, CONFLICT_COLLISION))
                 << (level * WARP_LANES + entry->member % WARP_LANES);
    lanes = lanes ? flag_once(own, element, 1 + entry->member / WARP_LANES, lanes) : 0;
    if (!job->flagged)
        flags = flag_once(own, element, 0, flags);
    else
        flags &= flags & ~(uint64_t)job->flagged[element]
                     ? ~(uint64_t)atomic_fetch_or(&job->flagged[element], (uint8_t)flags)
                     : 0;
    for (unsigned level = 0; level < LEVELS; level++) {
        uint64_t *counts = own->found.counts[level],
                 is_new_thread = (uint32_t)(lanes >> level * WARP_LANES) != 0;
        counts[CONFLICT_COLLISION] +=
            own->item.count * (is_new_thread - !!(flags & conflict_flag(level, CONFLICT_COLLISION)));
        counts[CONFLICT_RACE] += own->item.count * !!(flags & conflict_flag(level, CONFLICT_RACE));
    }
}

// The two sides of a collision are threads. A race within a group is paired by the ledger, so there they are
// groups.
static witness_party party_of(const audit_worker *own, uint64_t grain, const ledger_entry *entry,
                              unsigned kind) {
    const audit *job = (const audit *)own->base.owner;
    uint32_t lanes = own->book.lanes;
    uint64_t thread = entry->member < lanes
                          ? own->first_block * lanes + entry->member
                          : block_in_group(own, entry->member / lanes) * lanes + entry->member % lanes;
    uint64_t offset =
        job->part.from + ((grain - entry->skew) << job->base.run->code->buffers.items[job->memory].claim_grain);
    return (witness_party){thread, kind == CONFLICT_RACE ? own->item.first : thread, entry->site,
                           (int64_t)offset};
}

static void add_witness(audit_worker *own, witness *lowest, uint64_t grain, const ledger_entry *entry,
                        unsigned level, unsigned kind) {
    bool is_outside = entry->outside_flags & conflict_flag(level, kind);
    lowest->has_outsiders |= is_outside;
    witness_party party = party_of(own, grain, entry, kind), partner = party;
    if (entry->kind == ACCESS_READ) {
        witness_add_outside_reader(lowest, party);
        return;
    }
    const ledger_entry *read = kind == CONFLICT_RACE && witness_is_first(lowest, party)
                                   ? ledger_first_reader(&own->book, entry, level)
                                   : NULL;
    if (read)
        partner = party_of(own, grain, read, kind);
    witness_add_writer(lowest, party, read ? &partner : NULL);
}

static void report(void *context, uint64_t grain, const ledger_entry *entry) {
    audit_worker *own = context;
    const audit *job = (const audit *)own->base.owner;
    const program_buffer *memory = &job->base.run->code->buffers.items[job->memory];
    uint64_t grains = memory->element_bytes >> memory->claim_grain,
             element = grains == 1 ? grain : grain / grains;
    count_conflicts(own, element, entry);
    element += job->part.from ? job->part.from / memory->element_bytes : 0;
    // A read that races within its group is found from its writer.
    for (unsigned flags = entry->kind == ACCESS_READ ? entry->outside_flags : entry->flags; flags;
         flags &= flags - 1) {
        unsigned bit = (unsigned)bits_trailing_zeros(flags), level = bit / CONFLICT_KINDS,
                 kind = bit % CONFLICT_KINDS;
        if (witness_admits(&own->found.witnesses[level][kind], element))
            add_witness(own, &own->found.witnesses[level][kind], grain, entry, level, kind);
    }
}

static unsigned outside(void *context, uint64_t grain, unsigned level) {
    const audit_worker *own = context;
    return claims_of_others(((const audit *)own->base.owner)->claimed, grain, level, own->item.first);
}

static bool is_wanted(const audit_worker *own, uint64_t grain) {
    const claims *claimed = ((const audit *)own->base.owner)->claimed;
    return (own->parts == 1 || (visit_mix(0, grain) & (own->parts - 1)) == own->part) &&
           (!claimed || claims_is_contested(claimed, grain));
}

static void observe(void *context, const site_visit *seen) {
    audit_worker *own = context;
    const audit *job = (const audit *)own->base.owner;
    const inquiry *run = job->base.run;
    if (ledger_is_full(&own->book))
        return;
    if (!site_is_access(seen->site)) {
        ledger_sync(&own->book, seen);
        return;
    }
    const visit_site site = seen->site->access;
    unsigned grain = run->code->buffers.items[job->memory].claim_grain;
    uint64_t passed_over = UINT64_MAX; // neighbours often share an address
    for (uint32_t i = 0; i < seen->count; i++) {
        uint64_t offset = seen->offsets[i];
        if (offset == passed_over || !seen->may[i] ||
            !visit_is_sound(&run->setting.buffers[job->memory], site, offset))
            continue;
        passed_over = offset;
        for (unsigned skew = 0; skew < 1U << (site.width - grain); skew++) {
            uint64_t at = offset + ((uint64_t)skew << grain) - job->part.from;
            if (at < job->part.until - job->part.from && is_wanted(own, at >> grain)) {
                ledger_add(&own->book, seen, i, at >> grain, skew);
                passed_over = UINT64_MAX;
            }
        }
    }
}

static void start(pass_worker *worker) {
    audit_worker *own = (audit_worker *)worker;
    const audit *job = (const audit *)worker->owner;
    uint32_t lanes = worker->machine.lanes;
    own->book = (ledger){&worker->memory,
                         lanes,
                         lanes * (uint32_t)axes_volume(job->group),
                         job->closing_sync,
                         job->claimed ? outside : NULL,
                         report,
                         .context = own};
    ledger_start(&own->book);
}

static void run_item(pass_worker *worker, uint64_t item) {
    audit_worker *own = (audit_worker *)worker;
    const audit *job = (const audit *)worker->owner;
    own->item = job->classes ? job->classes->items[item] : (block_class){item, 1};
    axes at = axes_unflatten(own->item.first, claims_count_groups(job->base.run, job->group));
    own->corner = (axes){at.x * job->group.x, at.y * job->group.y, at.z * job->group.z};
    own->first_block = block_in_group(own, 0);
    for (own->part = 0, own->parts = 1; own->part < own->parts;) {
        for (uint32_t number = 0; number < axes_volume(job->group); number++) {
            ledger_begin_block(&own->book, number * own->book.lanes, job->base.run->code->has_hidden_order);
            interpreter_run(&worker->machine, block_in_group(own, number));
        }
        if (ledger_is_full(&own->book)) {
            ledger_forget(&own->book);
            own->part = 0;
            own->parts *= MORE_PARTS;
        } else {
            ledger_settle(&own->book);
            own->part++;
        }
    }
    keymap_clear(&own->flagged);
}

static void finish(pass_worker *worker) {
    const conflicts *part = &((audit_worker *)worker)->found;
    conflicts *all = ((audit *)worker->owner)->found;
    for (unsigned level = 0; level < LEVELS; level++) {
        for (unsigned kind = 0; kind < CONFLICT_KINDS; kind++) {
            all->counts[level][kind] += part->counts[level][kind];
            witness_merge(&all->witnesses[level][kind], &part->witnesses[level][kind]);
        }
    }
}

static void run_audit(audit *job, inquiry *run) {
    bool *sites = claims_choose_sites(run, job->memory);
    LIST_EACH(site, run->code->sites)
    sites[site->access.id] |= !site_is_access(site) && !site_is_hazard(site);
    job->base = (pass){run, sites, true, sizeof(audit_worker), start, run_item, observe, .finish = finish};
    pass_run(&job->base, 0,
             job->classes ? job->classes->count : axes_volume(claims_count_groups(run, job->group)));
}

static void choose_group(audit *job, inquiry *run) {
    LIST_EACH(site, run->code->sites)
    if (site->access.kind == SITE_GRID_SYNC || (site->access.kind == SITE_CLUSTER_SYNC && !job->closing_sync))
        job->closing_sync = site->access.kind;
    const layout *launch = &run->setting.launch;
    job->group = job->closing_sync == SITE_GRID_SYNC ? launch->grid
                 : job->closing_sync                 ? run->code->cluster
                                                     : job->group;
    if (axes_volume(job->group) * axes_volume(launch->block) > 1 << MEMBER_BITS)
        problem_at(run->stage.fault, PROBLEM_LAUNCH_LIMIT, "/grid",
                   "The kernel's blocks wait for each other, so all must run at once, and no GPU holds so many "
                   "threads.");
    else if (axes_volume(launch->grid) >= UINT32_MAX)
        problem_at(run->stage.fault, PROBLEM_TOO_MUCH_WORK, "/grid",
                   "Conflicts cannot be traced among 2^32 blocks. Use a smaller grid.");
    else
        return;
    arena_refuse(&run->stage);
}

static void audit_global(audit *job, inquiry *run, const buffer_tally *touched) {
    const program_buffer *memory = &run->code->buffers.items[job->memory];
    uint64_t end = MIN(run->setting.buffers[job->memory].bytes,
                       roundup((uint64_t)MAX(touched->highest, 0) + 1, memory->element_bytes));
    choose_group(job, run);
    for (uint64_t offset = (uint64_t)MAX(touched->lowest, 0); offset < end; inquiry_end_stage(run)) {
        job->part = window_at(offset, end, memory->element_bytes, memory->claim_grain,
                              inquiry_room() / sizeof(uint32_t) / 2);
        claims claimed = {.memory = job->memory, .part = job->part, .group = job->group};
        claims_find_contested(&claimed, run);
        offset = claimed.found.beyond.count && job->part.until > job->part.from
                     ? (uint64_t)claimed.found.beyond.offset
                     : end;
        if (!claimed.found.contested.count)
            continue;
        // The next stages take more for each grain, so they may cover less.
        window rest = window_at((uint64_t)claimed.found.contested.offset, job->part.until,
                                memory->element_bytes, memory->claim_grain, inquiry_room() / CLAIMS_BYTES);
        if (rest.until < claimed.found.contested_end)
            offset = job->part.until = claimed.found.contested_end = rest.until;
        if (axes_volume(job->group) < run->blocks)
            claims_find_groups(&claimed, run);
        job->claimed = &claimed;
        job->flagged =
            ARENA_NEW(&run->stage, _Atomic uint8_t, (job->part.until - job->part.from) / memory->element_bytes);
        run_audit(job, run);
        job->claimed = NULL;
    }
}

// Whether each read is of just what the same thread writes in the same round, as in x[i] *= 2.
static bool reads_own_writes(const program *code, uint32_t id, const program_site *write) {
    const program_node *written = site_node(code, write);
    LIST_EACH(site, code->sites) {
        const program_node *read = site_node(code, site);
        if (site->access.kind == ACCESS_READ && site->access.buffer == id &&
            (read->in[SITE_OFFSET] != written->in[SITE_OFFSET] || read->in[SITE_MAY] != written->in[SITE_MAY] ||
             read->loop != written->loop || site->access.width > write->access.width))
            return false;
    }
    return true;
}

// Whether every mark that was made again is one more thread that certainly collides on that element.
static bool repeats_are_collisions(const program *code, const census *counts, const program_site *write) {
    const program_buffer *memory = &code->buffers.items[write->access.buffer];
    const visit_fault *faults = &counts->faults[write->access.id * FAULT_KINDS];
    const program_node *node = site_node(code, write);
    return memory->kinds == 1 << ACCESS_WRITE && !node->loop && write->is_sure && !write->is_volatile &&
           !code->has_hidden_order && code->nodes.items[node->in[SITE_EPOCHS]].code == NODE_CONSTANT &&
           1ULL << memory->write_grain == memory->element_bytes && !faults[FAULT_MISALIGNED].count &&
           (!faults[FAULT_HAPPENS].count || write->access.width == memory->write_grain);
}

conflicts conflicts_find(inquiry *run, const census *counts, uint32_t id, bool wants_witnesses) {
    const program *code = run->code;
    const program_buffer *memory = &code->buffers.items[id];
    const visit_fault repeats = counts->buffers[id].written.repeats;
    conflicts found = {0};
    if (memory->space == SPACE_LOCAL || !visit_may_conflict(memory->kinds) || !counts->buffers[id].accesses)
        return found;
    audit job = {
        .memory = id, .part = {0, run->setting.buffers[id].bytes}, .group = {1, 1, 1}, .found = &found};
    if (memory->space == SPACE_SHARED) {
        job.classes = &counts->classes;
        run_audit(&job, run);
        inquiry_end_stage(run);
        return found;
    }
    const program_site *write = NULL;
    unsigned writes = 0;
    LIST_EACH(site, code->sites) {
        if (site_is_access(site) && site->access.buffer == id && site->access.kind != ACCESS_READ) {
            write = site;
            writes++;
        }
    }
    if (!write || (!repeats.count && reads_own_writes(code, id, write)))
        return found;
    if (writes > 1 || !repeats_are_collisions(code, counts, write)) {
        audit_global(&job, run, &counts->buffers[id]);
        return found;
    }
    witness first = wants_witnesses
                        ? witness_search(run, write, (uint64_t)repeats.offset / memory->element_bytes)
                        : (witness){0};
    for (unsigned level = 0; level < LEVELS; level++) {
        found.counts[level][CONFLICT_COLLISION] = repeats.count;
        found.witnesses[level][CONFLICT_COLLISION] = first;
    }
    return found;
}
