#include "table.h"

#include "terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

const char *table_cell(const json_t *value, char cell[TABLE_CELL_BYTES]) {
    *cell = '\0';
    if (json_is_integer(value)) {
        snprintf(cell, TABLE_CELL_BYTES, "%lld", json_integer_value(value));
    } else if (json_is_real(value)) {
        for (int digits = 15; digits <= 17 && (!*cell || strtod(cell, NULL) != json_real_value(value));
             digits++)
            snprintf(cell, TABLE_CELL_BYTES, "%.*g", digits, json_real_value(value));
    } else if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            char item[TABLE_CELL_BYTES];
            size_t used = strlen(cell);
            snprintf(cell + used, TABLE_CELL_BYTES - used, "%s%s", i ? "," : "",
                     table_cell(json_array_get(value, i), item));
        }
    } else {
        snprintf(cell, TABLE_CELL_BYTES, "%s",
                 json_is_string(value)  ? json_string_value(value)
                 : json_is_true(value)  ? "yes"
                 : json_is_false(value) ? "no"
                                        : "-");
    }
    return cell;
}

typedef struct {
    const char *heading;
    const json_t *values;
    size_t width;
    bool is_text; // and so aligned left
} table_column;

static table_column measure(const char *heading, const json_t *values) {
    table_column column = {heading, values, strlen(heading), false};
    for (size_t row = 0; row < json_array_size(values); row++) {
        char cell[TABLE_CELL_BYTES];
        size_t length = strlen(table_cell(json_array_get(values, row), cell));
        column.width = MAX(column.width, length);
        column.is_text |= strspn(cell, "0123456789+-.e") < length || json_is_array(json_array_get(values, row));
    }
    return column;
}

// Row 0 is the headings.
static void print_row(const table_column *columns, size_t count, size_t row) {
    for (size_t i = 0; i < count; i++) {
        char cell[TABLE_CELL_BYTES];
        const char *text =
            row ? table_cell(json_array_get(columns[i].values, row - 1), cell) : columns[i].heading;
        int padding = (int)(columns[i].width - strlen(text));
        printf("%*s", (i ? 2 : 0) + (columns[i].is_text ? 0 : padding), "");
        terminal_write(stdout, text, strlen(text));
        printf("%*s", columns[i].is_text && i + 1 < count ? padding : 0, "");
    }
    putchar('\n');
}

void table_print_columns(json_t *columns) {
    table_column *measured = terminal_need(calloc(json_object_size(columns) + 1, sizeof *measured));
    size_t count = 0;
    for (void *each = json_object_iter(columns); each; each = json_object_iter_next(columns, each))
        measured[count++] = measure(json_object_iter_key(each), json_object_iter_value(each));
    for (size_t row = 0; count && row <= json_array_size(measured[0].values); row++)
        print_row(measured, count, row);
    free(measured);
}

void table_print_rows(json_t *rows, const char *const *names) {
    json_t *columns = terminal_need(json_object());
    for (; *names; names++) {
        json_t *values = terminal_need(json_array());
        bool is_used = false;
        for (size_t row = 0; row < json_array_size(rows); row++) {
            json_t *value = json_object_get(json_array_get(rows, row), *names);
            is_used |= value != NULL;
            json_array_append(values, value ? value : json_null());
        }
        if (is_used)
            json_object_set(columns, *names, values);
        json_decref(values);
    }
    table_print_columns(columns);
    json_decref(columns);
}
