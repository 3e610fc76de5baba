// The main thread's wait: for connections to accept, signals, and refused clients that are still sending.
#ifndef GRIDLENS_HTTP_LISTENER_H
#define GRIDLENS_HTTP_LISTENER_H

#include "http/sockets.h"

#include <signal.h>
#include <sys/socket.h>

// Owns the connection.
typedef void listener_adopter(int connection, bool has_tls, const struct sockaddr *peer, socklen_t length);

// The signals must be blocked in every thread, and the sockets must outlive the listener.
bool listener_start(const socket_list *listening, const sigset_t *signals, listener_adopter *adopt);

// Does what there is to do, after waiting at most `wait_ms` for it. Gives a signal that came, or 0.
int listener_turn(int wait_ms);

// Takes the connections that wait, which closing the sockets would reset.
void listener_take_backlog(void);

// Keeps reading and dropping what a refused client still sends, so that it gets the refusal and not a reset.
// The caller goes on to close its own descriptor. Any thread may call it.
void listener_linger(int connection);

#endif
