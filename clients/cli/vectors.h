// Readies a file of vectors for the server: .npy and JSON go as they are, and CSV becomes JSON.
#ifndef GRIDLENS_CLI_VECTORS_H
#define GRIDLENS_CLI_VECTORS_H

#include "input.h"

// The values of --columns, --decimal and --header, or NULL.
typedef struct {
    const char *columns, *decimal, *header;
} vectors_options;

// May replace the file's bytes. Whatever could be read in two ways is reported, and not guessed.
bool vectors_prepare(input *file, const vectors_options *options, bool *is_npy);

#endif
