#include "engine/code/access.h"

#include "base/keymap.h"
#include "engine/code/merges.h"

#include <stdlib.h>

typedef struct {
    subject *about;
    access_array array;
    access_study study;
    keymap known; // rows and obstacles, by what their sites share
} examiner;

// The assembler combines an integer atomic whose address is the same for the whole warp, and shared memory can
// count lanes by itself.
static lane_manner manner_of(const program *code, const program_site *site, bool is_shared) {
    if (site->access.kind != ACCESS_ATOMIC)
        return site->access.kind == ACCESS_READ ? LANES_SHARE : LANES_MERGE;
    bool is_uniform = !code->nodes.items[site_node(code, site)->in[SITE_OFFSET]].differs;
    bool is_integer = site->form == ATOMIC_COUNT || site->form == ATOMIC_INTEGER;
    return (is_integer && is_uniform) || (is_shared && site->form == ATOMIC_COUNT) ? LANES_MERGE : LANES_QUEUE;
}

static site_arrangement arrangement_of(const examiner *job, const program_site *site) {
    if (!site_is_access(site))
        return (site_arrangement){.is_counted = site_is_hazard(site) && site->access.kind != SITE_STALL &&
                                                site->access.kind != SITE_SUBSCRIPT};
    if (job->about->kind != SUBJECT_KERNEL)
        return (site_arrangement){true, job->array.is_shared, job->array.width, .scale = job->array.width};
    const program_buffer *memory = &job->study.run.code->buffers.items[site->access.buffer];
    return (site_arrangement){memory->is_listed &&
                                  (memory->space == SPACE_GLOBAL || memory->space == SPACE_SHARED),
                              memory->space == SPACE_SHARED, site->access.width,
                              .manner = manner_of(job->study.run.code, site, memory->space == SPACE_SHARED)};
}

static uint64_t *known_like(examiner *job, const program_site *site) {
    uint64_t key = visit_mix(visit_mix(0, ~((uint64_t)site->access.buffer << 32 | site->line)),
                             (uint64_t)site->access.kind << 8 | job->study.sites[site->access.id].width);
    return keymap_at(&job->about->memory, &job->known, key);
}

static void add_obstacle(examiner *job, const program_site *site, visit_fault hazard) {
    const program *code = job->study.run.code;
    finding found = finding_of_hazard(site, hazard, site->is_sure);
    if (site->access.kind == SITE_STALL)
        finding_refuse(job->about, &found);
    if (site->access.buffer != PROGRAM_NO_BUFFER) {
        found.memory = &code->buffers.items[site->access.buffer];
        found.buffer_name = found.memory->name;
    }
    if ((found.memory && found.memory->space != SPACE_GLOBAL && found.memory->space != SPACE_SHARED) ||
        (*known_like(job, site))++)
        return;
    finding_explain(job->about, &found);
    LIST_ADD(&job->about->memory, job->study.report->obstacles, (access_obstacle){site->line, found.message});
}

static void add_remark(examiner *job, uint64_t key, uint32_t line, const char *message) {
    if (!(*keymap_at(&job->about->memory, &job->known, visit_mix(~key, line)))++)
        LIST_ADD(&job->about->memory, job->study.report->obstacles, (access_obstacle){line, message});
}

static void add_library_call(examiner *job, uint32_t line, const char *name) {
    add_remark(
        job, (uintptr_t)name, line,
        arena_print(&job->about->memory, "The accesses that %s makes for itself are not counted.", name));
}

// The accesses that have no row, but that a block outside the sample might make.
static void add_unsampled(examiner *job) {
    const program *code = job->study.run.code;
    LIST_EACH(site, code->sites)
    if (site_is_access(site) && job->study.plan.sites[site->access.id] && site_node(code, site)->varies &&
        !*known_like(job, site))
        add_remark(job, site->access.buffer, site->line,
                   arena_print(&job->about->memory,
                               "No block of the sample makes this access to %s, but another may. A smaller "
                               "grid is counted whole.",
                               code->buffers.items[site->access.buffer].name));
}

static bool can_part_in_a_loop(const program *code, const program_site *site) {
    for (uint32_t loop = site_node(code, site)->loop; loop; loop = code->loops.items[loop].parent)
        if (code->nodes.items[code->loops.items[loop].repeat].differs)
            return true;
    return false;
}

static const char *note_on(const examiner *job, const program_site *site, const site_traffic *counts) {
    const site_arrangement *how = &job->study.sites[site->access.id];
    if (job->about->kind == SUBJECT_KERNEL && how->width > site->access.width)
        return "The assembler merges neighbouring accesses like these, so they are counted as wider ones.";
    if (how->is_shared && site->form == ATOMIC_WIDE_OR_REAL)
        return "The assembler may make this atomic a loop that tries until it succeeds. One try is counted.";
    if (site->is_one_of_several)
        return "This instruction's pointer can lead to several buffers. A warp's request is counted once for "
               "each that it uses.";
    if ((counts->doubts & TRAFFIC_MAY_NOT_HAPPEN) && site_node(job->study.run.code, site)->loop)
        return "If unknown data decides how often this loop runs, only its first rounds are counted.";
    if ((counts->doubts & TRAFFIC_LACKS_LANES) && can_part_in_a_loop(job->study.run.code, site))
        return "Some lanes sit out rounds of this loop. If the assembler unrolls it, the others are grouped "
               "differently, which can add requests.";
    return NULL;
}

static void add_to_row(examiner *job, const program_site *site, site_traffic counts) {
    access_study *study = &job->study;
    uint64_t *known = known_like(job, site);
    if (!*known) {
        access_row row = {site->line, site->access.buffer,
                          study->run.code->buffers.items[site->access.buffer].name,
                          job->about->kind == SUBJECT_KERNEL ? site->access.kind : ACCESS_READ,
                          .how = study->sites[site->access.id]};
        *known = 1 + LIST_ADD(&job->about->memory, study->report->rows, row);
    }
    access_row *row = &study->report->rows.items[study->row_of[site->access.id] = (uint32_t)*known - 1];
    site_traffic *all = &row->traffic;
    row->note = row->note ? row->note : note_on(job, site, &counts);

    if (counts.actual - counts.ideal >= all->actual - all->ideal) // the pattern that tells the most
        all->pattern = counts.pattern;
    traffic_add(all, &counts);
}

static int compare_rows(const void *first, const void *second) {
    const access_row *both[] = {first, second};
    uint64_t keys[2];
    for (int i = 0; i < 2; i++)
        keys[i] = (uint64_t)both[i]->line << 32 | (uint64_t)both[i]->kind << 28 | both[i]->memory << 4 |
                  both[i]->how.width;
    return (keys[0] > keys[1]) - (keys[0] < keys[1]);
}

static void examine(void *context) {
    examiner *job = context;
    access_study *study = &job->study;
    arena *memory = &job->about->memory;
    const program *code = subject_optimised(job->about);
    code = code ? code : job->about->code;
    inquiry_open(&study->run, job->about, code, 0);
    study->sites = ARENA_NEW(memory, site_arrangement, code->sites.count);
    study->row_of = ARENA_NEW(memory, uint32_t, code->sites.count);
    LIST_EACH(site, code->sites)
    study->sites[site->access.id] = arrangement_of(job, site);
    if (job->about->kind == SUBJECT_KERNEL)
        merges_apply(&study->run.stage, code, study->sites);
    study->plan = traffic_prepare(&study->run, study->sites);
    study->report->sampled_blocks = study->plan.sampled_blocks;
    site_traffic *counts = traffic_count(&study->plan, study->sites);
    traffic_find_patterns(&study->run, study->sites, counts);
    LIST_EACH(site, code->sites) {
        const site_traffic *own = &counts[site->access.id];
        study->sites[site->access.id].is_counted = own->requests > 0;
        if (own->requests > 0)
            add_to_row(job, site, *own);
        if (own->hazard.count)
            add_obstacle(job, site, own->hazard);
        if (site->access.kind == SITE_GRID_SYNC)
            add_library_call(job, site->line, "a grid's sync");
    }
    if (study->plan.sampled_blocks)
        add_unsampled(job);
    LIST_EACH(call, code->calls)
    add_library_call(job, call->line, call->name);

    advice_give(study);
    if (study->report->rows.count > 1)
        qsort(study->report->rows.items, study->report->rows.count, sizeof(access_row), compare_rows);
}

bool access_examine(subject *about, access_array array, access_report *report, problem *fault) {
    examiner job = {about, array, .study = {.report = report}};
    bool ok = arena_try(&about->memory, examine, &job, fault);
    inquiry_close(&job.study.run);
    return ok;
}
