// The process's one HTTP server: libmicrohttpd's threads, and each request's life from its head to its last
// byte.
#ifndef GRIDLENS_HTTP_SERVER_H
#define GRIDLENS_HTTP_SERVER_H

#include "http/admit.h"

// The site must outlive the server.
bool server_start(const site *served, unsigned threads, unsigned timeout_s);

// Takes over an accepted connection.
void server_adopt(int connection, const struct sockaddr *peer, socklen_t length);

// Gives requests under way a few seconds to finish, then closes every connection.
void server_stop(void);

#endif
