// Tells a sheet's titles and header from its numbers, and picks the columns that hold coordinates.
#ifndef GRIDLENS_CLI_HEADING_H
#define GRIDLENS_CLI_HEADING_H

#include "sheet.h"

// Starts zeroed but for the first line.
typedef struct {
    const char *name, *wanted; // the file's name, and --columns or NULL
    sheet_row header, comment; // the last of each before the numbers
    size_t *picked, dimension, width;
} headings;

bool heading_is_row(const sheet_row *row, char decimal);

// Whether the cells from `first` on are 0, 1, 2 and so on, as pandas heads columns that have no names.
bool heading_counts_from(const sheet_row *row, size_t first);

// Whether the column is headed x, y, z or w.
bool heading_is_axis(const headings *sheet, size_t column);

// Keeps a copy of a row that comes before the numbers.
void heading_keep(headings *sheet, const sheet_row *row);

// Takes the first row of numbers. Reports a column that is in doubt.
bool heading_pick_columns(headings *sheet, const sheet_row *row);

void heading_free(headings *sheet);

#endif
