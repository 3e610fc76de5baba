// A kernel's report names it, and then has a line about its frame and one that begins with its registers.
#include "ptx/source/report.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define HEAD "Compiling entry function '"
#define LAST_LINE ": Used "

// The number before these words, or 0.
static uint64_t figure(const char *start, const char *end, const char *words) {
    const char *at = memmem(start, (size_t)(end - start), words, strlen(words));
    while (at && at > start && isdigit((unsigned char)at[-1]))
        at--;
    return at ? strtoull(at, NULL, 10) : 0;
}

kernel_reports compiler_report_read(arena *memory, const char *log) {
    kernel_reports reports = {0};
    for (const char *head = strstr(log, HEAD), *next; head; head = next) {
        const char *symbol = head + strlen(HEAD);
        next = strstr(symbol, HEAD);
        const char *used =
            memmem(symbol, next ? (size_t)(next - symbol) : strlen(symbol), LAST_LINE, strlen(LAST_LINE));
        if (!used)
            continue;
        const char *end = strchrnul(used, '\n');
        kernel_report found = {
            arena_text(memory, symbol, strcspn(symbol, "'\n")),
            figure(used, end, " registers"),
            figure(used, end, " barriers"),
            figure(used, end, " bytes smem"),
            MAX(figure(symbol, used, " bytes stack frame"), figure(used, end, " bytes cumulative stack size")),
            figure(symbol, used, " bytes spill stores"),
            figure(symbol, used, " bytes spill loads")};
        LIST_ADD(memory, reports, found);
    }
    return reports;
}

// From the end, because the source's own #pragma message lines come before the assembler's and can imitate
// them.
kernel_report compiler_report_find(arena *memory, const kernel_reports *reports, const char *symbol) {
    for (uint32_t i = reports->count; i-- > 0;)
        if (strcmp(reports->items[i].symbol, symbol) == 0)
            return reports->items[i];
    problem_at(memory->fault, PROBLEM_COMPILE_ERROR, "/source", "The assembler reported nothing for %.200s.",
               symbol);
    arena_refuse(memory);
}
