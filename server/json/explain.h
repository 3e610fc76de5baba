// Says why a body's envelope is not JSON, and what to change. diagnose.h does that for its bulk arrays.
#ifndef GRIDLENS_JSON_EXPLAIN_H
#define GRIDLENS_JSON_EXPLAIN_H

#include "base/buffer.h"
#include "base/problem.h"

#include <jansson.h>

typedef struct {
    const buffer *text;
    size_t skipped;            // bytes at its start that Jansson was not given
    const char *const *fields; // the endpoint's
} explained;

// Sets the problem but for its place, and gives the offset of that place in the text.
size_t explain_error(const explained *body, const json_error_t *error, problem *fault);

// Gives the message for a body whose first bytes are those of another format or encoding, or NULL. `opening`
// has eight bytes, which are 0 from `length` on.
const char *explain_other_format(const char *opening, size_t length);

#endif
