#include "engine/code/witness.h"

#include "engine/code/scout.h"

static bool comes_before(witness_party a, witness_party b) {
    return a.thread != b.thread ? a.thread < b.thread
           : a.site != b.site   ? a.site < b.site
                                : a.offset < b.offset;
}

static void add_party(witness_pair *pair, witness_party party) {
    unsigned at = 0;
    while (at < pair->count && pair->parties[at].side != party.side)
        at++;
    if (at == pair->count && at < 2)
        pair->parties[pair->count++] = party;
    else if (comes_before(party, pair->parties[MIN(at, 1)]))
        pair->parties[MIN(at, 1)] = party;
    if (pair->count == 2 && comes_before(pair->parties[1], pair->parties[0]))
        *pair = (witness_pair){{pair->parties[1], pair->parties[0]}, 2};
}

bool witness_admits(witness *found, uint64_t element) {
    if (element < found->element || found->writers.count + found->outside_readers.count == 0)
        *found = (witness){.element = element};
    return element == found->element;
}

bool witness_is_first(const witness *found, witness_party writer) {
    return found->writers.count == 0 || !comes_before(found->writers.parties[0], writer);
}

void witness_add_writer(witness *found, witness_party writer, const witness_party *partner) {
    if (found->writers.count > 0 && comes_before(writer, found->writers.parties[0]))
        found->partner.count = 0;
    if (partner && witness_is_first(found, writer))
        add_party(&found->partner, *partner);
    add_party(&found->writers, writer);
}

void witness_add_outside_reader(witness *found, witness_party reader) {
    add_party(&found->outside_readers, reader);
}

void witness_merge(witness *all, const witness *part) {
    if (part->writers.count + part->outside_readers.count == 0 || !witness_admits(all, part->element))
        return;
    all->has_outsiders |= part->has_outsiders;
    for (unsigned i = 0; i < part->writers.count; i++)
        witness_add_writer(all, part->writers.parties[i],
                           i == 0 && part->partner.count ? part->partner.parties : NULL);
    for (unsigned i = 0; i < part->outside_readers.count; i++)
        witness_add_outside_reader(all, part->outside_readers.parties[i]);
}

void witness_choose(const witness *found, bool is_race, witness_party chosen[2]) {
    const witness_pair *outside = &found->outside_readers;
    chosen[0] = found->writers.parties[0];
    chosen[1] = is_race ? found->partner.parties[0] : found->writers.parties[1];
    unsigned other = outside->parties[0].side == chosen[0].side;
    if (is_race && other < outside->count &&
        (!found->partner.count || comes_before(outside->parties[other], chosen[1])))
        chosen[1] = outside->parties[other];
}

typedef struct {
    pass base;
    uint64_t element, offset;
    _Atomic uint64_t some_block; // plus one, that has a writer
    witness found;
} search;

typedef struct {
    pass_worker base;
    witness found;
} search_worker;

CORE_CLONED_WIDE static uint64_t count_hits(const site_visit *seen, uint64_t offset, uint64_t bytes) {
    uint64_t hits = 0;
    for (uint32_t i = 0; i < seen->count; i++)
        hits += seen->may[i] & (offset - seen->offsets[i] < bytes);
    return hits;
}

static void observe(void *context, const site_visit *seen) {
    search_worker *own = context;
    search *job = (search *)own->base.owner;
    const visit_site site = seen->site->access;
    uint64_t bytes = 1U << site.width;
    if (!site_is_access(seen->site) || !count_hits(seen, job->offset, bytes))
        return;
    for (uint32_t i = 0; i < seen->count; i++) {
        if (!seen->may[i] || job->offset - seen->offsets[i] >= bytes)
            continue;
        uint64_t thread = seen->first_thread + i;
        witness_admits(&own->found, job->element);
        witness_add_writer(&own->found, (witness_party){thread, thread, site.id, (int64_t)seen->offsets[i]},
                           NULL);
        uint64_t other = atomic_exchange(&job->some_block, seen->block + 1);
        if (other)
            pass_end_at(&job->base, MAX(other, seen->block + 1));
    }
}

static void finish(pass_worker *worker) {
    witness_merge(&((search *)worker->owner)->found, &((search_worker *)worker)->found);
}

witness witness_search(inquiry *run, const program_site *site, uint64_t element) {
    bool *sites = inquiry_choose_sites(run);
    sites[site->access.id] = true;
    uint8_t *roles = sweep_choose_roles(run);
    roles[site->access.id] = SEE_SOUGHT;
    uint64_t element_bytes = run->code->buffers.items[site->access.buffer].element_bytes;
    search job = {{run, sites, .worker_bytes = sizeof(search_worker), .observe = observe, .finish = finish,
                   .leapable = inquiry_choose_sites(run), .joins_blocks = true},
                  element,
                  .offset = element * element_bytes};
    const int64_t sought = (int64_t)element;
    scout_run(&job.base, &(scout_plan){roles, 0.5, .task = scout_seeking(&sought, 1, element_bytes)}, 0,
              run->blocks);
    inquiry_end_stage(run);
    return job.found;
}
