// The bytes of a file or of standard input.
#ifndef GRIDLENS_CLI_INPUT_H
#define GRIDLENS_CLI_INPUT_H

#include "text.h"

// Starts zeroed. The bytes are not terminated.
typedef struct {
    const char *name; // for messages
    char *data;
    size_t length;
    bool is_mapped;
} input;

// A path of "-" is standard input. A failure is reported.
bool input_read(input *file, const char *path);

bool input_starts_with(const input *file, const char *start);

// The bytes after any byte order mark of UTF-8.
span input_after_mark(const input *file);

// Reports a file that is UTF-16, or with `advice` one that is no text at all.
bool input_require_text(const input *file, const char *advice);

// Whether a name has this ending, in any letter case.
bool input_is_named(const char *name, const char *ending);

void input_free(input *file);

#endif
