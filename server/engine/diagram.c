#include "engine/diagram.h"

#include "base/clock.h"
#include "base/slab.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const layout *launch;
    uint64_t first, count; // the page's threads
    int64_t *indices;
    size_t width; // of a cell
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

static bool compute_indices(work *job, const text_job *indices, diagram *page, problem *fault) {
    backend *runner = work_backend(job);
    for (uint64_t done = 0; done < page->count;) {
        uint32_t count = (uint32_t)MIN(page->count - done, SLAB_BYTES / sizeof *page->indices);
        text_piece piece = {page->first + done, count, (char *)(page->indices + done), 0, 0};
        double started = clock_ms();
        if (!runner->run->write_text(runner, indices, &piece, fault) ||
            !work_count(job, PHASE_ENCODE, started, clock_ms(), piece.compute_ms, fault))
            return false;
        done += count;
    }
    int64_t highest = 0, lowest = 0;
    for (uint64_t i = 0; i < page->count; i++) {
        highest = MAX(highest, page->indices[i]);
        lowest = page->indices[i] == LAYOUT_IDLE ? lowest : MIN(lowest, page->indices[i]);
    }
    char text[22 + DECIMAL_WRITE_AHEAD];
    page->width = write_index(text, highest);
    page->width = MAX(page->width, write_index(text, lowest));
    return true;
}

static void draw_border(const diagram *page, block_row row) {
    for (uint64_t block = 0; block < row.count; block++) {
        buffer_add_string(page->out, "+");
        buffer_repeat(page->out, '-', (page->width + 1) * page->launch->block.x + 1);
    }
    buffer_add_string(page->out, "+\n");
}

// Writes at the right of a blank cell. An idle thread is a dot, and one outside the page stays blank.
static void draw_cell(const diagram *page, uint64_t number, char *cell_end) {
    if (number - page->first >= page->count)
        return;
    char text[22 + DECIMAL_WRITE_AHEAD];
    size_t length = write_index(text, page->indices[number - page->first]);
    memcpy(cell_end - length, text, length);
}

static void draw_row(const diagram *page, block_row row, uint64_t thread_z) {
    axes size = page->launch->block;
    for (axes thread = {0, 0, thread_z}; thread.y < size.y; thread.y++) {
        for (uint64_t block = row.first; block < row.first + row.count; block++) {
            buffer_add_string(page->out, block > row.first ? " |" : "|");
            char *cells = buffer_repeat(page->out, ' ', (page->width + 1) * size.x);
            for (thread.x = 0; cells && thread.x < size.x; thread.x++)
                draw_cell(page, block * axes_volume(size) + axes_flatten(thread, size),
                          cells += page->width + 1);
        }
        buffer_add_string(page->out, " |\n");
    }
    draw_border(page, row);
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
            draw_border(page, row);
        }
        draw_row(page, row, thread_z);
    }
}

bool diagram_draw(work *job, const layout *launch, const text_job *indices, uint64_t first, uint64_t count,
                  buffer *out, problem *fault) {
    if (count == 0)
        return true;
    diagram page = {launch, first, count, malloc(count * sizeof *page.indices), 0, out};
    if (!page.indices)
        return problem_no_memory(fault);
    bool ok = compute_indices(job, indices, &page, fault);
    double started = clock_ms();
    uint64_t per_block = axes_volume(launch->block), per_layer = launch->grid.x * launch->grid.y;
    uint64_t end = (first + count - 1) / per_block + 1;
    for (uint64_t from = first / per_block, until; ok && from < end; from = until) {
        until = MIN(end, (from / per_layer + 1) * per_layer);
        for (uint64_t thread_z = 0; thread_z < launch->block.z; thread_z++)
            draw_layer(&page, from, until, thread_z);
    }
    free(page.indices);
    return ok && work_count(job, PHASE_ENCODE, started, clock_ms(), 0, fault);
}
