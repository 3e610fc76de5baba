#include "base/textfile.h"

#include "base/log.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { MOST_BYTES = 4 << 20 };

// Gives why it failed, or NULL.
static const char *read_all(FILE *file, buffer *text) {
    while (!feof(file)) {
        char part[4096];
        size_t length = fread(part, 1, sizeof part, file), mark = strlen(BYTE_ORDER_MARK);
        size_t skipped = !text->data && length >= mark && memcmp(part, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
        buffer_add(text, part + skipped, length - skipped);
        if (ferror(file) || text->failed)
            return strerrordesc_np(errno);
        if (memchr(part, '\0', length))
            return "it is not text in UTF-8";
        if (text->length > MOST_BYTES)
            return "it is larger than 4 MiB";
    }
    return NULL;
}

bool textfile_read(const char *path, buffer *text) {
    FILE *file = fopen(path, "re");
    const char *reason = file ? read_all(file, text) : strerrordesc_np(errno);
    if (reason)
        log_line("cannot read %s: %s", path, reason);
    if (file)
        fclose(file);
    return !reason;
}
