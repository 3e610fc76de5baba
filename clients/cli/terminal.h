// Writes for a person. Text from files and servers passes through here, so that it cannot steer the terminal.
#ifndef GRIDLENS_CLI_TERMINAL_H
#define GRIDLENS_CLI_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

// Control characters become \xNN, but for line ends and tabs.
void terminal_write(FILE *out, const char *text, size_t length);

// Prints one line. Line ends within it are escaped too, so no text can forge a diagnostic.
PRINTF_LIKE(2) void terminal_line(FILE *out, const char *format, ...);

// Prints a line on standard error after the program's name. Returns false, for the caller to pass on.
PRINTF_LIKE(1) bool terminal_fail(const char *format, ...);

// Gives back the result of an allocation, or ends the program if it failed.
__attribute__((returns_nonnull)) void *terminal_need(void *allocated);

#endif
