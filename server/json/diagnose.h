// Says what is wrong with a segment that did not convert. The converters only know that something is.
#ifndef GRIDLENS_JSON_DIAGNOSE_H
#define GRIDLENS_JSON_DIAGNOSE_H

#include "json/segment.h"

// Bad syntax anywhere in the segment outranks a value that is well formed but unusable. Always returns false.
bool diagnose_segment(const segment *piece, problem *fault);

#endif
