#include "engine/code/audit.h"

#include "engine/code/leap.h"

enum { MORE_PARTS = 4 };

typedef struct {
    pass_worker base;
    ledger book;
    pagemap flagged; // for an element: its conflicts, and for each warp the lanes that collide at each level
    block_class item;
    axes corner; // of the group
    uint64_t first_block;
    uint64_t part, parts; // of the grains, if the group is too much for one ledger
    // Of shared memory, the bytes that are written between each barrier that settles the ledger and the next.
    LIST(window) written;
    uint32_t stretch; // the one that the block is in
    conflicts found;
} audit_worker;

static uint64_t block_in_group(const audit_worker *own, uint64_t number) {
    const audit *job = (const audit *)own->base.owner;
    axes within = axes_unflatten(number, job->group), corner = own->corner;
    return axes_flatten((axes){corner.x + within.x, corner.y + within.y, corner.z + within.z},
                        job->base.run->setting.launch.grid);
}

// Gives the flags that are new. `key` is 0 for the element itself, which counts from the start of the window.
static uint64_t flag_once(audit_worker *own, uint64_t element, uint64_t key, uint64_t flags) {
    uint64_t *held = pagemap_at(&own->base.memory, &own->flagged, key << (64 - AUDIT_MEMBER_BITS) | element);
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
    return (own->parts == 1 || (visit_mix(0, grain / PAGEMAP_KEYS) & (own->parts - 1)) == own->part) &&
           (!claimed || claims_is_contested(claimed, grain));
}

static void observe_writes(void *context, const site_visit *seen) {
    audit_worker *own = context;
    const visit_site site = seen->site->access;
    if (ledger_is_settled_by(&own->book, seen))
        LIST_ADD(&own->base.memory, own->written, (window){UINT64_MAX, 0});
    if (!site_is_access(seen->site) || site.kind == ACCESS_READ ||
        leap_unroll_news(context, seen, observe_writes))
        return;
    const visit_buffer *memory = &own->base.owner->run->setting.buffers[site.buffer];
    window *all = &own->written.items[own->written.count - 1];
    for (uint32_t i = 0; i < seen->count; i++)
        if (seen->may[i] && visit_is_sound(memory, site, seen->offsets[i]))
            *all = (window){MIN(all->from, seen->offsets[i]),
                            MAX(all->until, seen->offsets[i] + (1U << site.width))};
}

static void enter_accesses(audit_worker *own, const site_visit *seen, window wanted) {
    const audit *job = (const audit *)own->base.owner;
    const inquiry *run = job->base.run;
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
            uint64_t at = offset + ((uint64_t)skew << grain), place = (at - job->part.from) >> grain;
            if (at >= wanted.from && at < wanted.until && is_wanted(own, place)) {
                ledger_add(&own->book, seen, i, place, skew);
                passed_over = UINT64_MAX;
            }
        }
    }
}

static void observe(void *context, const site_visit *seen) {
    audit_worker *own = context;
    const audit *job = (const audit *)own->base.owner;
    const window wanted = job->classes ? own->written.items[own->stretch] : job->part;
    if (ledger_is_full(&own->book))
        return;
    if (!site_is_access(seen->site))
        own->stretch += ledger_sync(&own->book, seen);
    else if (wanted.from < wanted.until)
        enter_accesses(own, seen, wanted);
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

// Most reads of shared memory come between barriers with no write of their part of it, and need no entry.
static void find_written(audit_worker *own) {
    interpreter *machine = &own->base.machine;
    own->written.count = 0;
    LIST_ADD(&own->base.memory, own->written, (window){UINT64_MAX, 0});
    machine->observe = observe_writes;
    leap_allow(&own->base, true);
    interpreter_run(machine, own->first_block);
    leap_allow(&own->base, false);
    machine->observe = observe;
}

static void audit_part(audit_worker *own, uint64_t part, uint64_t parts) {
    const audit *job = (const audit *)own->base.owner;
    own->part = part;
    own->parts = parts;
    own->stretch = 0;
    for (uint32_t number = 0; number < axes_volume(job->group); number++) {
        ledger_begin_block(&own->book, number * own->book.lanes, job->base.run->code->has_hidden_order);
        interpreter_run(&own->base.machine, block_in_group(own, number));
    }
    if (!ledger_is_full(&own->book)) {
        ledger_settle(&own->book);
        return;
    }
    ledger_forget(&own->book);
    for (uint64_t i = 0; i < MORE_PARTS; i++)
        audit_part(own, part + i * parts, parts * MORE_PARTS);
}

static void run_item(pass_worker *worker, uint64_t item) {
    audit_worker *own = (audit_worker *)worker;
    const audit *job = (const audit *)worker->owner;
    own->item = job->classes ? job->classes->items[item] : (block_class){item, 1};
    axes at = axes_unflatten(own->item.first, claims_count_groups(job->base.run, job->group));
    own->corner = (axes){at.x * job->group.x, at.y * job->group.y, at.z * job->group.z};
    own->first_block = block_in_group(own, 0);
    if (job->classes)
        find_written(own);
    audit_part(own, 0, 1);
    pagemap_clear(&own->flagged);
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

void audit_run(audit *job, inquiry *run) {
    bool *sites = claims_choose_sites(run, job->memory);
    LIST_EACH(site, run->code->sites)
    sites[site->access.id] |= !site_is_access(site) && !site_is_hazard(site);
    job->base = (pass){run, sites, true, sizeof(audit_worker), start, run_item, observe, .finish = finish};
    if (job->classes)
        job->base.leapable = inquiry_choose_accesses(run);
    else
        job->flagged =
            ARENA_NEW(&run->stage, _Atomic uint8_t,
                      (job->part.until - job->part.from) / run->code->buffers.items[job->memory].element_bytes);
    pass_run(&job->base, 0,
             job->classes ? job->classes->count : axes_volume(claims_count_groups(run, job->group)));
}
