// Follows just enough of a JSON text's structure to know which outermost field a place is in.
#ifndef GRIDLENS_JSON_OUTLINE_H
#define GRIDLENS_JSON_OUTLINE_H

#include "core/array_read.h"

#include <jansson.h>

// Starts zeroed.
typedef struct {
    uint64_t depth;
    bool in_string, escaped;
    char previous;             // the last character outside strings that is not a space
    size_t key_start, key_end; // the last key of the outermost object, with its quotes
} json_outline;

// Takes the character at offset `at`.
static inline void outline_step(json_outline *outline, char c, size_t at) {
    bool names_field = outline->depth == 1 && outline->previous != ':';
    if (outline->in_string) {
        outline->in_string = outline->escaped || c != '"';
        outline->escaped = !outline->escaped && c == '\\';
        if (!outline->in_string && names_field)
            outline->key_end = at + 1;
        return;
    }
    outline->in_string = c == '"';
    if (outline->in_string && names_field)
        outline->key_start = outline->key_end = at;
    if (c == '[' || c == '{')
        outline->depth++;
    else if ((c == ']' || c == '}') && outline->depth > 0)
        outline->depth--;
    if (!array_is_space(c) && c != '"')
        outline->previous = c;
}

// Gives the caller the key as a string, or NULL.
static inline json_t *outline_key(const json_outline *outline, const char *text) {
    return json_loadb(text + outline->key_start, outline->key_end - outline->key_start, JSON_DECODE_ANY, NULL);
}

#endif
