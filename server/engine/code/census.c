// Shared and local memory are mostly used alike in every block. So the sweep over all blocks only signs what
// can differ there, and one block of each signature is then counted for all.
#include "engine/code/census.h"

static void *keep(inquiry *run, const void *items, size_t count, size_t size) {
    void *kept = arena_take(&run->about->memory, count, size);
    return count ? memcpy(kept, items, count * size) : kept;
}

static window open_window(const inquiry *run, uint32_t id, uint64_t offset, uint64_t room) {
    const program_buffer *memory = &run->code->buffers.items[id];
    return window_at(offset, run->setting.buffers[id].bytes, memory->element_bytes, memory->write_grain,
                     8 * room);
}

// Takes in a finished window and the unwritten stretch after it. Gives the next written byte, or 0 at the end.
static uint64_t close_window(const inquiry *run, uint32_t id, window part, const buffer_tally *counts,
                             visit_fault *gaps) {
    const visit_fault beyond = counts->written.beyond;
    uint64_t element_bytes = run->code->buffers.items[id].element_bytes, first = part.from / element_bytes,
             end = part.until / element_bytes;
    uint64_t next = beyond.count ? (uint64_t)beyond.offset / element_bytes : inquiry_length_of(run, id);
    next = MIN(next, inquiry_length_of(run, id));
    visit_note(gaps, counts->written.fresh ? counts->gaps : (visit_fault){end - first, (int64_t)first, 0});
    visit_note(gaps, (visit_fault){next - end, (int64_t)end, 0});
    return next < inquiry_length_of(run, id) ? next * element_bytes : 0;
}

// Marks one buffer's writes alone, window by window from this byte.
static void mark_rest(inquiry *run, const census *counts, uint32_t id, uint64_t offset, bool only_sure,
                      visit_fault *repeats, visit_fault *gaps) {
    do {
        bool *sites = inquiry_choose_sites(run);
        LIST_EACH(site, run->code->sites)
        sites[site->access.id] =
            site_is_access(site) && site->access.buffer == id && site->access.kind != ACCESS_READ;
        window *windows = ARENA_NEW(&run->stage, window, run->code->buffers.count);
        windows[id] = open_window(run, id, offset, inquiry_room());
        tally job = {.counted = sites,
                     .windows = windows,
                     .only_sure = only_sure,
                     .only = buffer_is_private(&run->code->buffers.items[id]) ? &counts->classes : NULL};
        tally_run(&job, run);
        visit_note(repeats, job.buffers[id].written.repeats);
        offset = close_window(run, id, windows[id], &job.buffers[id], gaps);
        inquiry_end_stage(run);
    } while (offset);
}

static bool is_swept(const program *code, const program_site *site) {
    return site_is_access(site) ? !site_is_private(code, site) : site_node(code, site)->varies;
}

static bool is_counted(const program_site *site) {
    return site_is_access(site) || (site_is_hazard(site) && !site->is_library);
}

static window *open_first_windows(inquiry *run) {
    const program *code = run->code;
    window *windows = ARENA_NEW(&run->stage, window, code->buffers.count);
    uint64_t room = inquiry_room();
    for (uint32_t id = 0; id < code->buffers.count; id++) {
        if (!buffer_is_written(&code->buffers.items[id]))
            continue;
        windows[id] = open_window(run, id, 0, room);
        room -= MIN(room, ((windows[id].until - windows[id].from) >> code->buffers.items[id].write_grain) / 8);
    }
    return windows;
}

static void absorb(const inquiry *run, census *counts, const tally *job) {
    for (uint32_t id = 0; id < run->code->buffers.count; id++)
        tally_merge(&counts->buffers[id], &job->buffers[id]);
    for (size_t i = 0; i < (size_t)run->code->sites.count * FAULT_KINDS; i++)
        visit_note(&counts->faults[i], job->faults[i]);
}

// Gives the first block that stalled, or UINT64_MAX.
static uint64_t count_all(inquiry *run, census *counts, const window *windows) {
    const program *code = run->code;
    bool *swept = inquiry_choose_sites(run), *rest = inquiry_choose_sites(run),
         *signs = inquiry_choose_sites(run), has_rest = false, can_differ = false;
    LIST_EACH(site, code->sites) {
        uint32_t id = site->access.id;
        (is_swept(code, site) ? swept : rest)[id] = is_counted(site);
        can_differ |= signs[id] = site_node(code, site)->varies &&
                                  (site_is_private(code, site) || site->access.kind == SITE_WARP_SYNC);
        has_rest |= rest[id];
    }
    // Even a meeting that is the same in every block can come before an access in one, and after it in another.
    LIST_EACH(site, code->sites)
    signs[site->access.id] |= can_differ && site->access.kind == SITE_WARP_SYNC;
    tally sweep = {.counted = swept, .signed_sites = has_rest ? signs : NULL, .windows = windows};
    tally_run(&sweep, run);
    absorb(run, counts, &sweep);
    counts->classes = sweep.classes;
    counts->classes.items = keep(run, sweep.classes.items, sweep.classes.count, sizeof *sweep.classes.items);
    if (!has_rest || (sweep.stalled != UINT64_MAX && sweep.stalled + 1 < run->blocks))
        return sweep.stalled;
    tally classes = {.counted = rest, .only = &counts->classes, .windows = windows};
    tally_run(&classes, run);
    // A loop that both passes ran has stalled in both.
    LIST_EACH(site, code->sites)
    if (site->access.kind == SITE_STALL && counts->faults[site->access.id * FAULT_KINDS].count)
        classes.faults[site->access.id * FAULT_KINDS].count = 0;
    absorb(run, counts, &classes);
    return MIN(sweep.stalled, classes.stalled);
}

census census_take(inquiry *run) {
    const program *code = run->code;
    arena *memory = &run->about->memory;
    census counts;
    const window *windows = NULL;
    for (uint64_t end = run->blocks, stalled = 0; !windows || end < run->blocks;
         end = counts.has_stalled ? stalled + 1 : end) {
        run->is_cut_off = end < run->blocks;
        run->blocks = end;
        inquiry_end_stage(run);
        counts = (census){ARENA_NEW(memory, buffer_tally, code->buffers.count),
                          ARENA_NEW(memory, visit_fault, code->buffers.count),
                          .faults = ARENA_NEW(memory, visit_fault, (size_t)code->sites.count * FAULT_KINDS)};
        windows = open_first_windows(run);
        stalled = count_all(run, &counts, windows);
        counts.has_stalled = stalled != UINT64_MAX;
    }
    uint64_t *next = ARENA_NEW(memory, uint64_t, code->buffers.count);
    for (uint32_t id = 0; id < code->buffers.count; id++)
        next[id] = close_window(run, id, windows[id], &counts.buffers[id], &counts.gaps[id]);
    inquiry_end_stage(run);
    for (uint32_t id = 0; id < code->buffers.count; id++)
        if (next[id])
            mark_rest(run, &counts, id, next[id], false, &counts.buffers[id].written.repeats, &counts.gaps[id]);
    return counts;
}

visit_fault census_find_unsure(inquiry *run, const census *counts, uint32_t memory) {
    visit_fault repeats = {0}, gaps = {0};
    mark_rest(run, counts, memory, 0, true, &repeats, &gaps);
    return gaps;
}

const visit_fault *census_of_sites(inquiry *run, const bool *sites) {
    bool *swept = inquiry_choose_sites(run), *same = inquiry_choose_sites(run), has_swept = false,
         halts_vary = false;
    LIST_EACH(site, run->code->sites)
    halts_vary |=
        site_stops_thread(site) && site->access.kind != SITE_STALL && site_node(run->code, site)->varies;
    LIST_EACH(site, run->code->sites) {
        (halts_vary || site_node(run->code, site)->varies ? swept : same)[site->access.id] =
            sites[site->access.id];
        has_swept |= swept[site->access.id];
    }
    block_classes all = {&(block_class){0, run->blocks}, 1, 1};
    tally jobs[] = {{.counted = same, .only = &all}, {.counted = swept}};
    census counts = {
        ARENA_NEW(&run->stage, buffer_tally, run->code->buffers.count),
        .faults = ARENA_NEW(&run->about->memory, visit_fault, (size_t)run->code->sites.count * FAULT_KINDS)};
    for (int i = 0; i <= has_swept; i++) {
        tally_run(&jobs[i], run);
        absorb(run, &counts, &jobs[i]);
    }
    inquiry_end_stage(run);
    return counts.faults;
}
