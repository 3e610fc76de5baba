// The process's HTTP server: libmicrohttpd's threads, for plain connections and for those with TLS.
#ifndef GRIDLENS_HTTP_SERVER_H
#define GRIDLENS_HTTP_SERVER_H

#include "http/admit.h"
#include "http/sockets.h"
#include "http/tls.h"

// What these point to must outlive the server.
typedef struct {
    site served;
    const socket_list *listening;
    const tls_identity *identity;
    unsigned threads, timeout_s;
} server_settings;

// Stop it even if this fails.
bool server_start(server_settings *settings);

// Takes over an accepted connection.
void server_adopt(int connection, bool has_tls, const struct sockaddr *peer, socklen_t length);

// Cancels the requests under way, and closes every connection.
void server_stop(void);

#endif
