#include "engine/code/access.h"

#include "base/keymap.h"

#include <stdlib.h>

typedef struct {
    subject *about;
    access_array array;
    access_study study;
    keymap known; // rows and obstacles, by what their sites share
} examiner;

static site_arrangement arrangement_of(const examiner *job, const program_site *site) {
    if (!site_is_access(site))
        return (site_arrangement){.is_counted = site_is_hazard(site) && site->access.kind != SITE_STALL &&
                                                site->access.kind != SITE_SUBSCRIPT};
    if (job->about->kind != SUBJECT_KERNEL)
        return (site_arrangement){true, job->array.is_shared, job->array.width, .scale = job->array.width};
    const program_buffer *memory = &job->study.run.code->buffers.items[site->access.buffer];
    return (site_arrangement){memory->is_listed &&
                                  (memory->space == SPACE_GLOBAL || memory->space == SPACE_SHARED),
                              memory->space == SPACE_SHARED, .width = site->access.width};
}

static uint64_t *known_like(examiner *job, const program_site *site) {
    uint64_t key = visit_mix(visit_mix(0, ~((uint64_t)site->access.buffer << 32 | site->line)),
                             (uint64_t)site->access.kind << 8 | site->access.width);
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
    LIST_ADD(&job->about->memory, job->study.report->obstacles, found);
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
    site_traffic *all =
        &study->report->rows.items[study->row_of[site->access.id] = (uint32_t)*known - 1].traffic;
    if (counts.actual - counts.ideal >= all->actual - all->ideal) // the strides that tell the most
        memcpy(all->strides, counts.strides, sizeof all->strides);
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
    study->plan = traffic_prepare(&study->run, study->sites);
    study->report->sampled_blocks = study->plan.sampled_blocks;
    site_traffic *counts = traffic_count(&study->plan, study->sites);
    traffic_find_strides(&study->run, study->sites, counts);
    LIST_EACH(site, code->sites) {
        const site_traffic *own = &counts[site->access.id];
        study->sites[site->access.id].is_counted = own->requests > 0;
        if (own->requests > 0)
            add_to_row(job, site, *own);
        if (own->hazard.count)
            add_obstacle(job, site, own->hazard);
    }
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
