// Splits CSV, as spreadsheets save it, into rows of text.
#ifndef GRIDLENS_CLI_SHEET_H
#define GRIDLENS_CLI_SHEET_H

#include "text.h"

// Besides spaces. A comma comes last, since it may also be a decimal mark.
#define SHEET_DELIMITERS "\t;|,"

typedef struct {
    char **cells; // trimmed; there are no empty ones at the end
    size_t count, line;
    char delimiter;
    bool is_comment; // the cells are what follows its #
} sheet_row;

// Calls `take` for each row that is not empty, until it returns false. The row lasts for the call. `text` has
// no NUL. `decimal` is the decimal mark, or 0 if it is not known.
bool sheet_read(const char *name, span text, char decimal, bool (*take)(void *context, const sheet_row *row),
                void *context);

static inline const char *sheet_cell(const sheet_row *row, size_t column) {
    return column < row->count ? row->cells[column] : "";
}

#endif
