#include "http/sockets.h"

#include "base/log.h"
#include "http/guard.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNIX_PREFIX "unix:"
#define DEFAULT_HOST "127.0.0.1"
#define DEFAULT_PORT "8470"

static bool is_port(const char *text) {
    return *text && !text[strspn(text, "0123456789")] && strtoul(text, NULL, 10) <= 65535;
}

static struct addrinfo *resolve(const char *address) {
    char copy[256];
    snprintf(copy, sizeof copy, "%s", address);
    const char *host = copy, *port = DEFAULT_PORT;
    char *colon = strrchr(copy, ':'), *bracket = strchr(copy, ']');
    if (is_port(copy)) {
        host = DEFAULT_HOST;
        port = copy;
    } else if (colon && (bracket ? colon > bracket : colon == strchr(copy, ':'))) {
        *colon = '\0';
        port = colon + 1;
    }
    if (*host == '[' && bracket) {
        *bracket = '\0';
        host++;
    }
    // Clients that resolve localhost to ::1 fall back to 127.0.0.1, but those given 127.0.0.1 have no fallback.
    host = strcmp(host, "localhost") == 0 || !*host ? DEFAULT_HOST : host;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV},
                    *found = NULL;
    if (is_port(port) && getaddrinfo(host, port, &hints, &found) == 0)
        return found;
    log_line("cannot listen on \"%s\": give an IP address and a port, such as %s:%s, or unix:PATH", address,
             DEFAULT_HOST, DEFAULT_PORT);
    return NULL;
}

static void write_url(listening_socket *opened) {
    struct sockaddr_storage bound = {0};
    socklen_t length = sizeof bound;
    char host[INET6_ADDRSTRLEN] = "", port[8] = "";
    getsockname(opened->descriptor, (struct sockaddr *)&bound, &length);
    getnameinfo((struct sockaddr *)&bound, length, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(opened->url, sizeof opened->url, bound.ss_family == AF_INET6 ? "%s://[%s]:%s" : "%s://%s:%s",
             opened->has_tls ? "https" : "http", host, port);
}

static bool bind_to(listening_socket *opened, const struct sockaddr *place, socklen_t length,
                    const char *address) {
    int listening = opened->descriptor =
        socket(place->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listening >= 0 && setsockopt(listening, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listening, place, length) == 0 && listen(listening, SOMAXCONN) == 0)
        return true;
    log_line("cannot listen on %s: %s. Choose another address with --listen", address, strerror(errno));
    return false;
}

static bool open_tcp(listening_socket *opened, const char *address, bool has_tokens) {
    struct addrinfo *place = resolve(address);
    if (!place)
        return false;
    opened->is_public = !guard_is_loopback(place->ai_addr);
    bool ok = has_tokens || !opened->is_public;
    if (!ok)
        log_line("will not listen on %s: without access tokens only loopback is safe. Make one with gridlensd "
                 "--tokens FILE --new-token USER, and start with --tokens FILE",
                 address);
    ok = ok && bind_to(opened, place->ai_addr, place->ai_addrlen, address);
    freeaddrinfo(place);
    if (ok)
        write_url(opened);
    return ok;
}

// A daemon that was killed leaves its socket's file behind.
static void remove_if_stale(const struct sockaddr_un *place) {
    struct stat file;
    if (lstat(place->sun_path, &file) != 0 || !S_ISSOCK(file.st_mode))
        return;
    int attempt = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (attempt < 0)
        return;
    if (connect(attempt, (const struct sockaddr *)place, sizeof *place) != 0 && errno == ECONNREFUSED)
        unlink(place->sun_path);
    close(attempt);
}

static bool open_unix(listening_socket *opened, const char *address) {
    struct sockaddr_un place = {.sun_family = AF_UNIX};
    const char *path = address + strlen(UNIX_PREFIX);
    if (!*path || strlen(path) >= sizeof place.sun_path) {
        log_line("cannot listen on %s: a socket's path has 1 to %zu bytes", address, sizeof place.sun_path - 1);
        return false;
    }
    memcpy(place.sun_path, path, strlen(path));
    remove_if_stale(&place);
    mode_t usual = umask(S_IXUSR | S_IXGRP | S_IRWXO);
    bool ok = bind_to(opened, (const struct sockaddr *)&place, sizeof place, address);
    umask(usual);
    if (ok)
        memcpy(opened->path, place.sun_path, sizeof opened->path);
    snprintf(opened->url, sizeof opened->url, UNIX_PREFIX "%s", place.sun_path);
    return ok;
}

bool sockets_open(socket_list *opened, const char *addresses, bool has_tokens, bool has_tls) {
    opened->count = 0;
    do {
        if (opened->count == SOCKETS_MOST) {
            log_line("cannot listen on more than %d addresses", SOCKETS_MOST);
            return false;
        }
        char address[256];
        size_t length = strcspn(addresses, ",");
        snprintf(address, sizeof address, "%.*s", (int)length, addresses);
        addresses += length + strspn(addresses + length, ", ");
        bool is_unix = strncmp(address, UNIX_PREFIX, strlen(UNIX_PREFIX)) == 0;
        listening_socket *each = &opened->each[opened->count++];
        *each = (listening_socket){.descriptor = -1, .has_tls = has_tls && !is_unix};
        if (!(is_unix ? open_unix(each, address) : open_tcp(each, address, has_tokens)))
            return false;
    } while (*addresses);
    return true;
}

void sockets_close(socket_list *opened) {
    for (listening_socket *each = opened->each; each < opened->each + opened->count; each++) {
        if (each->descriptor >= 0)
            close(each->descriptor);
        each->descriptor = -1;
    }
}

void sockets_remove(socket_list *opened) {
    for (listening_socket *each = opened->each; each < opened->each + opened->count; each++) {
        if (*each->path)
            unlink(each->path);
        *each->path = '\0';
    }
    sockets_close(opened);
}
