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

void buffer_repeat(buffer *text, char c, size_t count) {
    char *room = extend(text, count);
    if (room)
        memset(room, c, count);
}

void buffer_print(buffer *text, const char *format, ...) {
    char *printed = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&printed, format, arguments);
    va_end(arguments);
    if (length < 0) {
        text->failed = true;
        return;
    }
    buffer_add(text, printed, (size_t)length);
    free(printed);
}

void buffer_free(buffer *text) {
    free(text->data);
    *text = (buffer){0};
}
