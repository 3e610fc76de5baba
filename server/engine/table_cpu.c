// A GPU thread computes and writes one row. A core is several times faster if it computes a stretch of each
// column, then splits all those cells into digits, and only then writes the rows: the first two steps
// vectorise.
#include "engine/table_cpu.h"

#include "base/macros.h"

// The analyzer loses track of how much of a batch is filled.
// NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult, clang-analyzer-core.CallAndMessage)

enum { BATCH_CELLS = 1024, SPLIT_BELOW = 100000000, FEWEST_FOR_PATTERN = 4 };

// One column after the other.
typedef struct {
    int64_t cells[BATCH_CELLS];
    uint64_t digits[BATCH_CELLS];
    uint32_t rows, columns;
} batch;

// Every column is the sum of a part from the block and a part from the thread. So a block without idle threads
// has the cells of the first block, all raised by the same amount.
typedef int64_t block_pattern[LAUNCH_MOST_LANES];

CORE void compute_cells(const layout *launch, unsigned column, launch_thread *thread, uint64_t count,
                        int64_t *cells) {
    for (uint64_t i = 0; i < count; i++, layout_thread_next(launch, thread))
        cells[i] = table_cell(launch, thread, column);
}

CORE_CLONED static void fill_column(layout launch, unsigned column, const int64_t *restrict pattern,
                                    launch_thread thread, uint64_t rows, int64_t *restrict cells) {
    const uint64_t lanes = axes_volume(launch.block);
    const axes corner = {launch.block.x - 1, launch.block.y - 1, launch.block.z - 1};
    for (uint64_t count; pattern && rows > 0; rows -= count, cells += count) {
        count = MIN(lanes - thread.slot, rows);
        launch_thread last = {thread.block, corner, thread.block_number, lanes - 1};
        int64_t highest = table_cell(&launch, &last, column); // which is idle if any is
        if (highest == LAYOUT_IDLE) {
            compute_cells(&launch, column, &thread, count, cells);
            continue;
        }
        for (uint64_t i = 0; i < count; i++)
            cells[i] = pattern[thread.slot + i] + (highest - pattern[lanes - 1]);
        thread = last;
        layout_thread_next(&launch, &thread);
    }
    compute_cells(&launch, column, &thread, rows, cells);
}

// Says whether the digits stand for every cell.
CORE_CLONED_WIDE static bool split_cells(batch *part) {
    uint64_t misfits = 0;
    for (size_t at = 0, count = (size_t)part->rows * part->columns; at < count; at++) {
        part->digits[at] = decimal_split_eight((uint32_t)part->cells[at]);
        misfits |= (uint64_t)part->cells[at] >= SPLIT_BELOW;
    }
    return !misfits;
}

CORE char *write_rows_as(const listed_job *job, text_format format, const batch *part, bool all_split,
                         char *out) {
    const size_t rows = part->rows, columns = format == TEXT_JSON ? 1 : part->columns;
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++) {
        const char *start = out;
        for (size_t column = 0, at = row; column < columns; column++, at += rows) {
            listed_access cell = {.index = part->cells[at]}; // only an index can be negative or idle
            out = all_split || (format != TEXT_BINARY && (uint64_t)cell.index < SPLIT_BELOW)
                      ? TEXT_PUT(decimal_write_split(out, part->digits[at]), ",")
                      : listed_write_cell(job, format, COLUMN_INDEX, NULL, &cell, out);
        }
        out = table_end_row(start, out, format);
    }
    return out;
}

// Each kind of batch gets a copy of the loops in which its kind is a constant.
CORE_CLONED static char *write_rows(const listed_job *job, text_format format, const batch *part,
                                    bool all_split, char *out) {
    if (format == TEXT_BINARY)
        return part->columns == 1 ? mempcpy(out, part->cells, part->rows * sizeof *part->cells)
                                  : write_rows_as(job, TEXT_BINARY, part, false, out);
    if (format == TEXT_JSON)
        return all_split ? write_rows_as(job, TEXT_JSON, part, true, out)
                         : write_rows_as(job, TEXT_JSON, part, false, out);
    return all_split ? write_rows_as(job, TEXT_CSV, part, true, out)
                     : write_rows_as(job, TEXT_CSV, part, false, out);
}

char *table_cpu_write(const listed_job *job, text_format format, uint64_t first, uint32_t count, char *out) {
    batch part;
    part.columns = job->column_count;
    block_pattern patterns[COLUMN_COUNT];
    const uint64_t lanes = axes_volume(job->launch.block);
    const bool has_patterns = lanes >= FEWEST_FOR_PATTERN && count > lanes;
    for (size_t i = 0; has_patterns && i < part.columns; i++)
        fill_column(job->launch, job->columns[i], NULL, (launch_thread){0}, lanes, patterns[i]);
    for (uint64_t end = first + count; first < end; first += part.rows) {
        part.rows = (uint32_t)MIN(end - first, BATCH_CELLS / MAX(part.columns, 1));
        launch_thread thread = layout_thread_at(&job->launch, first);
        for (size_t i = 0; i < part.columns; i++) {
            int64_t *cells = part.cells + i * part.rows;
            if (job->indices && job->columns[i] == COLUMN_INDEX)
                memcpy(cells, job->indices + (first - job->first), part.rows * sizeof *cells);
            else
                fill_column(job->launch, job->columns[i], has_patterns ? patterns[i] : NULL, thread, part.rows,
                            cells);
        }
        out = write_rows(job, format, &part, format != TEXT_BINARY && split_cells(&part), out);
    }
    return out;
}

// NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult, clang-analyzer-core.CallAndMessage)
