#include "number.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\xE2\x88\x92"

enum { LONGEST_NUMBER = 512 };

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

bool number_read(const char *text, char decimal, cell_number *number) {
    char plain[LONGEST_NUMBER], *out = plain, *end = NULL;
    *number = (cell_number){0};
    if (strlen(text) >= sizeof plain || strpbrk(text, "xX"))
        return false;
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
    errno = 0;
    number->value = strtod(plain, &end);
    number->is_too_large = errno == ERANGE && isinf(number->value);
    return end > plain && !*end;
}
