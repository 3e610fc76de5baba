#include "json/place.h"

#include "base/limit.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

text_place place_after(text_place start, const char *text, size_t length) {
    start.offset += length;
    for (size_t i = 0; i < length; i++) {
        start.line += text[i] == '\n';
        start.column = text[i] == '\n' ? 1 : start.column + ((text[i] & 0xC0) != 0x80);
    }
    return start;
}

#define QUOTES "JSON puts names and text in straight double quotes."
#define SPACES "Replace the no-break or invisible space with a plain one."

static const struct {
    const char *start, *advice;
} slips[] = {
    {"/", "JSON has no comments."},
    {"#", "JSON has no comments."},
    {"`", "Remove the Markdown fence around the JSON."},
    {"'", QUOTES},
    {"\u201C", QUOTES},
    {"\u2018", QUOTES},
    {"(", "JSON writes lists in square brackets."},
    {";", "JSON separates values with commas."},
    {"+", "Leave out the plus sign."},
    {"...",
     "The array was printed in short. Save all of it, with json.dump(array.tolist(), file) or numpy.save."},
    {".", "A decimal point needs a digit on each side."},
    {"-.", "A decimal point needs a digit on each side."},
    {"\u2212", "Write a minus sign as a hyphen (-)."},
    {"\u00A0", SPACES},
    {"\u200B", SPACES},
    {"\uFEFF", SPACES},
    {"nan", "Write NaN, in that letter case."},
    {"inf", "Write Infinity, in full and in that letter case."},
    {"-inf", "Write -Infinity, in full and in that letter case."},
    {"None", "JSON writes None as null."},
    {"np.", "This is Python's own notation. Write the array with json.dumps(array.tolist())."},
    {"array", "This is Python's own notation. Write the array with json.dumps(array.tolist())."},
};

void place_advise(problem *fault, char previous, const char *found, size_t length) {
    if (length > 0 && previous == ',' && (*found == ']' || *found == '}')) {
        problem_add(fault, " Remove the comma before it.");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        size_t size = strlen(slips[i].start);
        if (size <= length && strncasecmp(found, slips[i].start, size) == 0) {
            problem_add(fault, " %s", slips[i].advice);
            return;
        }
    }
}

void place_add_key(char *pointer, size_t capacity, const char *key, size_t length) {
    char *out = pointer + strlen(pointer), *end = pointer + capacity - 2;
    if (out < end)
        *out++ = '/';
    for (size_t i = 0; i < length && out < end; i++) {
        bool escaped = key[i] == '~' || key[i] == '/';
        if (escaped)
            *out++ = '~';
        *out++ = (char)(!escaped ? key[i] : key[i] == '~' ? '0' : '1');
    }
    *out = '\0';
}

bool place_refuse_depth(problem *fault, text_place place) {
    problem_set(fault, PROBLEM_TOO_LARGE,
                "The body's nesting is too deep. No request needs more than 3 levels.");
    fault->place = place;
    return limit_explain(fault, LIMIT_DEPTH);
}

json_t *place_quote(const char *text) {
    json_t *string = json_string(text);
    char *plain = string ? NULL : strdup(text);
    for (char *at = plain; at && *at; at++)
        *at = (char)(*at & 0x80 ? '?' : *at);
    string = string ? string : json_string(plain);
    free(plain);
    return string;
}
