// Reads the numbers in a sheet's cells, whose decimal mark may be a point or a comma, and writes them as JSON.
#ifndef GRIDLENS_CLI_NUMBER_H
#define GRIDLENS_CLI_NUMBER_H

#include "text.h"

typedef struct {
    char mark;         // its decimal mark, or 0
    bool may_be_group; // as in 1,234: the mark could as well separate thousands
    bool is_too_large;
} cell_number;

// Adds the number to `json`, or gives false if the text is none. `decimal` is the mark if it is known, and the
// other one may then separate thousands. Or else it is 0.
bool number_read(const char *text, char decimal, cell_number *number, text_buffer *json);

bool number_is_valid(const char *text, char decimal);

#endif
