#include "engine/code/check.h"

#include "engine/code/conflicts.h"
#include "engine/code/divergence.h"
#include "ptx/wraparound.h"

#include <stdlib.h>

typedef struct {
    subject *about;
    check_report *report;
    inquiry plain, optimised;
    census counts;
    const char **names;   // of the plain program's buffers
    keymap known;         // findings at sites, by what they share
    bool may_miss_writes; // to any buffer
    bool *misses_writes;
} checker;

// Arrays of different functions can have one name. Only those in the reply's list need telling apart.
static void name_buffers(checker *job) {
    arena *memory = &job->about->memory;
    const program *code = job->plain.code;
    job->names = ARENA_NEW(memory, const char *, code->buffers.count);
    keymap uses = {0};
    for (uint32_t id = 0; id < code->buffers.count; id++) {
        const program_buffer *named = &code->buffers.items[id];
        uint64_t hash = ~0ULL;
        for (const char *at = named->name; *at; at++)
            hash = visit_mix(hash, (uint8_t)*at);
        unsigned number = named->is_listed ? (unsigned)++*keymap_at(memory, &uses, hash) : 1;
        job->names[id] = number > 1 ? arena_print(memory, "%s#%u", named->name, number) : named->name;
    }
}

static finding about_buffer(const checker *job, finding found, uint32_t id) {
    if (id == PROGRAM_NO_BUFFER)
        return found;
    found.memory = &job->plain.code->buffers.items[id];
    found.buffer_name = job->names[id];
    found.length = inquiry_length_of(&job->plain, id);
    return found;
}

// Sites of one line and buffer make one finding. Gives it if this is its new witness.
static finding *add_at_site(checker *job, finding found, uint32_t id) {
    const program_site *site = found.sites[0];
    uint64_t sort =
        found.kind == FINDING_UNKNOWN ? 16U + site->access.kind : 2U * found.kind + found.is_certain;
    uint64_t *known =
        keymap_at(&job->about->memory, &job->known, visit_mix(~((uint64_t)id << 32 | site->line), sort));
    if (!*known) {
        *known = 1 + LIST_ADD(&job->about->memory, job->report->findings, found);
        return &job->report->findings.items[*known - 1];
    }
    finding *held = &job->report->findings.items[*known - 1];
    uint64_t count = held->count + found.count;
    bool is_lower =
        found.index < held->index || (found.index == held->index && found.threads[0] < held->threads[0]);
    if (is_lower)
        *held = found;
    held->count = count;
    return is_lower ? held : NULL;
}

static uint32_t find_cause(inquiry *run, witness_party party) {
    if (run->about->kind == SUBJECT_SCHEME)
        return 0;
    uint32_t line =
        wraparound_find(&run->stage, run->code, &run->setting, party.site, party.thread, party.offset);
    inquiry_end_stage(run);
    return line;
}

static void add_bad_access(checker *job, const program_site *site, uint32_t id, unsigned kind,
                           visit_fault fault) {
    finding found = {kind < FAULT_MISALIGNED ? FINDING_OUT_OF_BOUNDS : FINDING_MISALIGNED,
                     kind % 2 == 0,
                     .count = fault.count,
                     .has_index = true,
                     .sites = {site},
                     .threads = {fault.thread},
                     .thread_count = 1};
    found = about_buffer(job, found, id);
    found.index = visit_element(fault.offset, job->plain.code->buffers.items[id].element_bytes);
    if (found.kind == FINDING_OUT_OF_BOUNDS && found.index >= 0) // a wide access may begin inside
        found.index = MAX(found.index, (int64_t)found.length);
    finding *added = add_at_site(job, found, id);
    if (added && found.kind == FINDING_OUT_OF_BOUNDS)
        added->wraparound_line =
            find_cause(&job->plain, (witness_party){fault.thread, 0, site->access.id, fault.offset});
}

static void add_site_findings(checker *job) {
    LIST_EACH(site, job->plain.code->sites) {
        uint32_t id = site->access.buffer;
        for (unsigned kind = 0; kind < FAULT_KINDS; kind++) {
            visit_fault fault = job->counts.faults[site->access.id * FAULT_KINDS + kind];
            if (!fault.count)
                continue;
            if (site_is_access(site)) {
                add_bad_access(job, site, id, kind, fault);
                continue;
            }
            add_at_site(job, about_buffer(job, finding_of_hazard(site, fault, kind == FAULT_HAPPENS), id), id);
            if (site->access.kind == SITE_LOST_WRITE && id != PROGRAM_NO_BUFFER)
                job->misses_writes[id] = true;
            else if (site->access.kind != SITE_LOST_READ && site->access.kind != SITE_SUBSCRIPT)
                job->may_miss_writes = true;
        }
    }
}

// The plain program's buffer that an optimised one stands for, or PROGRAM_NO_BUFFER.
static uint32_t same_buffer(const checker *job, const program *optimised, uint32_t id) {
    const program_buffer *wanted = &optimised->buffers.items[id];
    for (uint32_t other = job->about->buffers.count;
         id >= job->about->buffers.count && other < job->plain.code->buffers.count; other++) {
        const program_buffer *memory = &job->plain.code->buffers.items[other];
        if (memory->space == wanted->space && memory->space != SPACE_LOCAL && memory->bytes == wanted->bytes &&
            (memory->is_dynamic || strcmp(memory->name, wanted->name) == 0))
            return other;
    }
    return id < job->about->buffers.count ? id : PROGRAM_NO_BUFFER;
}

// Unoptimised code splits some wide accesses, so only the optimised code shows that they are misaligned.
static void add_misaligned(checker *job) {
    const program *code = subject_optimised(job->about);
    if (!code)
        return;
    bool *sites = ARENA_NEW(&job->about->memory, bool, code->sites.count), has_any = false;
    LIST_EACH(site, code->sites) {
        uint32_t id = site_is_access(site) && !site->is_aligned ? same_buffer(job, code, site->access.buffer)
                                                                : PROGRAM_NO_BUFFER;
        has_any |= sites[site->access.id] = id != PROGRAM_NO_BUFFER;
        LIST_EACH(found, job->report->findings)
        sites[site->access.id] &=
            !(id != PROGRAM_NO_BUFFER && found->kind == FINDING_MISALIGNED &&
              found->memory == &job->plain.code->buffers.items[id] && found->sites[0]->line == site->line);
    }
    if (!has_any)
        return;
    inquiry_open(&job->optimised, job->about, code, 0);
    const visit_fault *faults = census_of_sites(&job->optimised, sites);
    LIST_EACH(site, code->sites)
    for (unsigned kind = FAULT_MISALIGNED; kind < FAULT_KINDS; kind++)
        if (faults[site->access.id * FAULT_KINDS + kind].count)
            add_bad_access(job, site, same_buffer(job, code, site->access.buffer), kind,
                           faults[site->access.id * FAULT_KINDS + kind]);
}

static void add_divergence(checker *job) {
    divergence first = divergence_find(&job->plain);
    if (first.barrier)
        add_at_site(job, finding_of_hazard(first.barrier, (visit_fault){1, 0, first.thread}, false),
                    PROGRAM_NO_BUFFER);
}

static expectation expectation_of(const checker *job, uint32_t id) {
    const subject *about = job->about;
    bool is_argument = id < about->buffers.count;
    if (is_argument && about->buffers.items[id].has_expectation)
        return about->buffers.items[id].expect;
    bool must_be_filled = is_argument && (about->kind != SUBJECT_KERNEL ||
                                          buffer_is_written(&job->plain.code->buffers.items[id]));
    return about->expect == EXPECT_ONE_TO_ONE && !must_be_filled ? EXPECT_UNIQUE : about->expect;
}

static void add_conflict(checker *job, uint32_t id, const conflicts *all, unsigned kind) {
    unsigned level = all->counts[LEVEL_CERTAIN][kind] ? LEVEL_CERTAIN : LEVEL_POSSIBLE;
    if (!all->counts[level][kind])
        return;
    const witness *first = &all->witnesses[level][kind];
    finding found = {kind == CONFLICT_RACE ? FINDING_RACE : FINDING_COLLISION,
                     level == LEVEL_CERTAIN,
                     .count = all->counts[level][kind],
                     .has_index = true,
                     .index = (int64_t)first->element,
                     .thread_count = 2,
                     .crosses_blocks = first->has_outsiders};
    witness_party parties[2];
    witness_choose(first, kind == CONFLICT_RACE, parties);
    for (int i = 0; i < 2; i++) {
        found.sites[i] = &job->plain.code->sites.items[parties[i].site];
        found.threads[i] = parties[i].thread;
        found.wraparound_line =
            found.wraparound_line ? found.wraparound_line : find_cause(&job->plain, parties[i]);
    }
    LIST_ADD(&job->about->memory, job->report->findings, about_buffer(job, found, id));
}

static void add_gaps(checker *job, uint32_t id, expectation expect) {
    const program *code = job->plain.code;
    const program_buffer *memory = &code->buffers.items[id];
    bool is_certain = !job->may_miss_writes && !job->misses_writes[id], are_all_sure = true;
    visit_fault gaps = job->counts.gaps[id];
    if (expect != EXPECT_ONE_TO_ONE && !buffer_is_written(memory))
        return;
    LIST_EACH(site, code->sites)
    are_all_sure &=
        !site_is_access(site) || site->access.buffer != id || site->access.kind == ACCESS_READ || site->is_sure;
    if (expect == EXPECT_ONE_TO_ONE && !gaps.count && !are_all_sure) {
        gaps = census_find_unsure(&job->plain, &job->counts, id);
        is_certain = false;
    }
    bool is_worth_a_warning =
        expect == EXPECT_UNIQUE && is_certain && memory->space == SPACE_GLOBAL && buffer_is_written(memory);
    finding found = {FINDING_GAP, is_certain,        expect != EXPECT_ONE_TO_ONE,
                     gaps.count,  .has_index = true, .index = gaps.offset};
    if (gaps.count && (expect == EXPECT_ONE_TO_ONE || is_worth_a_warning))
        LIST_ADD(&job->about->memory, job->report->findings, about_buffer(job, found, id));
}

static void add_buffer(checker *job, uint32_t id) {
    const program_buffer *memory = &job->plain.code->buffers.items[id];
    const buffer_tally *counts = &job->counts.buffers[id];
    buffer_report row = {job->names[id],
                         memory->space,
                         memory->counts_bytes,
                         inquiry_length_of(&job->plain, id),
                         counts->accesses,
                         .gaps = job->counts.gaps[id].count,
                         .lowest = visit_element(counts->lowest, memory->element_bytes),
                         .highest = visit_element(counts->highest, memory->element_bytes)};
    LIST_EACH(found, job->report->findings)
    row.out_of_bounds += found->kind == FINDING_OUT_OF_BOUNDS && found->memory == memory ? found->count : 0;
    expectation expect = expectation_of(job, id);
    if (!job->counts.has_stalled) {
        conflicts all = conflicts_find(&job->plain, &job->counts, id, expect != EXPECT_IN_BOUNDS);
        row.collisions = all.counts[LEVEL_CERTAIN][CONFLICT_COLLISION];
        for (unsigned kind = 0; expect != EXPECT_IN_BOUNDS && kind < CONFLICT_KINDS; kind++)
            add_conflict(job, id, &all, kind);
        add_gaps(job, id, expect);
    }
    if (memory->is_listed)
        LIST_ADD(&job->about->memory, job->report->buffers, row);
}

static int compare_findings(const void *first, const void *second) {
    const finding *both[] = {first, second};
    uint64_t keys[2];
    for (int i = 0; i < 2; i++) {
        uint64_t rank = finding_is_error(both[i]) ? 0
                        : both[i]->is_allowed     ? 2
                                                  : 1,
                 line = both[i]->sites[0] ? both[i]->sites[0]->line : UINT32_MAX;
        keys[i] = rank << 48 | line << 8 | both[i]->kind;
    }
    return keys[0] != keys[1] ? (keys[0] > keys[1] ? 1 : -1) : strcmp(both[0]->message, both[1]->message);
}

static void check(void *context) {
    checker *job = context;
    subject *about = job->about;
    check_report *report = job->report;
    inquiry_open(&job->plain, about, about->code, layout_threads(&about->launch));
    name_buffers(job);
    job->misses_writes = ARENA_NEW(&about->memory, bool, about->code->buffers.count);
    job->counts = census_take(&job->plain);
    report->threads_checked = job->plain.blocks * axes_volume(about->launch.block);
    add_site_findings(job);
    if (!job->counts.has_stalled) {
        add_misaligned(job);
        add_divergence(job);
    }
    for (uint32_t id = 0; id < about->code->buffers.count; id++)
        add_buffer(job, id);
    if (about->notes && about->notes->has_more_subscripts)
        LIST_ADD(&about->memory, report->findings, (finding){FINDING_UNKNOWN, .count = 1});
    LIST_EACH(found, report->findings) {
        finding_explain(about, found);
        verdict outcome = finding_is_error(found) ? VERDICT_FAULTY
                          : found->is_allowed     ? VERDICT_OK
                                                  : VERDICT_INCOMPLETE;
        report->verdict = MAX(report->verdict, outcome);
    }
    if (report->findings.count > 1)
        qsort(report->findings.items, report->findings.count, sizeof *report->findings.items, compare_findings);
}

bool check_run(subject *about, check_report *report, problem *fault) {
    checker job = {.about = about, .report = report};
    bool ok = arena_try(&about->memory, check, &job, fault);
    inquiry_close(&job.plain);
    inquiry_close(&job.optimised);
    return ok;
}
