// Writes results of users' code. They have no closed form, so they are listed first.
#ifndef GRIDLENS_CORE_LISTED_TEXT_H
#define GRIDLENS_CORE_LISTED_TEXT_H

#include "core/locate_text.h"
#include "core/table_text.h"

// These follow the columns of a scheme's table.
enum { COLUMN_LINE = COLUMN_COUNT, COLUMN_KIND, COLUMN_CERTAIN, LISTED_COLUMNS };

typedef struct {
    uint64_t thread; // in launch order
    int64_t index;
    uint32_t line;
    uint8_t kind;
    bool is_certain;
} listed_access;

typedef struct {
    int64_t index;
    uint64_t count, threads[LOCATE_LISTED_OWNERS];
    bool in_block;
} listed_owners;

// It has one of the three lists, which starts with result number `first`.
typedef struct {
    layout launch;
    const int64_t *indices; // of threads in launch order
    const listed_access *accesses;
    const listed_owners *owners;
    uint64_t first;
    uint8_t columns[LISTED_COLUMNS];
    uint8_t column_count;
    bool has_from_block;
} listed_job;

CORE uint32_t listed_longest(const listed_job *job, text_format format) {
    if (job->owners)
        return locate_longest_with(LOCATE_LISTED_OWNERS, format, job->has_from_block) + 20;
    return job->column_count * (format == TEXT_BINARY ? 8 : (uint32_t)sizeof "'-9223372036854775807'");
}

CORE char *listed_write_word(char *out, text_format format, const char *word) {
    for (; *word; word++)
        if (*word != '"' || format == TEXT_JSON)
            *out++ = *word;
    return TEXT_PUT(out, ",");
}

CORE char *listed_write_cell(const listed_job *job, text_format format, unsigned column,
                             const launch_thread *thread, const listed_access *row, char *out) {
    if (column == COLUMN_KIND && format != TEXT_BINARY)
        return listed_write_word(out, format,
                                 row->kind == 0   ? "\"read\""
                                 : row->kind == 1 ? "\"write\""
                                                  : "\"atomic\"");
    if (column == COLUMN_CERTAIN && format != TEXT_BINARY)
        return listed_write_word(out, format, row->is_certain ? "true" : "false");
    int64_t cell = column == COLUMN_INDEX     ? row->index
                   : column == COLUMN_LINE    ? row->line
                   : column == COLUMN_KIND    ? row->kind
                   : column == COLUMN_CERTAIN ? row->is_certain
                                              : table_cell(&job->launch, thread, column);
    if (format == TEXT_CSV && cell < 0 && cell != LAYOUT_IDLE)
        return table_write_signed(out, format, cell);
    return table_write_cell(out, format, cell);
}

CORE char *listed_write_rows(const listed_job *job, text_format format, uint64_t first, uint32_t count,
                             char *out) {
    uint64_t number = 0;
    launch_thread thread = layout_thread_at(&job->launch, number);
    for (uint64_t at = first; at < first + count; at++) {
        listed_access row = {at, 0, 0, 0, true};
        if (job->accesses)
            row = job->accesses[at - job->first];
        else
            row.index = job->indices[at - job->first];
        if (row.thread == number + 1)
            layout_thread_next(&job->launch, &thread);
        else if (row.thread != number)
            thread = layout_thread_at(&job->launch, row.thread);
        number = row.thread;
        const char *start = out;
        for (uint32_t i = 0; i < job->column_count; i++)
            out = listed_write_cell(job, format, job->columns[i], &thread, &row, out);
        out = table_end_row(start, out, format);
    }
    return out;
}

CORE char *listed_write(const listed_job *job, text_format format, uint64_t first, uint32_t count, char *out) {
    if (!job->owners)
        return listed_write_rows(job, format, first, count, out);
    for (const listed_owners *found = job->owners + first; count > 0; count--, found++) {
        const locate_result result = {format, found->index, found->count, job->has_from_block, found->in_block};
        out = locate_open_result(out, &result);
        for (uint64_t i = 0; i < found->count && i < LOCATE_LISTED_OWNERS; i++) {
            launch_thread owner = layout_thread_at(&job->launch, found->threads[i]);
            out = locate_write_owner(out, &result, i, &owner);
        }
        out = locate_close_result(out, &result);
    }
    return out;
}

#endif
