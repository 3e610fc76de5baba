// A copy of the toolkit's headers in memory, for systems without Landlock, where a compile may open no file.
#ifndef GRIDLENS_COMPILER_SNAPSHOT_H
#define GRIDLENS_COMPILER_SNAPSHOT_H

#include "compiler/headers.h"

#include <sys/stat.h>

enum { SNAPSHOT_LARGEST_FILE = 4 << 20 };

// Call once, before any child is forked.
void snapshot_take(const header_set *headers);

// These take a path with no "." or ".." in it, and give what the system call would. A signal handler may call
// them.
long snapshot_open(const char *path);
long snapshot_stat(const char *path, struct stat *status);

#endif
