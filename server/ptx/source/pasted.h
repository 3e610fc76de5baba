// Undoes what editors, browsers, chat programs and notebooks do to code. Lines keep their numbers.
#ifndef GRIDLENS_PTX_SOURCE_PASTED_H
#define GRIDLENS_PTX_SOURCE_PASTED_H

#include "base/buffer.h"

// Adds the text with plain line ends and spaces, and without colours and the characters that have no width.
void pasted_clean(const char *original, buffer *out);

// Gives the length of the Markdown or notebook mark at `at`, or 0: backticks, a fence with its language, or a
// line such as `%%writefile a.cu`.
size_t pasted_mark_length(const char *at, bool begins_line);

// Cleans PTX, and erases the marks that begin its lines.
void pasted_clean_ptx(const char *original, buffer *out);

#endif
