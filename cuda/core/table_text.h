// Computes rows of a thread ID table and writes them.
#ifndef GRIDLENS_CORE_TABLE_TEXT_H
#define GRIDLENS_CORE_TABLE_TEXT_H

#include "core/decimal_write.h"
#include "core/layout.h"
#include "core/text_format.h"

// Each column's identifier, name, and value for `thread` of `launch`.
#define TABLE_COLUMNS(ROW)                                                                                     \
    ROW(BLOCK, "block", thread->block_number)                                                                  \
    ROW(THREAD, "thread", thread->slot)                                                                        \
    ROW(INDEX, "index", layout_index(launch, thread))                                                          \
    ROW(BLOCK_X, "block_x", thread->block.x)                                                                   \
    ROW(BLOCK_Y, "block_y", thread->block.y)                                                                   \
    ROW(BLOCK_Z, "block_z", thread->block.z)                                                                   \
    ROW(THREAD_X, "thread_x", thread->thread.x)                                                                \
    ROW(THREAD_Y, "thread_y", thread->thread.y)                                                                \
    ROW(THREAD_Z, "thread_z", thread->thread.z)                                                                \
    ROW(X, "x", layout_position(launch, thread).x)                                                             \
    ROW(Y, "y", layout_position(launch, thread).y)                                                             \
    ROW(Z, "z", layout_position(launch, thread).z)                                                             \
    ROW(WARP, "warp", thread->slot / WARP_LANES)                                                               \
    ROW(LANE, "lane", thread->slot % WARP_LANES)

#define TABLE_COLUMN_ID(id, name, value) COLUMN_##id,
typedef enum { TABLE_COLUMNS(TABLE_COLUMN_ID) COLUMN_COUNT } table_column;

typedef struct {
    layout launch;
    uint8_t columns[COLUMN_COUNT];
    uint32_t column_count; // 1 for JSON, which goes column by column
} table_job;

CORE int64_t table_cell(const layout *launch, const launch_thread *thread, unsigned column) {
#define TABLE_COLUMN_CASE(id, name, value)                                                                     \
    case COLUMN_##id:                                                                                          \
        return (int64_t)(value);
    switch (column) {
        TABLE_COLUMNS(TABLE_COLUMN_CASE)
    default:
        return 0;
    }
}

CORE uint32_t table_longest_row(const table_job *job, text_format format) {
    if (format == TEXT_BINARY)
        return 8 * job->column_count;
    launch_thread last = layout_thread_at(&job->launch, layout_threads(&job->launch) - 1);
    uint32_t bytes = 0;
    for (uint32_t i = 0; i < job->column_count; i++) {
        // The last thread has the highest value of every column but the index and the lane.
        uint64_t highest = job->columns[i] == COLUMN_INDEX
                               ? layout_span(&job->launch)
                               : (uint64_t)table_cell(&job->launch, &last, job->columns[i]);
        int digits = decimal_count_digits(highest) + (highest > DECIMAL_SAFE_IN_JSON ? 2 : 0);
        bytes += (uint32_t)(digits < 4 ? 4 : digits) + 1;
    }
    return bytes;
}

CORE char *table_write_cell(char *out, text_format format, int64_t value) {
    if (format == TEXT_BINARY) {
        bytes_store(out, (uint64_t)value);
        return out + 8;
    }
    if (format == TEXT_JSON)
        out = value == LAYOUT_IDLE ? TEXT_PUT(out, "null") : decimal_write_json_integer(out, value);
    else if (value != LAYOUT_IDLE)
        out = decimal_write_unsigned(out, (uint64_t)value);
    return TEXT_PUT(out, ",");
}

// For a value that may be negative, and is never idle. Not for JSON.
CORE char *table_write_signed(char *out, text_format format, int64_t value) {
    if (format == TEXT_BINARY || value >= 0)
        return table_write_cell(out, format, value);
    return TEXT_PUT(decimal_write_unsigned(TEXT_PUT(out, "-"), 0 - (uint64_t)value), ",");
}

CORE char *table_end_row(const char *row, char *out, text_format format) {
    if (format == TEXT_CSV && out == row + 1)
        out = TEXT_PUT(out - 1, "\"\","); // CSV readers skip a blank line, so a lone empty cell is quoted
    if (format == TEXT_CSV)
        out[-1] = '\n';
    return out;
}

CORE char *table_write_as(const table_job *job, text_format format, uint64_t first, uint32_t count, char *out) {
    // Copies, because the compiler must assume that text written through `out` could change the job.
    const layout launch = job->launch;
    const uint32_t columns = format == TEXT_JSON ? 1 : job->column_count;
    const unsigned leading = job->columns[0];
    launch_thread thread = layout_thread_at(&launch, first);
    for (; count > 0; count--, layout_thread_next(&launch, &thread)) {
        const char *row = out;
        for (uint32_t i = 0; i < columns; i++)
            out = table_write_cell(out, format, table_cell(&launch, &thread, i ? job->columns[i] : leading));
        out = table_end_row(row, out, format);
    }
    return out;
}

// Writes the rows of `count` threads, from number `first` in launch order.
CORE char *table_write(const table_job *job, text_format format, uint64_t first, uint32_t count, char *out) {
    if (format == TEXT_JSON)
        return table_write_as(job, TEXT_JSON, first, count, out);
    if (format == TEXT_CSV)
        return table_write_as(job, TEXT_CSV, first, count, out);
    return table_write_as(job, TEXT_BINARY, first, count, out);
}

#endif
