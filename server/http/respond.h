// Writes responses: a request's reply, or its problem document.
#ifndef GRIDLENS_HTTP_RESPOND_H
#define GRIDLENS_HTTP_RESPOND_H

#include "http/request.h"

#include <microhttpd.h>

// `origin` is the listed origin that may read the response, or NULL.

// Queues the request's started reply. `pull` is called with `context` for one that is not whole.
enum MHD_Result respond_reply(struct MHD_Connection *connection, const request *call, const char *origin,
                              MHD_ContentReaderCallback pull, void *context);
enum MHD_Result respond_problem(struct MHD_Connection *connection, const request *call, const char *origin);
enum MHD_Result respond_preflight(struct MHD_Connection *connection, const request *call, const char *origin);

// libmicrohttpd cannot reply in the middle of an upload, so this writes to the socket. Close the connection
// after.
void respond_problem_now(int socket, const request *call, const char *origin);

#endif
