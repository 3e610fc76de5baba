// Reads what NVRTC reports: the diagnostics in its log, and the kernels in its PTX.
#ifndef GRIDLENS_PTX_SOURCE_LOG_H
#define GRIDLENS_PTX_SOURCE_LOG_H

#include "base/problem.h"

enum { LOG_LONGEST_QUOTE = 400 };

// Part of either text.
typedef struct {
    const char *start;
    int length;
} log_span;

typedef struct {
    bool is_error;
    long number;           // of a warning
    log_span file;         // empty at the end of the source, and where the compiler names none
    uint64_t line, column; // the column counts bytes from 1. Either is 0 if it is not known
    uint64_t source_line;  // for one in a header's template: the user's line that led there, or 0
    log_span words;
} diagnostic;

// Moves `log` past the next error or warning. Fails at the end.
bool compiler_log_next(const char **log, diagnostic *found);

// Moves `ptx` past the head of the next kernel that it defines. Fails at the end.
bool compiler_log_next_entry(const char **ptx, log_span *symbol);

bool log_span_is(log_span span, const char *text);
bool log_span_holds(log_span span, const char *text);

// Ends a sentence of the detail with the span, or with its beginning if it is long.
void log_span_quote(problem *fault, log_span words);

#endif
