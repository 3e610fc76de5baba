// The CPU backend: the routines of cuda/core, each given a whole piece.
#include "base/clock.h"
#include "base/machine.h"
#include "engine/backend.h"
#include "engine/norm_cpu.h"
#include "engine/table_cpu.h"

#include <stdlib.h>

enum { NORM_BATCH = 2048 };

static bool cpu_resize(backend *self, void **memory, size_t kept, size_t bytes, problem *fault) {
    (void)self, (void)kept;
    char *resized = realloc(*memory, bytes);
    if (!resized)
        return problem_no_memory(fault);
    *memory = resized;
    machine_prefer_huge_pages(resized);
    return true;
}

static void cpu_release(backend *self, void *memory) {
    (void)self;
    free(memory);
}

static bool cpu_copy(backend *self, void *to, const void *from, size_t bytes, problem *fault) {
    (void)self, (void)fault;
    memcpy(to, from, bytes);
    return true;
}

CORE_CLONED static unsigned read_items(array_segment items) {
    return array_read(&items, 0, 0, items.count);
}

static bool cpu_read_array(backend *self, const array_segment *items, unsigned *flags, problem *fault) {
    (void)self, (void)fault;
    *flags = read_items(*items);
    return true;
}

static bool cpu_find_overflow(backend *self, const matrix *values, uint64_t *place, problem *fault) {
    (void)self, (void)fault;
    uint64_t count = values->rows * values->columns, at = 0;
    while (at < count && !matrix_overflows_float(values, at))
        at++;
    *place = at < count ? at : UINT64_MAX;
    return true;
}

// In batches, so that the norms are still in the cache when they are written.
CORE_CLONED static char *write_norms(const text_job *job, text_piece *piece) {
    char *out = piece->out;
    for (uint32_t done = 0; done < piece->count; done += NORM_BATCH) {
        union {
            uint64_t doubles[NORM_BATCH];
            uint32_t floats[NORM_BATCH];
        } norms;
        uint32_t count = MIN(piece->count - done, NORM_BATCH);
        double started = clock_ms();
        norm_cpu_rows(&job->norm, piece->first + done, count, &norms);
        piece->compute_ms += clock_ms() - started;
        out = job->format == TEXT_BINARY
                  ? mempcpy(out, &norms, (size_t)count * text_job_longest(job))
                  : norm_write(&norms, job->norm.kind.single, job->format, 0, count, out);
    }
    return out;
}

static char *write_table(const text_job *job, const text_piece *piece) {
    listed_job table = {job->table.launch, .column_count = (uint8_t)job->table.column_count};
    memcpy(table.columns, job->table.columns, table.column_count);
    return table_cpu_write(&table, job->format, piece->first, piece->count, piece->out);
}

CORE_CLONED static char *write_layout(const text_job *job, text_piece *piece) {
    double started = clock_ms();
    char *end = job->kind == JOB_TABLE
                    ? write_table(job, piece)
                    : locate_write(&job->locate, job->format, piece->first, piece->count, piece->out);
    piece->compute_ms = clock_ms() - started;
    return end;
}

CORE_CLONED static char *write_listed(const text_job *job, const text_piece *piece) {
    const listed_job own = job->listed; // which the text cannot overwrite
    return own.owners || own.accesses
               ? listed_write(&own, job->format, piece->first, piece->count, piece->out)
               : table_cpu_write(&own, job->format, piece->first, piece->count, piece->out);
}

CORE_CLONED static char *write_stored(const text_job *job, const text_piece *piece) {
    return stored_write(job->stored, job->format, piece->first, piece->count, piece->out);
}

static bool cpu_write_text(backend *self, const text_job *job, text_piece *piece, problem *fault) {
    (void)self, (void)fault;
    piece->compute_ms = 0;
    char *end = job->kind == JOB_NORM     ? write_norms(job, piece)
                : job->kind == JOB_STORED ? write_stored(job, piece)
                : job->kind == JOB_LISTED ? write_listed(job, piece)
                                          : write_layout(job, piece);
    piece->length = (size_t)(end - piece->out);
    return true;
}

static bool cpu_find_outside(backend *self, const gather_job *job, uint64_t *place, problem *fault) {
    (void)self, (void)fault;
    uint64_t count = layout_span(&job->launch), at = 0;
    while (at < count && !gather_is_outside(job, at))
        at++;
    *place = at < count ? at : UINT64_MAX;
    return true;
}

// The end of the first loop is the block's barrier. Gives the reads from the tile.
static uint64_t gather_block(gather_job job, uint64_t block, uint64_t *tile) {
    const launch_thread first = layout_thread_in(&job.launch, block, 0);
    uint64_t shared_reads = 0;
    for (launch_thread thread = first; thread.block_number == block; layout_thread_next(&job.launch, &thread))
        gather_stage(&job, &thread, tile);
    for (launch_thread thread = first; thread.block_number == block; layout_thread_next(&job.launch, &thread))
        shared_reads += gather_read(&job, &thread, tile);
    return shared_reads;
}

static bool cpu_gather(backend *self, const gather_job *job, gather_piece *piece, problem *fault) {
    (void)self, (void)fault;
    uint64_t tile[LAUNCH_MOST_LANES] = {0};
    double started = clock_ms();
    piece->shared_reads = 0;
    for (uint64_t block = piece->first; block < piece->first + piece->count; block++)
        piece->shared_reads += gather_block(*job, block, tile);
    piece->compute_ms = clock_ms() - started;
    return true;
}

const backend_operations cpu_operations = {
    .name = "cpu",
    .resize = cpu_resize,
    .release = cpu_release,
    .copy = cpu_copy,
    .read_array = cpu_read_array,
    .find_overflow = cpu_find_overflow,
    .write_text = cpu_write_text,
    .find_outside = cpu_find_outside,
    .gather = cpu_gather,
};
