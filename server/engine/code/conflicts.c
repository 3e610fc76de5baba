// Three stages, each only if the one before leaves a doubt: the census's marks, a claim on each grain, and a
// ledger of the accesses to the grains that are contested.
#include "engine/code/conflicts.h"

#include "engine/code/audit.h"

static void choose_group(audit *job, inquiry *run) {
    LIST_EACH(site, run->code->sites)
    if (site->access.kind == SITE_GRID_SYNC || (site->access.kind == SITE_CLUSTER_SYNC && !job->closing_sync))
        job->closing_sync = site->access.kind;
    const layout *launch = &run->setting.launch;
    job->group = job->closing_sync == SITE_GRID_SYNC ? launch->grid
                 : job->closing_sync                 ? run->code->cluster
                                                     : job->group;
    if (axes_volume(job->group) * axes_volume(launch->block) > 1 << AUDIT_MEMBER_BITS)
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
        audit_run(job, run);
        job->claimed = NULL;
    }
}

static bool has_halted(const program *code, const census *counts) {
    LIST_EACH(site, code->sites)
    if (site_stops_thread(site) && counts->faults[site->access.id * FAULT_KINDS + FAULT_HAPPENS].count)
        return true;
    return false;
}

// A program has at most 2^21 nodes.
static uint64_t key_of_place(const program_node *node) {
    return (uint64_t)node->in[SITE_OFFSET] << 42 | (uint64_t)node->in[SITE_MAY] << 21 | node->loop;
}

// Whether each read is of just what the same thread writes in the same round, as in x[i] *= 2. A thread that
// halts may leave its write to another.
static bool reads_own_writes(inquiry *run, const census *counts, uint32_t id) {
    const program *code = run->code;
    keymap bytes_written = {0};
    LIST_EACH(site, code->sites) {
        if (!site_is_access(site) || site->access.buffer != id || site->access.kind == ACCESS_READ)
            continue;
        uint64_t *bytes = keymap_at(&run->stage, &bytes_written, key_of_place(site_node(code, site)));
        *bytes = MAX(*bytes, 1U << site->access.width);
    }
    bool are_own = !(code->buffers.items[id].kinds & 1 << ACCESS_READ) || !has_halted(code, counts);
    LIST_EACH(site, code->sites)
    if (site->access.kind == ACCESS_READ && site->access.buffer == id)
        are_own &= *keymap_at(&run->stage, &bytes_written, key_of_place(site_node(code, site))) >=
                   1U << site->access.width;
    inquiry_end_stage(run);
    return are_own;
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
        audit_run(&job, run);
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
    if (!write || (!repeats.count && reads_own_writes(run, counts, id)))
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
