#include "indices.h"

#include "input.h"
#include "terminal.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>

// Brackets are among them, so that a list may be pasted as JSON, Python or NumPy prints it.
static bool is_separator(char c) {
    return isspace((unsigned char)c) || c == ',' || c == ';' || c == '[' || c == ']';
}

static bool add_word(text_buffer *items, span word, bool is_plain) {
    if (items->length)
        text_add(items, span_of(","));
    if (is_plain) {
        text_add(items, word);
        return true;
    }
    json_t *string = json_stringn(word.start, word.length);
    if (!string)
        return terminal_fail("An index is not UTF-8.");
    char *quoted = terminal_need(json_dumps(string, JSON_ENCODE_ANY));
    text_add(items, span_of(quoted));
    free(quoted);
    json_decref(string);
    return true;
}

static bool add_words(text_buffer *items, span text) {
    for (const char *at = text.start, *end = at + text.length; at < end; at += at < end) {
        const char *start = at;
        while (at < end && *at >= '0' && *at <= '9')
            at++;
        const char *digits_end = at;
        while (at < end && !is_separator(*at))
            at++;
        span word = {start, (size_t)(at - start)};
        if (word.length && !add_word(items, word, at == digits_end && (*start != '0' || word.length == 1)))
            return false;
    }
    return true;
}

static bool add_piped(text_buffer *items) {
    input file = {0};
    bool ok = input_read(&file, "-") &&
              input_require_text(&file, "Save the indices as text, as numpy.savetxt does.") &&
              add_words(items, input_after_mark(&file));
    input_free(&file);
    return ok;
}

bool indices_read(text_buffer *items, int count, char **words) {
    for (int i = 0; i < count; i++)
        if (!(strcmp(words[i], "-") == 0 ? add_piped(items) : add_words(items, span_of(words[i]))))
            return false;
    return count > 0 || terminal_fail("Name the indices to find, or - to read them from standard input.");
}
