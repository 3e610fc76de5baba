#include "walk.h"

#include <limits.h>

enum { SEPARATOR = 1, MARK };

static const char kinds[UCHAR_MAX + 1] = {
    [' '] = SEPARATOR, ['\t'] = SEPARATOR, ['\r'] = SEPARATOR, ['\n'] = SEPARATOR,
    [','] = SEPARATOR, [':'] = SEPARATOR,  ['['] = MARK,       [']'] = MARK,
    ['{'] = MARK,      ['}'] = MARK,       ['"'] = MARK,       ['\0'] = MARK};

static const char *skip_separators(const char *at) {
    while (kinds[(unsigned char)*at] == SEPARATOR)
        at++;
    return at;
}

void walk_open(walk *json, char opening) {
    json->at = skip_separators(json->at);
    json->is_lost |= *json->at != opening;
    json->at += !json->is_lost;
}

bool walk_has_more(walk *json) {
    json->at = skip_separators(json->at);
    json->is_lost |= !*json->at;
    bool is_closed = *json->at == ']' || *json->at == '}';
    json->at += is_closed;
    return !is_closed && !json->is_lost;
}

// Gives the closing quote, or the end of the text.
static const char *string_end(const char *at) {
    for (at++; *at && *at != '"'; at++)
        at += *at == '\\' && at[1];
    return at;
}

span walk_name(walk *json) {
    const char *start = json->at, *end = *start == '"' ? string_end(start) : start;
    json->is_lost |= *end != '"';
    if (json->is_lost)
        return span_of("");
    json->at = end + 1;
    return (span){start + 1, (size_t)(end - start - 1)};
}

span walk_value(walk *json) {
    const char *start = skip_separators(json->at), *at = start;
    while (!kinds[(unsigned char)*at])
        at++;
    for (long depth = 0; at == start || depth > 0; at++) {
        at = *at == '"' ? string_end(at) : at;
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        if (!*at || depth < 0) {
            json->is_lost = true;
            return span_of("");
        }
    }
    json->at = at;
    return (span){start, (size_t)(at - start)};
}
