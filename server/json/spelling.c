#include "json/spelling.h"

#include "core/array_read.h"

#include <ctype.h>
#include <string.h>

static const char *skip_spaces(const char *at, const char *end) {
    while (at < end && array_is_space(*at))
        at++;
    return at;
}

void spelling_trim(const char **text, size_t *length) {
    const char *end = *text + *length;
    *text = skip_spaces(*text, end);
    *length = (size_t)(end - *text);
    while (*length > 0 && array_is_space((*text)[*length - 1]))
        --*length;
}

static const char *skip_dim3(const char *at, const char *end) {
    return end - at > 4 && memcmp(at, "dim3", 4) == 0 ? skip_spaces(at + 4, end) : at;
}

// Steps over `block` or `block = dim3`. It stops before a function's name, whose arguments are not the sizes.
static const char *skip_declarator(const char *at, const char *end) {
    while (at < end && (isalnum((unsigned char)*at) || *at == '_'))
        at++;
    at = skip_spaces(at, end);
    return at < end && *at == '=' ? skip_dim3(skip_spaces(at + 1, end), end) : at;
}

void spelling_unwrap(const char **text, size_t *length) {
    static const char openings[] = "([{", closings[] = ")]}";
    spelling_trim(text, length);
    const char *close = *text + *length, *open = skip_dim3(*text, close);
    if (open > *text) {
        close -= close[-1] == ';';
        open = skip_declarator(open, close);
    }
    const char *kind = close - open >= 2 && *open ? strchr(openings, *open) : NULL;
    if (!kind || close[-1] != closings[kind - openings])
        return;
    *text = open + 1;
    *length = (size_t)(close - open - 2);
    spelling_trim(text, length);
    *length -= *length > 1 && (*text)[*length - 1] == ',';
}

// Whether a mark stands between a digit and three more. In a list of sizes it counts only before a 0.
static bool has_thousands(const char *text) {
    static const char *const marks[] = {",", ".", " ", "_", "'", "\u00A0", "\u202F", NULL};
    bool is_one_number = !strpbrk(text, "xX([{");
    for (const char *at = text; *at; at++)
        for (const char *const *mark = marks; *mark && decimal_is_digit(*at); mark++)
            if (strncmp(at + 1, *mark, strlen(*mark)) == 0 &&
                strspn(at + 1 + strlen(*mark), "0123456789") == 3 &&
                (is_one_number || at[1 + strlen(*mark)] == '0'))
                return true;
    return false;
}

void spelling_advise(problem *fault, const char *text) {
    problem_add(fault, " \"%.60s\" is not read.%s", text,
                strstr(text, "<<<")     ? " Of <<<4, 256>>>, give 4 as \"grid\" and 256 as \"block\"."
                : has_thousands(text)   ? " Leave out separators of thousands."
                : strpbrk(text, "*/^+") ? " Work out any arithmetic but a shift, such as 1<<20."
                                        : "");
}
