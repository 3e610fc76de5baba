// Growing text. A failure to grow is remembered, so a caller checks once at the end.
#ifndef GRIDLENS_BASE_BUFFER_H
#define GRIDLENS_BASE_BUFFER_H

#include "base/macros.h"

#include <stdbool.h>
#include <stddef.h>

// Starts zeroed. Once anything is added, `data` is terminated.
typedef struct {
    char *data;
    size_t length, capacity;
    bool failed;
} buffer;

void buffer_add(buffer *text, const void *data, size_t length);
void buffer_add_string(buffer *text, const char *string);
char *buffer_repeat(buffer *text, char c, size_t count); // gives the new part, or NULL
PRINTF_LIKE(2) void buffer_print(buffer *text, const char *format, ...);
void buffer_free(buffer *text);

#endif
