#include "engine/code/witness.h"

static bool comes_before(witness_party a, witness_party b) {
    return a.thread != b.thread ? a.thread < b.thread
           : a.site != b.site   ? a.site < b.site
                                : a.offset < b.offset;
}

static void add_party(witness_pair *pair, witness_party party) {
    unsigned at = 0;
    while (at < pair->count && pair->parties[at].thread != party.thread)
        at++;
    if (at == pair->count && at < 2)
        pair->parties[pair->count++] = party;
    else if (comes_before(party, pair->parties[MIN(at, 1)]))
        pair->parties[MIN(at, 1)] = party;
    if (pair->count == 2 && comes_before(pair->parties[1], pair->parties[0]))
        *pair = (witness_pair){{pair->parties[1], pair->parties[0]}, 2};
}

void witness_add(witness *found, uint64_t element, bool is_reader, witness_party party) {
    if (element < found->element || found->writers.count + found->readers.count == 0)
        *found = (witness){.element = element};
    if (element == found->element)
        add_party(is_reader ? &found->readers : &found->writers, party);
}

void witness_merge(witness *all, const witness *part) {
    for (unsigned i = 0; i < part->writers.count; i++)
        witness_add(all, part->element, false, part->writers.parties[i]);
    for (unsigned i = 0; i < part->readers.count; i++)
        witness_add(all, part->element, true, part->readers.parties[i]);
}

void witness_choose(const witness *found, witness_party chosen[2]) {
    const witness_pair *writers = &found->writers, *readers = &found->readers;
    chosen[0] = writers->parties[0];
    chosen[1] = readers->count ? readers->parties[0] : writers->parties[1];
    if (!readers->count || chosen[0].thread != chosen[1].thread)
        return;
    if (readers->count == 2 && (writers->count < 2 || readers->parties[1].thread <= writers->parties[1].thread))
        chosen[1] = readers->parties[1];
    else
        chosen[0] = writers->parties[1];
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
        witness_add(&own->found, job->element, false,
                    (witness_party){seen->first_thread + i, site.id, (int64_t)seen->offsets[i]});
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
    search job = {{run, sites, .worker_bytes = sizeof(search_worker), .observe = observe, .finish = finish},
                  element,
                  .offset = element * run->code->buffers.items[site->access.buffer].element_bytes};
    pass_run(&job.base, 0, run->blocks);
    inquiry_end_stage(run);
    return job.found;
}
