// Reads the indices to locate, from words and from standard input.
#ifndef GRIDLENS_CLI_INDICES_H
#define GRIDLENS_CLI_INDICES_H

#include "text.h"

// Writes them as the items of a JSON list, for the server to judge. A word of "-" is standard input. A failure
// is reported.
bool indices_read(text_buffer *items, int count, char **words);

#endif
