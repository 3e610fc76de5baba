// Text that grows, and parts of other text.
#ifndef GRIDLENS_CLI_TEXT_H
#define GRIDLENS_CLI_TEXT_H

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *start;
    size_t length;
} span;

// Starts zeroed. Its owner frees `data`, which is not terminated.
typedef struct {
    char *data;
    size_t length, capacity;
} text_buffer;

static inline span span_of(const char *string) {
    return (span){string, strlen(string)};
}

static inline bool span_equals(span first, span second) {
    return first.length == second.length && memcmp(first.start, second.start, first.length) == 0;
}

// Makes room for more bytes, or ends the program.
void text_grow(text_buffer *text, size_t more);

// Lengthens the text, and gives the new bytes for the caller to fill.
static inline char *text_extend(text_buffer *text, size_t more) {
    if (text->capacity - text->length <= more)
        text_grow(text, more);
    text->length += more;
    return text->data + text->length - more;
}

static inline void text_add(text_buffer *text, span more) {
    memcpy(text_extend(text, more.length), more.start, more.length);
}

// Puts a NUL after the text, without counting it, and gives `data`.
char *text_terminate(text_buffer *text);

#endif
