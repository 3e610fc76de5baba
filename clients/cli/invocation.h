// Turns a command's words into a request.
#ifndef GRIDLENS_CLI_INVOCATION_H
#define GRIDLENS_CLI_INVOCATION_H

#include "commands.h"
#include "input.h"

struct invocation {
    const command *chosen;
    json_t *fields;        // of the request
    json_t *settings;      // of this program, as text
    const char *code_name; // of the file that lines count in, or NULL
    input data;            // if it has a name, it is the body, and the fields go in the query
    bool is_npy;
    text_buffer indices; // as the items of a JSON list, which may be too long for Jansson
};

// `words` starts at the command's name. Failures are reported. Free `asked` in any case.
bool invocation_parse(invocation *asked, const command *chosen, int count, char **words);

// NULL if the option was not given. A switch's value is empty.
const char *invocation_setting(const invocation *asked, const char *name);

// What a diagnostic's line counts in: a file's name, or the like of "<formula>".
const char *invocation_code_name(const invocation *asked);

// Adds the fields to `out` as a JSON object.
void invocation_write_fields(const invocation *asked, text_buffer *out);

void invocation_free(invocation *asked);

#endif
