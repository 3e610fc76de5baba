// Shows the members of a small reply, which Jansson has parsed, as text.
#ifndef GRIDLENS_CLI_MEMBER_H
#define GRIDLENS_CLI_MEMBER_H

#include "table.h"

#include <jansson.h>

enum { MEMBER_BYTES = TABLE_LONGEST_CELL + 1 };

// Empty if the member is no string.
const char *member_text(const json_t *object, const char *name);

// Writes a value as a table shows it, and gives `cell` back. A list has commas between its items.
const char *member_show(const json_t *value, char cell[MEMBER_BYTES]);

// A text for the rest of the enclosing block.
#define MEMBER(object, name) member_show(json_object_get(object, name), (char[MEMBER_BYTES]){0})

// `rows` is a list of objects, and `names` ends in NULL. A member that no row has gets no column.
void member_print_table(const json_t *rows, const char *const *names);

#endif
