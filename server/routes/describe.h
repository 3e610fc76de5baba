// Reads the subject of a request: a scheme, a formula or a kernel.
#ifndef GRIDLENS_ROUTES_DESCRIBE_H
#define GRIDLENS_ROUTES_DESCRIBE_H

#include "engine/code/subject.h"
#include "http/request.h"

#define CODE_FIELDS "index", "code", "params", "source", "ptx", "kernel", "args", "shared_bytes"

// Whether the request has any of those.
bool describe_has_code(const request *call);

// Compiles the subject if it must, and places the job. The caller frees `about`, even after a failure.
bool describe_subject(request *call, const layout *launch, subject *about);

// Reads `buffer`, which only a kernel with several needs.
bool describe_buffer(request *call, const subject *about, uint32_t *memory);

// Counts the time since the subject was described as computing, and settles its backend.
bool describe_finish(request *call, subject *about);

#endif
