#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Lengthens the text and gives the new part, or NULL.
static char *extend(buffer *text, size_t more) {
    if (!text->failed && text->capacity - text->length <= more) {
        size_t capacity = MAX(MAX(2 * text->capacity, 512), text->length + more + 1);
        char *data = realloc(text->data, capacity);
        text->failed = !data;
        if (data) {
            text->data = data;
            text->capacity = capacity;
        }
    }
    if (text->failed)
        return NULL;
    text->length += more;
    text->data[text->length] = '\0';
    return text->data + text->length - more;
}

void buffer_add(buffer *text, const void *data, size_t length) {
    char *room = extend(text, length);
    if (room && length)
        memcpy(room, data, length);
}

void buffer_add_string(buffer *text, const char *string) {
    buffer_add(text, string, strlen(string));
}

char *buffer_repeat(buffer *text, char c, size_t count) {
    char *room = extend(text, count);
    return room ? memset(room, c, count) : NULL;
}

void buffer_print(buffer *text, const char *format, ...) {
    char line[256];
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t length = (size_t)vsnprintf(line, sizeof line, format, arguments);
    char *room = extend(text, length);
    if (room && length < sizeof line)
        memcpy(room, line, length);
    else if (room)
        vsnprintf(room, length + 1, format, again);
    va_end(again);
    va_end(arguments);
}

void buffer_free(buffer *text) {
    free(text->data);
    *text = (buffer){0};
}
