// The bytes of a file or of standard input.
#ifndef GRIDLENS_CLI_INPUT_H
#define GRIDLENS_CLI_INPUT_H

#include <stdbool.h>
#include <stddef.h>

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

// Reports a file that starts with the byte order mark of UTF-16.
bool input_refuse_utf16(const input *file);

// Whether a name has this ending, in any letter case.
bool input_is_named(const char *name, const char *ending);

void input_free(input *file);

#endif
