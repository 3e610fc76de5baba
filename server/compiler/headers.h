// The headers that code can include: the built-in ones, and the toolkit's folders.
#ifndef GRIDLENS_COMPILER_HEADERS_H
#define GRIDLENS_COMPILER_HEADERS_H

#include <limits.h>
#include <stddef.h>

enum { HEADERS_MOST_FOLDERS = 8, HEADERS_MOST_BUILT_IN = 256 };

typedef struct {
    const char *names[HEADERS_MOST_BUILT_IN], *texts[HEADERS_MOST_BUILT_IN];
    int count, users_count; // the rest are for generated kernels

    char folders[HEADERS_MOST_FOLDERS][PATH_MAX]; // absolute, and without links
    size_t folder_count;
} header_set;

// `headers` starts zeroed.
void headers_find(header_set *headers);

#endif
