// Takes in a request's query and body, and ends with its fields checked and its bulk data stored.
// A function that fails sets the request's fault.
#ifndef GRIDLENS_HTTP_INTAKE_H
#define GRIDLENS_HTTP_INTAKE_H

#include "http/request.h"

// Adds one query parameter. `value` may be NULL.
bool intake_add_parameter(request *call, const char *name, size_t name_length, const char *value,
                          size_t length);

// Call it after the last parameter. `expected_bytes` is 0 if unknown.
bool intake_begin(request *call, const char *content_type, uint64_t expected_bytes);

// Never waits. Afterwards, pause the body while the request's loader is full.
bool intake_feed(request *call, const char *data, size_t length);

// Waits for the conversions under way, and does the last ones.
bool intake_finish(request *call, bool has_body);

#endif
