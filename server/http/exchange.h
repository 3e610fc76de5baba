// Each request's life, from its head to its last byte, as libmicrohttpd's callbacks.
#ifndef GRIDLENS_HTTP_EXCHANGE_H
#define GRIDLENS_HTTP_EXCHANGE_H

#include "http/admit.h"

// `served` is the site. Each connection's socket context is its caller.
enum MHD_Result exchange_step(void *served, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *data, size_t *length,
                              void **state);
void exchange_end(void *unused, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode why);

// Until this is called, requests that need the backends wait. They are refused if those did not open.
void exchanges_let_in(bool has_backends);

unsigned exchanges_open(void);

// Ends the long jobs, and returns once no connection is paused or can be again. Call exchanges_let_in first.
void exchanges_cancel(void);

#endif
