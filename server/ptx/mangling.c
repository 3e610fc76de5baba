#include "ptx/mangling.h"

#include "ptx/token.h"

enum { LONGEST_SUFFIX = 24, MOST_SCOPES = 16, MOST_ARGUMENTS = 32 };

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

static const char *const builtin_types[] = {
    ['a' - 'a'] = "signed char",   ['b' - 'a'] = "bool",      ['c' - 'a'] = "char",
    ['d' - 'a'] = "double",        ['f' - 'a'] = "float",     ['h' - 'a'] = "unsigned char",
    ['i' - 'a'] = "int",           ['j' - 'a'] = "unsigned",  ['l' - 'a'] = "long",
    ['m' - 'a'] = "unsigned long", ['s' - 'a'] = "short",     ['t' - 'a'] = "unsigned short",
    ['v' - 'a'] = "void",          ['x' - 'a'] = "long long", ['y' - 'a'] = "unsigned long long"};

// A type is a letter or an identifier, and a number is as in Li32E, Lin1E or Lb1E. Gives NULL for the rest.
static const char *take_argument(arena *memory, const char **rest, const char *end) {
    const char *at = *rest;
    size_t length = 0;
    const char *name = identifier_at(at, end, &length);
    if (name) {
        *rest = name + length;
        return arena_text(memory, name, length);
    }
    if (*at >= 'a' && *at < 'a' + (int)COUNT_OF(builtin_types))
        return builtin_types[*(*rest)++ - 'a'];
    if (*at != 'L' || !at[1] || !strchr("abchijlmstxy", at[1]))
        return NULL;
    const char *digits = at + 2 + (at[2] == 'n');
    length = strspn(digits, "0123456789");
    if (!length || digits[length] != 'E')
        return NULL;
    *rest = digits + length + 1;
    if (at[1] == 'b')
        return *digits == '0' ? "false" : "true";
    return arena_print(memory, "%s%.*s", at[2] == 'n' ? "-" : "", (int)length, digits);
}

static const char *read_arguments(arena *memory, const char *at, const char *end) {
    if (*at++ != 'I')
        return "";
    const char *list = "";
    for (int count = 0; *at != 'E'; count++) {
        const char *argument = count < MOST_ARGUMENTS ? take_argument(memory, &at, end) : NULL;
        if (!argument)
            return NULL;
        list = arena_print(memory, "%s%s%s", list, count ? ", " : "", argument);
    }
    return arena_print(memory, "<%s>", list);
}

mangled_function mangling_read_function(arena *memory, const char *symbol) {
    mangled_function found = {"", symbol, ""};
    if (strncmp(symbol, "_Z", 2) != 0)
        return found;
    bool is_nested = symbol[2] == 'N';
    const char *end = strchr(symbol, 0), *at = symbol + 2 + is_nested, *name = NULL;
    size_t length = 0;
    for (int depth = 0; (is_nested || !depth) && (name = identifier_at(at + (*at == 'L'), end, &length));
         depth++) {
        if (depth == MOST_SCOPES)
            return (mangled_function){"", symbol, ""};
        if (depth && strncmp(found.name, "_GLOBAL__N", 10) != 0 && strncmp(found.name, "_INTERNAL_", 10) != 0)
            found.scope = arena_print(memory, "%s%s::", found.scope, found.name);
        found.name = arena_text(memory, name, length);
        at = name + length;
    }
    found.arguments = read_arguments(memory, at, end);
    return found;
}
