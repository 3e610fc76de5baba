#include "http/caller.h"

#include "base/clock.h"
#include "base/limit.h"

#include <arpa/inet.h>
#include <gnutls/gnutls.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#define IDLE_IN_A_CROWD_MS 2000.0

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, caller) all = TAILQ_HEAD_INITIALIZER(all);
static atomic_uint count;
static _Atomic uint64_t dropped;
static double timeout_ms, ms_per_byte;

void callers_set_pace(uint64_t timeout_s, uint64_t bytes_per_second) {
    timeout_ms = (double)timeout_s * 1000;
    ms_per_byte = 1000 / (double)bytes_per_second;
}

unsigned callers_count(void) {
    return count;
}

uint64_t callers_dropped(void) {
    return dropped;
}

bool callers_are_crowded(void) {
    return count > limit_of(LIMIT_CONNECTIONS) * 3 / 4;
}

bool callers_have_newcomer(void) {
    pthread_mutex_lock(&lock);
    const caller *peer = TAILQ_FIRST(&all);
    while (peer && peer->has_called)
        peer = TAILQ_NEXT(peer, link);
    pthread_mutex_unlock(&lock);
    return peer != NULL;
}

// An idle connection counts against no user's share, so one program that leaks them could lock all others out.
static bool is_overdue(const caller *peer, double now) {
    bool makes_way = !peer->is_in_request && callers_are_crowded();
    return now > peer->due - (makes_way ? fmax(timeout_ms - IDLE_IN_A_CROWD_MS, 0) : 0);
}

// Over TCP a caller that left looks like one that only closed its sending side, until something is sent to it.
// Then the first answers with a reset, and the second skips an interim response.
static bool is_gone(caller *peer) {
    static const char interim[] = "HTTP/1.1 100 Continue\r\n\r\n";
    struct pollfd state = {peer->socket, POLLRDHUP, 0};
    if (poll(&state, 1, 0) <= 0)
        return false;
    if (state.revents & (POLLHUP | POLLERR) || peer->tls_session) {
        peer->has_left = true;
        return true;
    }
    if (!peer->was_asked && !peer->is_http_1_0 && !peer->account)
        caller_send(peer, interim, strlen(interim));
    peer->was_asked = true;
    return false;
}

void callers_watch(void) {
    double now = clock_ms();
    pthread_mutex_lock(&lock);
    for (caller *peer = TAILQ_FIRST(&all); peer; peer = TAILQ_NEXT(peer, link)) {
        if (peer->awaited && (now > peer->awaited->deadline || is_gone(peer)))
            peer->awaited->is_abandoned = true;
        if (is_overdue(peer, now)) {
            peer->due = INFINITY;
            dropped += peer->is_in_request;
            if (peer->is_in_request)
                caller_reset_on_close(peer, true); // or the kernel would go on holding its unread reply
            shutdown(peer->socket, SHUT_RDWR);
        }
    }
    pthread_mutex_unlock(&lock);
}

static bool identify(caller *peer, const struct sockaddr *address) {
    if (address->sa_family == AF_INET)
        return inet_ntop(AF_INET, &((const struct sockaddr_in *)address)->sin_addr, peer->address,
                         sizeof peer->address);
    if (address->sa_family == AF_INET6)
        return inet_ntop(AF_INET6, &((const struct sockaddr_in6 *)address)->sin6_addr, peer->address,
                         sizeof peer->address);
    struct ucred credentials;
    char name[SHARE_NAME_BYTES];
    if (getsockopt(peer->socket, SOL_SOCKET, SO_PEERCRED, &credentials, &(socklen_t){sizeof credentials}) != 0)
        return false;
    snprintf(peer->address, sizeof peer->address, "unix");
    snprintf(name, sizeof name, "uid:%u", credentials.uid);
    return (peer->account = share_named(name)) != NULL;
}

caller *caller_open(struct MHD_Connection *connection) {
    caller *peer = calloc(1, sizeof *peer);
    if (!peer)
        return NULL;
    peer->socket = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const union MHD_ConnectionInfo *tls =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    peer->tls_session = tls ? tls->tls_session : NULL;
    if (!identify(peer, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr)) {
        free(peer);
        return NULL;
    }
    caller_start_clock(peer, clock_ms(), 0);
    pthread_mutex_lock(&lock);
    TAILQ_INSERT_TAIL(&all, peer, link);
    count++;
    pthread_mutex_unlock(&lock);
    return peer;
}

void caller_close(caller *peer) {
    if (!peer)
        return;
    pthread_mutex_lock(&lock);
    TAILQ_REMOVE(&all, peer, link);
    count--;
    pthread_mutex_unlock(&lock);
    free(peer);
}

static void set_due(caller *peer, double due) {
    atomic_store_explicit(&peer->due, due, memory_order_relaxed);
}

void caller_start_clock(caller *peer, double now, uint64_t bytes) {
    set_due(peer, now + timeout_ms + (double)bytes * ms_per_byte);
}

// What it gained by being fast earlier does not count.
void caller_allow(caller *peer, uint64_t bytes) {
    double due = peer->due;
    if (isfinite(due))
        set_due(peer, fmin(due, clock_ms() + timeout_ms) + (double)bytes * ms_per_byte);
}

static void set_awaited(caller *peer, work *job) {
    if (job == peer->awaited)
        return;
    pthread_mutex_lock(&lock);
    peer->awaited = job;
    pthread_mutex_unlock(&lock);
}

void caller_pause(caller *peer, work *job) {
    peer->paused_with_ms = atomic_exchange(&peer->due, INFINITY) - clock_ms();
    set_awaited(peer, job);
}

void caller_resume(caller *peer) {
    set_awaited(peer, NULL);
    set_due(peer, clock_ms() + peer->paused_with_ms);
}

void caller_send(const caller *peer, const char *text, size_t length) {
    if (peer->tls_session)
        gnutls_record_send(peer->tls_session, text, length);
    else
        send(peer->socket, text, length, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void caller_reset_on_close(const caller *peer, bool is_on) {
    setsockopt(peer->socket, SOL_SOCKET, SO_LINGER, &(struct linger){is_on, 0}, sizeof(struct linger));
}

void caller_reset_now(const caller *peer) {
    (void)!connect(peer->socket, &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr));
}
