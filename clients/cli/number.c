#include "number.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\xE2\x88\x92"

enum { LONGEST_NUMBER = 512, LONGEST_PLAIN_NUMBER = 200 };

// Whether the mark at `at` follows a group of up to three digits, and has three more after it.
static bool is_between_groups(const char *text, const char *at) {
    const char *first = text + strcspn(text, DIGITS);
    size_t leading = strspn(first, DIGITS);
    return at > first && *first != '0' && leading <= 3 && strspn(at + 1, DIGITS) == 3 && at[4] != 'e' &&
           at[4] != 'E';
}

// The bytes of a French or Swiss separator of thousands at `at`, or 0.
static size_t separator_length(const char *text, const char *at) {
    static const char *const separators[] = {"\u00A0", "\u202F", "'", "\u2019", NULL};
    for (const char *const *each = separators; *each; each++) {
        size_t length = strlen(*each);
        if (strncmp(at, *each, length) == 0 && is_between_groups(text, at + length - 1))
            return length;
    }
    return 0;
}

// Rewrites a number as strtod reads it: with a hyphen and a point, and without separators of thousands.
static bool simplify(const char *text, char decimal, cell_number *number, char *out) {
    if (strncmp(text, MINUS_SIGN, strlen(MINUS_SIGN)) == 0) {
        *out++ = '-';
        text += strlen(MINUS_SIGN);
    }
    const char *point = strrchr(text, '.'), *comma = strrchr(text, ',');
    bool has_both = point && comma; // as in 1,234.5, where the last is the decimal mark
    if (has_both && !decimal)
        decimal = *MAX(point, comma);
    for (const char *at = text; *at; at++) {
        size_t skipped = number->mark || isdigit((unsigned char)*at) ? 0 : separator_length(text, at);
        if (skipped) {
            at += skipped - 1;
        } else if (*at != '.' && *at != ',') {
            *out++ = *at;
        } else if (!number->mark && (!decimal || *at == decimal)) {
            *out++ = '.';
            number->mark = *at;
            number->may_be_group = !has_both && is_between_groups(text, at);
        } else if (number->mark || !is_between_groups(text, at)) {
            return false;
        }
    }
    *out = '\0';
    return true;
}

static bool read_any(const char *text, char decimal, cell_number *number, text_buffer *json) {
    char simple[LONGEST_NUMBER], *end = NULL;
    if (strlen(text) >= sizeof simple || strpbrk(text, "xX") || !simplify(text, decimal, number, simple))
        return false;
    errno = 0;
    double value = strtod(simple, &end);
    number->is_too_large = errno == ERANGE && isinf(value);
    if (end == simple || *end)
        return false;
    snprintf(simple, sizeof simple, "%.17g", value);
    text_add(json, span_of(isfinite(value) ? simple
                           : isnan(value)  ? "NaN"
                           : value > 0     ? "Infinity"
                                           : "-Infinity"));
    return true;
}

static const char *skip_digits(const char *at) {
    while (*at >= '0' && *at <= '9')
        at++;
    return at;
}

// Most cells are JSON but for their mark, and too short to overflow. The server converts those far faster than
// strtod does, and rounds them only once for float32.
static bool copy_plain(const char *text, char decimal, cell_number *number, text_buffer *json) {
    text += *text == '+' && text[1] != '-';
    const char *first = text + (*text == '-'), *mark = skip_digits(first), *end = mark;
    if (mark == first || (*first == '0' && mark > first + 1))
        return false;
    if ((decimal ? *mark == decimal : *mark == '.' || *mark == ',') && isdigit((unsigned char)mark[1]))
        end = skip_digits(mark + 1);
    bool has_mark = end > mark;
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        end = skip_digits(exponent);
        if (end == exponent || (end > exponent + 2 && exponent[-1] != '-'))
            return false;
    }
    size_t length = (size_t)(end - text);
    if (*end || length > LONGEST_PLAIN_NUMBER)
        return false;
    char *copy = memcpy(text_extend(json, length), text, length);
    if (has_mark) {
        copy[mark - text] = '.';
        *number = (cell_number){*mark, end == mark + 4 && is_between_groups(text, mark), false};
    }
    return true;
}

bool number_read(const char *text, char decimal, cell_number *number, text_buffer *json) {
    *number = (cell_number){0};
    return copy_plain(text, decimal, number, json) || read_any(text, decimal, number, json);
}

bool number_is_valid(const char *text, char decimal) {
    text_buffer unused = {0};
    bool is_valid = number_read(text, decimal, &(cell_number){0}, &unused);
    free(unused.data);
    return is_valid;
}
