// Small text files that the operator provides.
#ifndef GRIDLENS_BASE_TEXTFILE_H
#define GRIDLENS_BASE_TEXTFILE_H

#include "base/buffer.h"

// Reads all of it but a byte order mark into an empty buffer, which the caller frees. Logs why if it fails.
bool textfile_read(const char *path, buffer *text);

#endif
