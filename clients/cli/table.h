// Collects cells, and prints them in aligned columns.
#ifndef GRIDLENS_CLI_TABLE_H
#define GRIDLENS_CLI_TABLE_H

#include "text.h"

#define TABLE_BLANK "-"

enum { TABLE_LONGEST_CELL = 255 };

typedef struct {
    span heading;
    text_buffer cells; // each after a byte with its length
    size_t rows, width;
    bool is_text;     // and so aligned left
    bool is_optional; // left out, unless a cell comes
} table_column;

// Starts zeroed.
typedef struct {
    table_column *columns;
    size_t count;
    text_buffer footer;
} table;

// The column stays where it is until the next is added. The heading's text must outlive the table.
table_column *table_add_column(table *out, span heading);

// A cell without a start is one that its row lacks.
void table_add(table_column *column, span cell);

void table_print(const table *shown);

void table_free(table *shown);

#endif
