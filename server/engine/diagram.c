#include "engine/diagram.h"

#include "base/clock.h"
#include "base/slab.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const layout *launch;
    uint64_t first, count; // the page's threads
    size_t width;          // of a cell, with the space before it
    buffer cells;          // in launch order
    buffer *out;
} diagram;

// The page's blocks in one row of the grid.
typedef struct {
    uint64_t first, count;
} block_row;

static size_t write_index(char text[22 + DECIMAL_WRITE_AHEAD], int64_t index) {
    *text = index == LAYOUT_IDLE ? '.' : '-';
    return index == LAYOUT_IDLE
               ? 1
               : (size_t)(decimal_write_unsigned(text + (index < 0), (uint64_t)llabs(index)) - text);
}

static bool compute_indices(work *job, const text_job *column, const diagram *page, int64_t *indices,
                            problem *fault) {
    backend *runner = work_backend(job);
    for (uint64_t done = 0; done < page->count;) {
        uint32_t count = (uint32_t)MIN(page->count - done, SLAB_BYTES / sizeof *indices);
        text_piece piece = {page->first + done, count, (char *)(indices + done), 0, 0};
        double started = clock_ms();
        if (!runner->run->write_text(runner, column, &piece, fault) ||
            !work_count(job, PHASE_ENCODE, started, clock_ms(), piece.compute_ms, fault))
            return false;
        done += count;
    }
    return true;
}

// For cells that fit a word and have no sign. Overwrites the indices.
CORE void write_narrow_cells(uint64_t *indices, uint64_t count, size_t width, char *out) {
    for (uint64_t i = 0; i < count; i++) {
        uint64_t digits = decimal_split_eight((uint32_t)indices[i]), marked = digits | 1ULL << 56;
        // Bit 4 turns '0' into ' '. Only in leading zeros does it lie below the word's lowest set bit.
        uint64_t text = (digits | DECIMAL_ZEROS) ^ ((marked - 1) & ~marked & 0x1010101010101010ULL);
        indices[i] = (indices[i] == (uint64_t)LAYOUT_IDLE ? bytes_load("       .") : text) >> (64 - 8 * width);
    }
    for (uint64_t i = 0; i < count; i++)
        bytes_store(out + i * width, indices[i]);
}

// Each index at the right of its cell. An idle thread is a dot.
CORE_CLONED_WIDE static void write_cells(diagram *page, int64_t *indices) {
    const uint64_t count = page->count;
    int64_t highest = 0, lowest = 0;
    for (uint64_t i = 0; i < count; i++) {
        int64_t index = indices[i] == LAYOUT_IDLE ? 0 : indices[i];
        highest = MAX(highest, index);
        lowest = MIN(lowest, index);
    }
    char text[22 + DECIMAL_WRITE_AHEAD];
    const size_t above = write_index(text, highest), below = write_index(text, lowest);
    const size_t width = page->width = 1 + MAX(above, below);
    char *out = buffer_repeat(&page->cells, ' ', count * width + sizeof(uint64_t));
    if (out && lowest == 0 && width <= sizeof(uint64_t)) {
        write_narrow_cells((uint64_t *)indices, count, width, out);
        return;
    }
    for (uint64_t i = 0; out && i < count; i++) {
        size_t length = write_index(text, indices[i]);
        memcpy((out += width) - length, text, length);
    }
}

// Each block takes a bar, its cells and a space.
static size_t block_width(const diagram *page) {
    return page->width * page->launch->block.x + 2;
}

static char *draw_line(const diagram *page, block_row row, char filling, char bar) {
    const size_t step = block_width(page), length = row.count * step;
    char *line = buffer_repeat(page->out, filling, length + 2);
    for (size_t at = 0; line && at <= length; at += step)
        line[at] = bar;
    if (line)
        line[length + 1] = '\n';
    return line;
}

// Threads outside the page stay blank.
static void draw_row(const diagram *page, block_row row, uint64_t thread_z) {
    const axes size = page->launch->block;
    for (axes thread = {0, 0, thread_z}; thread.y < size.y; thread.y++) {
        char *line = draw_line(page, row, ' ', '|');
        for (uint64_t block = 0; line && block < row.count; block++, line += block_width(page)) {
            uint64_t start = (row.first + block) * axes_volume(size) + axes_flatten(thread, size);
            uint64_t from = MAX(start, page->first), until = MIN(start + size.x, page->first + page->count);
            if (from < until)
                memcpy(line + 1 + (from - start) * page->width,
                       page->cells.data + (from - page->first) * page->width, (until - from) * page->width);
        }
    }
    draw_line(page, row, '-', '+');
}

// A page can begin or end in the middle of a row of blocks. Such a row stands apart, under its own heading.
static void draw_layer(const diagram *page, uint64_t from, uint64_t until, uint64_t thread_z) {
    axes grid = page->launch->grid;
    block_row row = {from, 0};
    for (uint64_t above = 0; row.first < until; above = row.count, row.first += row.count) {
        axes block = axes_unflatten(row.first, grid);
        row.count = MIN(grid.x - block.x, until - row.first);
        if (row.count != above || row.count != grid.x) {
            buffer_print(page->out, "%sz = %" PRIu64, page->out->length ? "\n" : "",
                         block.z * page->launch->block.z + thread_z);
            if (block.x || block.y)
                buffer_print(page->out, ", from block (%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", block.x,
                             block.y, block.z);
            buffer_add_string(page->out, "\n");
            draw_line(page, row, '-', '+');
        }
        draw_row(page, row, thread_z);
    }
}

static void draw_page(const diagram *page) {
    const layout *launch = page->launch;
    uint64_t per_block = axes_volume(launch->block), per_layer = launch->grid.x * launch->grid.y;
    uint64_t end = (page->first + page->count - 1) / per_block + 1;
    for (uint64_t from = page->first / per_block, until; from < end; from = until) {
        until = MIN(end, (from / per_layer + 1) * per_layer);
        for (uint64_t thread_z = 0; thread_z < launch->block.z; thread_z++)
            draw_layer(page, from, until, thread_z);
    }
}

bool diagram_draw(work *job, const layout *launch, const text_job *column, uint64_t first, uint64_t count,
                  buffer *out, problem *fault) {
    if (count == 0)
        return true;
    diagram page = {launch, first, count, .out = out};
    int64_t *indices = malloc(count * sizeof *indices);
    if (!indices)
        return problem_no_memory(fault);
    bool ok = compute_indices(job, column, &page, indices, fault);
    double started = clock_ms();
    if (ok)
        write_cells(&page, indices);
    free(indices);
    ok = ok && (!page.cells.failed || problem_no_memory(fault));
    if (ok)
        draw_page(&page);
    buffer_free(&page.cells);
    return ok && work_count(job, PHASE_ENCODE, started, clock_ms(), 0, fault);
}
