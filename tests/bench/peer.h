// The libmicrohttpd set-up that the wire and the simdjson peer share.
#ifndef GRIDLENS_BENCH_PEER_H
#define GRIDLENS_BENCH_PEER_H

#include <microhttpd.h>

#ifdef __cplusplus
extern "C" {
#endif

// Serves on a free loopback port, which it announces on standard error, until the process is killed.
int peer_serve(MHD_AccessHandlerCallback handler);

// The data must stay as it is until the connection's next request.
enum MHD_Result peer_reply(struct MHD_Connection *connection, unsigned status, void *data, size_t length);

#ifdef __cplusplus
}
#endif

#endif
