// A diagnostic is a line such as `source.cu(3): warning #175-D: words`, and then more lines: the source, a
// caret under the place, notes, and the templates that were being instantiated.
#include "ptx/source/log.h"

#include "base/macros.h"
#include "ptx/compiler.h"

#include <stdlib.h>
#include <string.h>

enum { ECHO_INDENT = 2 };

static log_span take_line(const char **log) {
    log_span line = {*log, (int)strcspn(*log, "\n")};
    *log += line.length + ((*log)[line.length] == '\n');
    return line;
}

static const char *find(log_span span, const char *text) {
    return memmem(span.start, (size_t)span.length, text, strlen(text));
}

static log_span span_from(log_span line, const char *start) {
    return (log_span){start, line.length - (int)(start - line.start)};
}

static bool read_head(log_span line, diagnostic *found) {
    static const char *const severities[] = {"error", "catastrophic error", "internal error", "warning"};
    const char *colon = line.start[0] == ' ' ? NULL : find(line, ": ");
    size_t i = 0;
    while (colon && i < COUNT_OF(severities) && strncmp(colon + 2, severities[i], strlen(severities[i])) != 0)
        i++;
    const char *words = colon && i < COUNT_OF(severities) ? find(span_from(line, colon + 2), ": ") : NULL;
    if (!words)
        return false;
    const char *after = colon + 2 + strlen(severities[i]);
    *found = (diagnostic){.is_error = colon[2] != 'w',
                          .number = strncmp(after, " #", 2) == 0 ? strtol(after + 2, NULL, 10) : 0,
                          .file = {line.start, 0},
                          .words = span_from(line, words + 2)};
    const char *bracket = memrchr(line.start, '(', (size_t)(colon - line.start));
    if (bracket) {
        found->file.length = (int)(bracket - line.start);
        found->line = strtoull(bracket + 1, NULL, 10);
    }
    return true;
}

static void read_detail(log_span line, diagnostic *found) {
    int indent = (int)strspn(line.start, " \t");
    if (indent >= ECHO_INDENT && indent == line.length - 1 && line.start[indent] == '^' && !found->column)
        found->column = (uint64_t)indent - ECHO_INDENT + 1;
    const char *place = find(line, " at line ");
    char *rest = NULL;
    uint64_t number = place ? strtoull(place + strlen(" at line "), &rest, 10) : 0;
    if (number && !found->source_line && find(span_from(line, rest), " of " COMPILER_SOURCE_NAME))
        found->source_line = number;
}

bool compiler_log_next(const char **log, diagnostic *found) {
    while (**log) {
        if (!read_head(take_line(log), found))
            continue;
        diagnostic next;
        for (const char *rest = *log; *rest && *rest != '\n'; *log = rest) {
            log_span line = take_line(&rest);
            if (read_head(line, &next))
                break;
            read_detail(line, found);
        }
        return true;
    }
    return false;
}

bool compiler_log_next_entry(const char **ptx, log_span *symbol) {
    while (**ptx) {
        log_span line = take_line(ptx);
        const char *entry = line.start[0] == '.' && !find(line, ".extern") ? find(line, ".entry ") : NULL;
        if (entry) {
            symbol->start = entry + strlen(".entry ");
            symbol->length = (int)strcspn(symbol->start, "( \n");
            return true;
        }
    }
    return false;
}

bool log_span_is(log_span span, const char *text) {
    return (size_t)span.length == strlen(text) && find(span, text);
}

bool log_span_holds(log_span span, const char *text) {
    return find(span, text) != NULL;
}

void log_span_quote(problem *fault, log_span words) {
    problem_add(fault, "%.*s%s", MIN(words.length, LOG_LONGEST_QUOTE), words.start,
                words.length > LOG_LONGEST_QUOTE ? "..." : ".");
}
