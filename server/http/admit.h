// Judges a request by its head alone: who asks, for which route, and with how large a body.
#ifndef GRIDLENS_HTTP_ADMIT_H
#define GRIDLENS_HTTP_ADMIT_H

#include "http/caller.h"
#include "http/request.h"

enum { SITE_MOST_ROUTES = 31, REQUEST_ID_BYTES = 65 };

typedef struct {
    const route *const *routes; // ends in NULL
    const char *allowed_origins;
    bool has_tokens;
} site;

typedef struct {
    const char *path, *method;
} request_line;

typedef struct {
    char id[REQUEST_ID_BYTES];
    const char *method; // a known one, or "-"
    size_t route_number;
    share *user;
    const char *origin;      // if it is a listed one
    uint64_t expected_bytes; // 0 if there is no body or its length is unknown
    bool is_length_unknown, awaits_continue, is_preflight;
    bool is_counted; // among the user's requests in flight
} request_head;

// Whether a path needs the backends, and a token where there are tokens. Probes and static pages need neither.
bool admit_is_private(const char *path);

// Always fills in `head`. On success its user is the thread's current one, and the request has its route and is
// ready for its body.
bool admit_request(const site *served, struct MHD_Connection *connection, const caller *peer, request_line line,
                   request *call, request_head *head);

// Refuses a body of this length if it is past the limit.
bool admit_length(uint64_t bytes, problem *fault);

#endif
