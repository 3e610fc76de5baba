#include "terminal.h"

#include "commands.h"

#include <stdarg.h>
#include <stdlib.h>

static void write_escaped(FILE *out, const char *text, size_t length, bool keeps_lines) {
    const unsigned char *bytes = (const unsigned char *)text;
    size_t written = 0;
    for (size_t at = 0; at < length; at++) {
        // U+0080 to U+009F are controls too.
        bool is_wide = bytes[at] == 0xC2 && at + 1 < length && bytes[at + 1] >> 5 == 4;
        bool is_kept = bytes[at] == '\t' || (keeps_lines && bytes[at] == '\n');
        if (!is_wide && (is_kept || (bytes[at] >= ' ' && bytes[at] != 0x7F)))
            continue;
        fwrite(text + written, 1, at - written, out);
        at += is_wide;
        fprintf(out, "\\x%02x", bytes[at]);
        written = at + 1;
    }
    fwrite(text + written, 1, length - written, out);
}

// Without an early exit, the compiler makes this take many bytes at a time.
static bool is_plain_ascii(const unsigned char *bytes, size_t length) {
    unsigned char others = 0;
    for (size_t at = 0; at < length; at++)
        others |= (unsigned char)((bytes[at] >= 0x7F) | ((bytes[at] < ' ') & (bytes[at] != '\n')));
    return !others;
}

void terminal_write(FILE *out, const char *text, size_t length) {
    if (is_plain_ascii((const unsigned char *)text, length))
        fwrite(text, 1, length, out);
    else
        write_escaped(out, text, length, true);
}

static void print_line(FILE *out, const char *format, va_list arguments) {
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    write_escaped(out, terminal_need(length < 0 ? NULL : text), (size_t)length, false);
    fputc('\n', out);
    free(text);
}

void terminal_line(FILE *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_line(out, format, arguments);
    va_end(arguments);
}

bool terminal_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("gridlens: ", stderr);
    print_line(stderr, format, arguments);
    va_end(arguments);
    return false;
}

void *terminal_need(void *allocated) {
    if (allocated)
        return allocated;
    fputs("gridlens: Out of memory.\n", stderr);
    exit(STATUS_FAILURE);
}
