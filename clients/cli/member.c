#include "member.h"

#include <stdlib.h>

const char *member_text(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

const char *member_show(const json_t *value, char cell[MEMBER_BYTES]) {
    *cell = '\0';
    if (json_is_integer(value)) {
        snprintf(cell, MEMBER_BYTES, "%lld", json_integer_value(value));
    } else if (json_is_real(value)) {
        for (int digits = 15; digits <= 17 && (!*cell || strtod(cell, NULL) != json_real_value(value));
             digits++)
            snprintf(cell, MEMBER_BYTES, "%.*g", digits, json_real_value(value));
    } else if (json_is_array(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            char item[MEMBER_BYTES];
            size_t used = strlen(cell);
            snprintf(cell + used, MEMBER_BYTES - used, "%s%s", i ? "," : "",
                     member_show(json_array_get(value, i), item));
        }
    } else {
        snprintf(cell, MEMBER_BYTES, "%s",
                 json_is_string(value)  ? json_string_value(value)
                 : json_is_true(value)  ? "yes"
                 : json_is_false(value) ? "no"
                                        : TABLE_BLANK);
    }
    return cell;
}

void member_print_table(const json_t *rows, const char *const *names) {
    table shown = {0};
    for (; *names; names++) {
        table_column *column = table_add_column(&shown, span_of(*names));
        column->is_optional = true;
        for (size_t row = 0; row < json_array_size(rows); row++) {
            char cell[MEMBER_BYTES];
            const json_t *value = json_object_get(json_array_get(rows, row), *names);
            table_add(column, value ? span_of(member_show(value, cell)) : (span){0});
        }
    }
    table_print(&shown);
    table_free(&shown);
}
