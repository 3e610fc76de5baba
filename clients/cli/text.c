#include "text.h"

#include "terminal.h"

#include <stdlib.h>

void text_grow(text_buffer *text, size_t more) {
    text->capacity = 2 * (text->length + more) + 64;
    text->data = terminal_need(realloc(text->data, text->capacity));
}

char *text_terminate(text_buffer *text) {
    *text_extend(text, 0) = '\0';
    return text->data;
}
