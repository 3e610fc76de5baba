// Keeps other sites' pages from using a browser to reach the daemon.
#ifndef GRIDLENS_HTTP_GUARD_H
#define GRIDLENS_HTTP_GUARD_H

#include "base/problem.h"

#include <sys/socket.h>

// Headers that are absent are NULL.
typedef struct {
    const char *path, *host, *origin, *fetch_site;
} guard_request;

bool guard_is_loopback(const struct sockaddr *address);

// `allowed` is a comma-separated list of origins, or NULL.
bool guard_is_listed(const char *allowed, const char *origin);
bool guard_admit(const guard_request *asked, const char *allowed, problem *fault);

#endif
