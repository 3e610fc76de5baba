#include "json/place.h"

#include "base/limit.h"

#include <ctype.h>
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
#define COMMAS "JSON separates values with commas."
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
    {";", COMMAS},
    {"<<", "Put a shift in double quotes, as in \"1<<20\"."},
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

// Nothing but a byte order mark comes before it.
static bool is_bare_kernel(char previous, const char *found, size_t length) {
    return (previous == ' ' || previous == '\xBF') && *found != '\'' &&
           memmem(found, length, "__global__", 10) && !memmem(found, length, "\"source\"", 8);
}

// The slips that the unexpected text does not show by its start. `complaint` is the problem's detail so far.
static const char *advice_in_context(const char *complaint, char previous, const char *found, size_t length) {
    if (is_bare_kernel(previous, found, length))
        return "Send a kernel as the text of \"source\", or with `gridlens check FILE`.";
    if (strstr(complaint, ": control character") || strstr(complaint, ": unexpected newline"))
        return "Within text, write a line break as \\n and a tab as \\t. Code may also be a list of lines.";
    if ((isdigit((unsigned char)previous) || previous == '"') && strstr(complaint, ": end of file expected"))
        return "CSV and bare columns are not read. Send JSON or .npy, or use `gridlens norm FILE`.";
    if (strstr(complaint, ": invalid escape"))
        return "Within text, write a backslash twice.";
    if (previous == ',' && (*found == ']' || *found == '}'))
        return "Remove the comma before it.";
    if (previous == ',' && isdigit((unsigned char)*found) && strstr(complaint, ": string or '}' expected"))
        return "Put several numbers in square brackets, and leave out separators of thousands.";
    if ((isdigit((unsigned char)*found) || *found == '[') && strstr(complaint, "Expected ',' or"))
        return COMMAS;
    return NULL;
}

void place_advise(problem *fault, char previous, const char *found, size_t length) {
    const char *advice = length > 0 ? advice_in_context(fault->detail, previous, found, length) : NULL;
    for (size_t i = 0; !advice && i < COUNT_OF(slips); i++) {
        size_t size = strlen(slips[i].start);
        advice = size <= length && strncasecmp(found, slips[i].start, size) == 0 ? slips[i].advice : NULL;
    }
    if (advice)
        problem_add(fault, " %s", advice);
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
