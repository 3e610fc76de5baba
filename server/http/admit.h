// Judges a request by its head alone: who asks, for which route, and with how large a body.
#ifndef GRIDLENS_HTTP_ADMIT_H
#define GRIDLENS_HTTP_ADMIT_H

#include "http/request.h"

#include <microhttpd.h>

typedef struct {
    const route *const *routes; // ends in NULL
    const char *allowed_origins;
} site;

typedef struct {
    const char *origin;      // if it is a listed one
    uint64_t expected_bytes; // 0 if there is no body or its length is unknown
    bool is_length_unknown, awaits_continue, is_preflight;
} request_head;

// Always fills in `head`. On success the request has its route and is ready for its body.
bool admit_request(const site *served, struct MHD_Connection *connection, const char *path, const char *method,
                   request *call, request_head *head);

// Refuses a body of this length if it is past the limit.
bool admit_length(uint64_t bytes, problem *fault);

#endif
