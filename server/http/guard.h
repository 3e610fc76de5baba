// Keeps other sites' pages from using a browser to reach the daemon.
#ifndef GRIDLENS_HTTP_GUARD_H
#define GRIDLENS_HTTP_GUARD_H

#include "base/problem.h"

#include <sys/socket.h>

// Headers that are absent are NULL.
typedef struct {
    const char *path, *host, *origin, *fetch_site;
    bool is_any_host; // a page that rebinds its name has no token, and cannot reach a Unix socket
} guard_request;

bool guard_is_loopback(const struct sockaddr *address);

// Of the http:// or https:// that an origin begins with, or 0.
size_t guard_scheme_length(const char *origin);

// `allowed` is a comma-separated list of origins, or NULL.
bool guard_is_listed(const char *allowed, const char *origin);
bool guard_admit(const guard_request *asked, const char *allowed, problem *fault);

#endif
