#include "engine/code/tally.h"

#include "engine/code/leap.h"
#include "engine/code/signature.h"

#include <stdlib.h>

typedef struct {
    pass_worker base;
    buffer_tally *buffers;
    marker *markers;
    visit_fault *faults;
    uint64_t item, weight, stalled;
    signature *signatures; // of each block of the span
    bool has_signed;
    block_classes classes;
    keymap class_of;
} tally_worker;

typedef struct {
    uint64_t count, all_bits;
    int64_t lowest, highest;
} lane_summary;

CORE_CLONED_WIDE static lane_summary summarise(const uint64_t *offsets, const uint64_t *mask, uint32_t lanes) {
    uint64_t count = 0, all_bits = 0;
    int64_t lowest = INT64_MAX, highest = INT64_MIN;
    for (uint32_t i = 0; i < lanes; i++) {
        uint64_t keep = 0 - mask[i], kept = offsets[i] & keep;
        count += mask[i];
        all_bits |= kept;
        lowest = MIN(lowest, (int64_t)(kept | (~keep & INT64_MAX)));
        highest = MAX(highest, (int64_t)(kept | (~keep & (uint64_t)INT64_MIN)));
    }
    return (lane_summary){count, all_bits, lowest, highest};
}

static void widen(buffer_tally *all, uint64_t accesses, int64_t lowest, int64_t highest) {
    if (!accesses)
        return;
    all->lowest = all->accesses ? MIN(all->lowest, lowest) : lowest;
    all->highest = all->accesses ? MAX(all->highest, highest) : highest;
    all->accesses += accesses;
}

void tally_merge(buffer_tally *all, const buffer_tally *part) {
    widen(all, part->accesses, part->lowest, part->highest);
    all->written.fresh += part->written.fresh;
    visit_note(&all->written.repeats, part->written.repeats);
    visit_note(&all->written.beyond, part->written.beyond);
    visit_note(&all->gaps, part->gaps);
}

bool tally_marks(const tally *job, uint32_t id, marks *map) {
    const program_buffer *memory = &job->base.run->code->buffers.items[id];
    *map = (marks){job->windows ? job->windows[id] : (window){0}, memory->write_grain, NULL};
    return map->part.until > map->part.from && buffer_is_private(memory) == (job->only != NULL);
}

bool tally_signs(const tally *job, const program_site *site) {
    return job->signed_sites && (job->signed_sites[site->access.id] || site_stops_thread(site));
}

static void note_fault(tally_worker *own, const site_visit *seen, unsigned kind, uint32_t slot) {
    visit_note(&own->faults[visit_fault_place(seen->site->access, kind, seen->sure[slot])],
               (visit_fault){own->weight, (int64_t)seen->offsets[slot], seen->first_thread + slot});
}

// NULL if the site's accesses are not marked.
static marker *marker_of(const tally_worker *own, visit_site site) {
    return site.kind != ACCESS_READ && own->markers[site.buffer].waiting ? &own->markers[site.buffer] : NULL;
}

static const uint64_t *mask_of(const tally_worker *own, const site_visit *seen) {
    return ((const tally *)own->base.owner)->only_sure ? seen->sure : seen->may;
}

static bool are_sound(const visit_buffer *memory, visit_site site, lane_summary all) {
    return all.lowest >= 0 && !(all.all_bits & ((1U << site.width) - 1)) &&
           visit_is_sound(memory, site, (uint64_t)all.highest);
}

static void count_accesses(void *context, const site_visit *seen) {
    tally_worker *own = context;
    const inquiry *run = own->base.owner->run;
    const visit_site site = seen->site->access;
    const visit_buffer *memory = &run->setting.buffers[site.buffer];
    marker *written = marker_of(own, site);
    const uint64_t *mask = mask_of(own, seen), bytes = 1U << site.width;
    lane_summary all = summarise(seen->offsets, mask, seen->count);
    widen(&own->buffers[site.buffer], all.count * own->weight, all.lowest, visit_last(all.highest, site));
    bool is_sound = are_sound(memory, site, all);
    if (is_sound && (!written || (uint64_t)all.highest + bytes <= written->map.part.from))
        return;
    // Nothing asks how often private memory is written again.
    if (is_sound && ((uint64_t)all.lowest >= written->map.part.until ||
                     (all.lowest == all.highest && site_is_private(run->code, seen->site)))) {
        marker_add(written, all.lowest, bytes);
        return;
    }
    if (is_sound && (uint64_t)all.lowest >= written->map.part.from &&
        (uint64_t)all.highest + bytes <= written->map.part.until) {
        marker_add_lanes(written, seen->offsets, mask, seen->count, site.width);
        return;
    }
    for (uint32_t i = 0; i < seen->count; i++) {
        for (unsigned kinds = mask[i] ? visit_faults_of(memory->bytes, site, seen->offsets[i]) : 0; kinds;
             kinds &= kinds - 1)
            note_fault(own, seen, (unsigned)bits_trailing_zeros(kinds), i);
        if (mask[i] && written && (int64_t)seen->offsets[i] < (int64_t)memory->bytes)
            marker_add(written, (int64_t)seen->offsets[i], bytes);
    }
}

// Rounds that stay in place count as one that weighs more. Its marks are repeats, as they should be, since the
// round before a leap has made them. Sound rounds that mark nothing are known by the first and the last.
static void count_leap(tally_worker *own, const site_visit *seen) {
    const visit_site site = seen->site->access;
    const uint64_t weight = own->weight;
    if (!seen->stride) {
        own->weight *= seen->rounds;
        count_accesses(own, seen);
        own->weight = weight;
        return;
    }
    const visit_buffer *memory = &own->base.owner->run->setting.buffers[site.buffer];
    const lane_summary first = summarise(seen->offsets, mask_of(own, seen), seen->count);
    const uint64_t way = (seen->rounds - 1) * (uint64_t)seen->stride;
    const lane_summary last = {first.count, (uint64_t)seen->stride, (int64_t)((uint64_t)first.lowest + way),
                               (int64_t)((uint64_t)first.highest + way)};
    if (!marker_of(own, site) && are_sound(memory, site, first) && are_sound(memory, site, last))
        widen(&own->buffers[site.buffer], first.count * seen->rounds * weight, MIN(first.lowest, last.lowest),
              visit_last(MAX(first.highest, last.highest), site));
    else
        leap_unroll(&own->base, seen, count_accesses);
}

static void note_stall(tally_worker *own, const site_visit *seen) {
    uint32_t slot = 0;
    while (!seen->may[slot])
        slot++;
    uint64_t later = slot / own->base.machine.block_lanes;
    own->stalled = MIN(own->stalled, seen->block + later);
    pass_end_at(own->base.owner, own->item + later + 1);
}

static void observe(void *context, const site_visit *seen) {
    tally_worker *own = context;
    const tally *job = (const tally *)own->base.owner;
    const program_site *site = seen->site;
    if (site->access.kind == SITE_STALL)
        note_stall(own, seen);
    if (tally_signs(job, site)) {
        signature_add(own->signatures, seen, &own->base.machine);
        own->has_signed = true;
    }
    if (!job->counted[site->access.id] && site->access.kind != SITE_STALL)
        return;
    if (site_is_access(site) && seen->rounds > 1)
        count_leap(own, seen);
    else if (site_is_access(site))
        count_accesses(own, seen);
    for (uint32_t i = 0; site_is_hazard(site) && i < seen->count; i++)
        if (seen->may[i])
            note_fault(own, seen, FAULT_HAPPENS, i);
}

static void add_to_class(arena *memory, block_classes *classes, keymap *class_of, uint64_t sum,
                         block_class more) {
    uint64_t *known = keymap_at(memory, class_of, sum);
    if (!*known)
        *known = 1 + LIST_ADD(memory, *classes, (block_class){more.first, 0});
    block_class *all = &classes->items[*known - 1];
    *all = (block_class){MIN(all->first, more.first), all->count + more.count};
}

void tally_add_class(tally *job, uint64_t sum, block_class more) {
    add_to_class(&job->base.run->stage, &job->classes, &job->class_of, sum, more);
}

static void run_item(pass_worker *worker, uint64_t item) {
    tally_worker *own = (tally_worker *)worker;
    const tally *job = (const tally *)worker->owner;
    block_class blocks = job->only ? job->only->items[item] : (block_class){item, 1};
    own->item = item;
    own->weight = blocks.count;
    own->has_signed = false;
    interpreter_run(&worker->machine, blocks.first);
    const uint32_t span = worker->machine.span;
    for (uint32_t at = 0, next = own->has_signed ? 1 : span; job->signed_sites && at < span; at = next++) {
        while (next < span && own->signatures[next].sum == own->signatures[at].sum)
            next++;
        add_to_class(&worker->memory, &own->classes, &own->class_of, own->signatures[at].sum,
                     (block_class){blocks.first + at, blocks.count * (next - at)});
    }
    if (own->has_signed)
        memset(own->signatures, 0, span * sizeof *own->signatures);
}

static void start(pass_worker *worker) {
    tally_worker *own = (tally_worker *)worker;
    const program *code = worker->owner->run->code;
    own->buffers = ARENA_NEW(&worker->memory, buffer_tally, code->buffers.count);
    own->faults = ARENA_NEW(&worker->memory, visit_fault, (size_t)code->sites.count * FAULT_KINDS);
    own->stalled = UINT64_MAX;
    own->signatures = ARENA_NEW(&worker->memory, signature, worker->machine.span);
    own->markers = ARENA_NEW(&worker->memory, marker, code->buffers.count);
    const marks *written = ((const tally *)worker->owner)->written;
    for (uint32_t i = 0; i < code->buffers.count; i++)
        if (written[i].bits)
            own->markers[i] = marker_make(&worker->memory, &written[i]);
}

static void finish(pass_worker *worker) {
    tally_worker *own = (tally_worker *)worker;
    tally *job = (tally *)worker->owner;
    inquiry *run = job->base.run;
    for (uint32_t i = 0; i < run->code->buffers.count; i++) {
        own->buffers[i].written = marker_finish(&own->markers[i]);
        tally_merge(&job->buffers[i], &own->buffers[i]);
    }
    for (size_t i = 0; i < (size_t)run->code->sites.count * FAULT_KINDS; i++)
        visit_note(&job->faults[i], own->faults[i]);
    LIST_EACH(entry, own->class_of.entries)
    tally_add_class(job, entry->key, own->classes.items[entry->value - 1]);
    job->stalled = MIN(job->stalled, own->stalled);
}

static int compare_classes(const void *a, const void *b) {
    uint64_t first = ((const block_class *)a)->first, second = ((const block_class *)b)->first;
    return (first > second) - (first < second);
}

static void run_on_cpu(tally *job, inquiry *run) {
    const program *code = run->code;
    job->written = ARENA_NEW(&run->stage, marks, code->buffers.count);
    for (uint32_t id = 0; id < code->buffers.count; id++)
        if (tally_marks(job, id, &job->written[id]))
            job->written[id].bits = ARENA_NEW(&run->stage, uint64_t, marks_words(&job->written[id]));
    job->base.leapable = inquiry_choose_accesses(run);
    job->base.joins_blocks = !job->only;
    pass_run(&job->base, 0, job->only ? job->only->count : run->blocks);
    for (uint32_t id = 0; id < code->buffers.count; id++)
        if (job->written[id].bits)
            job->buffers[id].gaps =
                marks_count_gaps(&job->written[id], job->buffers[id].written.fresh,
                                 code->buffers.items[id].element_bytes, marks_find_gaps_on_host, NULL);
}

void tally_run(tally *job, inquiry *run) {
    const program *code = run->code;
    bool *sites = inquiry_choose_sites(run);
    for (uint32_t i = 0; i < code->sites.count; i++)
        sites[i] = job->counted[i] || (job->signed_sites && job->signed_sites[i]);
    job->base = (pass){run,
                       sites,
                       .worker_bytes = sizeof(tally_worker),
                       .start = start,
                       .run_item = run_item,
                       .observe = observe,
                       .finish = finish};
    job->buffers = ARENA_NEW(&run->stage, buffer_tally, code->buffers.count);
    job->faults = ARENA_NEW(&run->stage, visit_fault, (size_t)code->sites.count * FAULT_KINDS);
    job->stalled = UINT64_MAX;
    if (job->only || !tally_sweep(job))
        run_on_cpu(job, run);
    if (job->classes.count > 1)
        qsort(job->classes.items, job->classes.count, sizeof *job->classes.items, compare_classes);
}
