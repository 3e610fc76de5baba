#include "input.h"

#include "terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { PIECE_BYTES = 1 << 16 };

static bool read_stream(input *file, int descriptor) {
    text_buffer text = {0};
    ssize_t got = 0;
    do {
        got = read(descriptor, text_extend(&text, PIECE_BYTES), PIECE_BYTES);
        text.length -= PIECE_BYTES - (size_t)MAX(got, 0);
    } while (got > 0);
    *file = (input){file->name, text.data, text.length, false};
    return got == 0;
}

static bool read_descriptor(input *file, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode) || status.st_size == 0 || lseek(descriptor, 0, SEEK_CUR) != 0)
        return read_stream(file, descriptor);
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
    if (data != MAP_FAILED)
        *file = (input){file->name, data, (size_t)status.st_size, true};
    return file->is_mapped;
}

bool input_read(input *file, const char *path) {
    bool is_standard = strcmp(path, "-") == 0;
    file->name = is_standard ? "<stdin>" : path;
    int descriptor = is_standard ? STDIN_FILENO : open(path, O_RDONLY);
    bool ok = (descriptor >= 0 && read_descriptor(file, descriptor)) ||
              terminal_fail("Cannot read %s: %s.", file->name, strerror(errno));
    if (!is_standard && descriptor >= 0)
        close(descriptor);
    return ok;
}

bool input_starts_with(const input *file, const char *start) {
    return file->length >= strlen(start) && memcmp(file->data, start, strlen(start)) == 0;
}

span input_after_mark(const input *file) {
    size_t skipped = input_starts_with(file, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return (span){file->data + skipped, file->length - skipped};
}

bool input_require_text(const input *file, const char *advice) {
    if (input_starts_with(file, "\xFF\xFE") || input_starts_with(file, "\xFE\xFF"))
        return terminal_fail("%s is UTF-16. Save it as UTF-8.", file->name);
    return !memchr(file->data, '\0', file->length) ||
           terminal_fail("%s is not UTF-8 text. %s", file->name, advice);
}

bool input_is_named(const char *name, const char *ending) {
    return strlen(name) >= strlen(ending) && strcasecmp(name + strlen(name) - strlen(ending), ending) == 0;
}

void input_free(input *file) {
    if (file->is_mapped)
        munmap(file->data, file->length);
    else
        free(file->data);
    *file = (input){.name = file->name};
}
