// What pasted code takes for granted: nvcc's implicit headers, and the includes that were left behind.
#ifndef GRIDLENS_PTX_SOURCE_PRELUDE_H
#define GRIDLENS_PTX_SOURCE_PRELUDE_H

#include "ptx/source/text.h"

// Adds only what the texts seem to use and do not declare themselves, since each header takes time.
void code_prelude_write(const code_text *const *texts, size_t count, buffer *out);

#endif
