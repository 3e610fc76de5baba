// Prints JSON values in aligned columns.
#ifndef GRIDLENS_CLI_TABLE_H
#define GRIDLENS_CLI_TABLE_H

#include <jansson.h>

enum { TABLE_CELL_BYTES = 256 };

// Writes a value as a table shows it, and gives `cell` back. A list has commas between its items.
const char *table_cell(const json_t *value, char cell[TABLE_CELL_BYTES]);

// A text for the rest of the enclosing block.
#define TABLE_MEMBER(object, name) table_cell(json_object_get(object, name), (char[TABLE_CELL_BYTES]){0})

// `columns` maps each heading to its values.
void table_print_columns(json_t *columns);

// `rows` is a list of objects, and `names` ends in NULL. A member that no row has gets no column.
void table_print_rows(json_t *rows, const char *const *names);

#endif
