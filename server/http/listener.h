// The listening socket, and the loop that hands its connections on until a signal says to stop.
#ifndef GRIDLENS_HTTP_LISTENER_H
#define GRIDLENS_HTTP_LISTENER_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>

// Binds `address` (HOST:PORT, HOST or PORT), which must be loopback's. Writes its URL, with the port that it
// got. Gives the socket, or logs why not and gives -1.
int listener_open(const char *address, char *url, size_t url_capacity);

// Blocks SIGTERM and SIGINT, for listener_run to take. Call it before any thread starts.
bool listener_block_signals(void);

// `adopt` owns each connection that it is given. Returns at the first signal, with the socket closed.
void listener_run(int listening, void (*adopt)(int connection, const struct sockaddr *peer, socklen_t length));

// Keeps reading and dropping what a refused client still sends, so that it gets the refusal and not a reset.
// The caller goes on to close its own descriptor. Any thread may call it.
void listener_linger(int connection);

#endif
