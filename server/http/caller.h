// The other end of each connection, and the watch that drops slow callers and cancels the work of those that
// left. libmicrohttpd notices only silence, and nothing at all while a connection is paused.
#ifndef GRIDLENS_HTTP_CALLER_H
#define GRIDLENS_HTTP_CALLER_H

#include "base/share.h"
#include "engine/work.h"

#include <microhttpd.h>
#include <netinet/in.h>

typedef struct caller {
    int socket;
    void *tls_session;              // or NULL
    char address[INET6_ADDRSTRLEN]; // "unix" on a Unix socket
    share *account;                 // there, the system's user; else NULL
    bool is_http_1_0;               // in its latest request
    atomic_bool is_in_request, has_called, has_left;

    _Atomic double due; // when it has taken too long, by clock_ms
    double paused_with_ms;
    work *awaited;
    bool was_asked;
    TAILQ_ENTRY(caller) link;
} caller;

// A caller may take `timeout_s` for a request's head, and fall that far behind `bytes_per_second` after it.
void callers_set_pace(uint64_t timeout_s, uint64_t bytes_per_second);
unsigned callers_count(void);
uint64_t callers_dropped(void);

// Whether connections are so many that they must make way for new ones.
bool callers_are_crowded(void);

// Whether any connection has yet to bring its first request.
bool callers_have_newcomer(void);

// Call it several times a second.
void callers_watch(void);

// The rest are for the thread that has the connection. NULL without memory.
caller *caller_open(struct MHD_Connection *connection);
void caller_close(caller *peer);

// A head, a body or a reply begins, of which so many bytes go at once.
void caller_start_clock(caller *peer, double now, uint64_t bytes);

// Gives it the time that so many bytes may take.
void caller_allow(caller *peer, uint64_t bytes);

// Stops its clock while it waits for the server. If it leaves or the deadline passes, `job` is abandoned unless
// it is NULL.
void caller_pause(caller *peer, work *job);
void caller_resume(caller *peer);

// Past libmicrohttpd, without waiting, and only as much as fits.
void caller_send(const caller *peer, const char *text, size_t length);

// While this is on, the connection ends in a reset even if the process is killed.
void caller_reset_on_close(const caller *peer, bool is_on);
void caller_reset_now(const caller *peer);

#endif
