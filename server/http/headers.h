// Collects the request headers that matter, and refuses a head that a proxy could read in another way.
#ifndef GRIDLENS_HTTP_HEADERS_H
#define GRIDLENS_HTTP_HEADERS_H

#include "base/problem.h"

#include <microhttpd.h>

// Those that are absent are NULL. The text is libmicrohttpd's, and lasts as long as the request.
typedef struct {
    const char *host, *authorization, *origin, *fetch_site, *accept, *expect, *request_id, *request_timeout;
    const char *content_type, *content_length, *content_encoding, *transfer_encoding;
} request_headers;

// Always fills in `found`, which is zeroed. After a failure nothing more on the connection can be trusted.
bool headers_read(struct MHD_Connection *connection, bool is_http_1_0, request_headers *found, problem *fault);

#endif
