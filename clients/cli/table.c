#include "table.h"

#include "terminal.h"

#include <stdlib.h>
#include <sys/param.h>

enum { GAP = 2, PIECE_BYTES = 1 << 16 };

table_column *table_add_column(table *out, span heading) {
    out->columns = terminal_need(reallocarray(out->columns, out->count + 1, sizeof *out->columns));
    out->columns[out->count] = (table_column){heading, .width = heading.length};
    return &out->columns[out->count++];
}

static bool is_numeric(char c) {
    return (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '+' || c == 'e';
}

void table_add(table_column *column, span cell) {
    column->is_optional &= !cell.start;
    cell = cell.start ? (span){cell.start, MIN(cell.length, TABLE_LONGEST_CELL)} : span_of(TABLE_BLANK);
    char *kept = text_extend(&column->cells, cell.length + 1);
    *kept++ = (char)cell.length;
    bool is_number = true;
    for (size_t i = 0; i < cell.length; i++) {
        kept[i] = cell.start[i];
        is_number &= is_numeric(kept[i]);
    }
    column->rows++;
    column->is_text |= !is_number;
    column->width = MAX(column->width, cell.length);
}

static span next_cell(const table_column *column, size_t *offset) {
    if (*offset == column->cells.length)
        return span_of(TABLE_BLANK);
    span cell = {column->cells.data + *offset + 1, (unsigned char)column->cells.data[*offset]};
    *offset += cell.length + 1;
    return cell;
}

// `offsets` has each column's place among its cells. Without it, the line is that of the headings.
static void add_line(const table *shown, size_t *offsets, size_t width, text_buffer *out) {
    char *line = memset(text_extend(out, width), ' ', width), *end = line;
    for (size_t i = 0; i < shown->count; i++) {
        const table_column *column = &shown->columns[i];
        if (column->is_optional)
            continue;
        span cell = offsets ? next_cell(column, &offsets[i]) : column->heading;
        cell.length = MIN(cell.length, column->width);
        end = mempcpy(line + (column->is_text ? 0 : column->width - cell.length), cell.start, cell.length);
        line += column->width + GAP;
    }
    *end++ = '\n';
    out->length = (size_t)(end - out->data);
}

void table_print(const table *shown) {
    size_t width = 0, *offsets = terminal_need(calloc(shown->count + 1, sizeof *offsets));
    for (size_t i = 0; i < shown->count; i++)
        width += shown->columns[i].is_optional ? 0 : shown->columns[i].width + GAP;
    text_buffer lines = {0};
    if (width)
        add_line(shown, NULL, width, &lines);
    for (size_t row = 0; width && row < shown->columns->rows; row++) {
        add_line(shown, offsets, width, &lines);
        if (lines.length >= PIECE_BYTES) {
            terminal_write(stdout, lines.data, lines.length);
            lines.length = 0;
        }
    }
    if (shown->footer.length)
        text_add(&lines, (span){shown->footer.data, shown->footer.length});
    terminal_write(stdout, text_terminate(&lines), lines.length);
    free(lines.data);
    free(offsets);
}

void table_free(table *shown) {
    for (size_t i = 0; i < shown->count; i++)
        free(shown->columns[i].cells.data);
    free(shown->columns);
    free(shown->footer.data);
}
