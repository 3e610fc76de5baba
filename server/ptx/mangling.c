#include "ptx/mangling.h"

#include "ptx/token.h"

enum { LONGEST_SUFFIX = 24 };

// Reads a length and that many letters, as in 4tile. Gives their start, or NULL.
static const char *identifier_at(const char *at, const char *end, size_t *length) {
    const char *start = at;
    for (*length = 0; token_is_digit(*at) && at - start < 6; at++)
        *length = *length * 10 + (size_t)(*at - '0');
    return *length && *start != '0' && !token_is_digit(*at) && *length <= (size_t)(end - at) ? at : NULL;
}

// The E that closes a nested name, and the numbers that tell equal names apart: _0, __12_ and $0.
static bool is_suffix(const char *at, const char *end) {
    at += *at == 'E';
    return at == end || (end - at <= LONGEST_SUFFIX && !token_is_digit(*at) && !at[strspn(at, "_$0123456789")]);
}

// A variable of a function or a template follows the E that closes it. What lies before needs a whole
// demangler.
static const char *after_enclosure(const char *symbol, const char *end, size_t *length) {
    for (const char *at = symbol; (at = strchr(at, 'E')); at++) {
        const char *name = identifier_at(at + 1, end, length);
        bool numbers_lambda = name && *length == 1 && *name == '_';
        if (name && !numbers_lambda && is_suffix(name + *length, end))
            return name;
    }
    return NULL;
}

static const char *after_namespaces(const char *at, const char *end, size_t *length, const char **rest) {
    const char *name = NULL;
    size_t next_length = 0;
    for (const char *next; (next = identifier_at(at + (*at == 'L'), end, &next_length)); at = name + *length) {
        name = next;
        *length = next_length;
    }
    *rest = at;
    return name;
}

const char *mangling_source_name(arena *memory, const char *symbol) {
    if (strncmp(symbol, "_Z", 2) != 0)
        return symbol;
    const char *end = strchr(symbol, 0), *rest = NULL;
    size_t length = 0, inner_length = 0;
    const char *name = after_namespaces(symbol + (symbol[2] == 'N' ? 3 : 2), end, &length, &rest);
    if (name && is_suffix(rest, end))
        return arena_text(memory, name, length);
    const char *inner = after_enclosure(rest, end, &inner_length);
    if (inner)
        return arena_text(memory, inner, inner_length);
    bool has_arguments_or_tag = *rest == 'I' || *rest == 'B';
    return name && has_arguments_or_tag ? arena_text(memory, name, length) : symbol;
}

const char *mangling_function_name(arena *memory, const char *symbol) {
    if (strncmp(symbol, "_Z", 2) != 0)
        return symbol;
    const char *end = strchr(symbol, 0), *rest = NULL;
    size_t length = 0;
    const char *name = symbol[2] == 'N' ? after_namespaces(symbol + 3, end, &length, &rest)
                                        : identifier_at(symbol + 2 + (symbol[2] == 'L'), end, &length);
    return name ? arena_text(memory, name, length) : symbol;
}
