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
};

// `words` starts at the command's name. Failures are reported. Free `asked` in any case.
bool invocation_parse(invocation *asked, const command *chosen, int count, char **words);

// NULL if the option was not given. A switch's value is empty.
const char *invocation_setting(const invocation *asked, const char *name);

void invocation_free(invocation *asked);

#endif
