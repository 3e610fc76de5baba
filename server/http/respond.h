// Writes responses: a request's reply, or its problem document.
#ifndef GRIDLENS_HTTP_RESPOND_H
#define GRIDLENS_HTTP_RESPOND_H

#include "http/admit.h"

// Queues the request's started reply. `pull` is called with `context` for one that is not whole.
enum MHD_Result respond_reply(struct MHD_Connection *connection, const request *call, const request_head *head,
                              MHD_ContentReaderCallback pull, void *context);
enum MHD_Result respond_problem(struct MHD_Connection *connection, const request *call,
                                const request_head *head);
enum MHD_Result respond_preflight(struct MHD_Connection *connection, const request *call,
                                  const request_head *head);

// libmicrohttpd cannot reply in the middle of an upload, so this writes to the socket. Close the connection
// after.
void respond_problem_now(const caller *peer, const request *call, const request_head *head);

#endif
