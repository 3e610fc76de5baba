#include "http/listener.h"

#include "base/clock.h"
#include "base/log.h"
#include "http/guard.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#define DEFAULT_HOST "127.0.0.1"
#define DEFAULT_PORT "8470"

enum { LISTENING, SIGNALS, HANDED_OVER, FIRST_LINGERING, MOST_WATCHED = FIRST_LINGERING + 256 };
enum { LINGER_MS = 30000, DROPPED_AT_ONCE = 1 << 22, PAUSE_WHEN_FULL_MS = 50 };

static int signals = -1, hand_over[2] = {-1, -1};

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
    log_line("cannot listen on \"%s\": give a loopback address and a port, such as %s:%s", address,
             DEFAULT_HOST, DEFAULT_PORT);
    return NULL;
}

static void write_url(int listening, char *url, size_t capacity) {
    struct sockaddr_storage bound = {0};
    socklen_t length = sizeof bound;
    char host[INET6_ADDRSTRLEN] = "", port[8] = "";
    getsockname(listening, (struct sockaddr *)&bound, &length);
    getnameinfo((struct sockaddr *)&bound, length, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(url, capacity, bound.ss_family == AF_INET6 ? "http://[%s]:%s" : "http://%s:%s", host, port);
}

static int bind_to(const struct addrinfo *place, const char *address) {
    if (!guard_is_loopback(place->ai_addr)) {
        log_line(
            "will not listen on %s: without access tokens only loopback is safe. Use %s, and reach it from "
            "elsewhere through a tunnel (ssh -L %s:%s:%s HOST)",
            address, DEFAULT_HOST, DEFAULT_PORT, DEFAULT_HOST, DEFAULT_PORT);
        return -1;
    }
    int listening = socket(place->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listening >= 0 && setsockopt(listening, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listening, place->ai_addr, place->ai_addrlen) == 0 && listen(listening, SOMAXCONN) == 0)
        return listening;
    log_line("cannot listen on %s: %s. Choose another address with --listen", address, strerror(errno));
    if (listening >= 0)
        close(listening);
    return -1;
}

int listener_open(const char *address, char *url, size_t url_capacity) {
    struct addrinfo *place = resolve(address);
    if (!place)
        return -1;
    int listening = bind_to(place, address);
    freeaddrinfo(place);
    if (listening >= 0)
        write_url(listening, url, url_capacity);
    return listening;
}

bool listener_block_signals(void) {
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGTERM);
    sigaddset(&stop, SIGINT);
    signal(SIGPIPE, SIG_IGN);
    pthread_sigmask(SIG_BLOCK, &stop, NULL);
    signals = signalfd(-1, &stop, SFD_CLOEXEC);
    return signals >= 0 && pipe2(hand_over, O_CLOEXEC | O_NONBLOCK) == 0;
}

void listener_linger(int connection) {
    int copy = fcntl(connection, F_DUPFD_CLOEXEC, 0);
    if (copy >= 0 && write(hand_over[1], &copy, sizeof copy) != sizeof copy)
        close(copy);
}

typedef struct {
    struct pollfd sockets[MOST_WATCHED];
    double deadlines[MOST_WATCHED];
    size_t count;
} watch_list;

static void take_lingering(watch_list *watched) {
    for (int connection; read(hand_over[0], &connection, sizeof connection) == sizeof connection;) {
        if (watched->count == MOST_WATCHED) {
            close(connection);
            continue;
        }
        watched->sockets[watched->count] = (struct pollfd){connection, POLLIN, 0};
        watched->deadlines[watched->count++] = clock_ms() + LINGER_MS;
    }
}

static void drain_lingering(watch_list *watched) {
    static char unused[DROPPED_AT_ONCE]; // MSG_TRUNC drops the bytes without writing them here
    for (size_t i = watched->count; i-- > FIRST_LINGERING;) {
        bool is_open = clock_ms() < watched->deadlines[i];
        if (is_open && watched->sockets[i].revents) {
            ssize_t dropped = recv(watched->sockets[i].fd, unused, sizeof unused, MSG_TRUNC | MSG_DONTWAIT);
            is_open = dropped > 0 || (dropped < 0 && errno == EAGAIN);
        }
        if (is_open)
            continue;
        close(watched->sockets[i].fd);
        watched->count--;
        watched->sockets[i] = watched->sockets[watched->count];
        watched->deadlines[i] = watched->deadlines[watched->count];
    }
}

void listener_run(int listening, void (*adopt)(int connection, const struct sockaddr *peer, socklen_t length)) {
    watch_list watched = {.sockets = {{listening, POLLIN, 0}, {signals, POLLIN, 0}, {hand_over[0], POLLIN, 0}},
                          .count = FIRST_LINGERING};
    while (!watched.sockets[SIGNALS].revents) {
        if (poll(watched.sockets, watched.count, watched.count > FIRST_LINGERING ? 1000 : -1) < 0)
            continue;
        if (watched.sockets[LISTENING].revents) {
            struct sockaddr_storage peer;
            socklen_t length = sizeof peer;
            int connection =
                accept4(listening, (struct sockaddr *)&peer, &length, SOCK_NONBLOCK | SOCK_CLOEXEC);
            if (connection >= 0)
                adopt(connection, (struct sockaddr *)&peer, length);
            else if (errno == EMFILE || errno == ENFILE)
                poll(NULL, 0, PAUSE_WHEN_FULL_MS);
        }
        drain_lingering(&watched);
        if (watched.sockets[HANDED_OVER].revents)
            take_lingering(&watched);
    }
    close(listening);
    while (watched.count > FIRST_LINGERING)
        close(watched.sockets[--watched.count].fd);
}
