// The listening sockets. They are opened once, and outlive each serving process.
#ifndef GRIDLENS_HTTP_SOCKETS_H
#define GRIDLENS_HTTP_SOCKETS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/un.h>

enum { SOCKETS_MOST = 8 };

typedef struct {
    int descriptor;                                      // -1 once closed
    bool has_tls, is_public;                             // public is beyond loopback
    char path[sizeof((struct sockaddr_un){0}.sun_path)]; // of a Unix socket, or else empty
    char url[128];                                       // with the port that it got
} listening_socket;

typedef struct {
    listening_socket each[SOCKETS_MOST];
    size_t count;
} socket_list;

// `addresses` has commas between its HOST:PORT, HOST, PORT or unix:PATH. A Unix socket never has TLS. Logs why
// if it fails. Remove the sockets either way.
bool sockets_open(socket_list *opened, const char *addresses, bool has_tokens, bool has_tls);

// Closes this process's descriptors.
void sockets_close(socket_list *opened);

// The same, and removes the Unix sockets' files.
void sockets_remove(socket_list *opened);

#endif
