// Splits CSV, as spreadsheets save it, into rows of text.
#ifndef GRIDLENS_CLI_SHEET_H
#define GRIDLENS_CLI_SHEET_H

#include "input.h"

typedef struct {
    char **cells; // trimmed; there are no empty ones at the end
    size_t count, line;
    char delimiter;
} sheet_row;

// Calls `take` for each row that is not empty or a # comment, until it returns false. The row lasts for the
// call. `decimal` is the decimal mark, or 0 if it is not known.
bool sheet_read(const char *name, const char *text, size_t length, char decimal,
                bool (*take)(void *context, const sheet_row *row), void *context);

#endif
