#include "http/server.h"

#include "http/exchange.h"

enum {
    CONNECTION_BYTES = 256 << 10, // more would slow small requests, because libmicrohttpd zeroes it after each
    SPARE_CONNECTIONS = 1024,     // past the limit, which are kept long enough to be told so
};

static struct MHD_Daemon *libraries[2]; // without TLS and with it

static void on_connection(void *unused, struct MHD_Connection *connection, void **peer,
                          enum MHD_ConnectionNotificationCode event) {
    (void)unused;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *peer = caller_open(connection);
    else
        caller_close(*peer);
}

static struct MHD_Daemon *start_library(server_settings *settings, bool has_tls) {
    // With its own listening socket, libmicrohttpd lets one thread take a whole burst of connections. Handed
    // in, they are spread over all threads.
    // With epoll it misses a hang-up that comes with a body's last bytes, and the request keeps its memory.
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME |
                     (has_tls ? MHD_USE_TLS : 0);
    struct MHD_OptionItem items[] = {
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, (intptr_t)limit_of(LIMIT_CONNECTIONS) + SPARE_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, settings->timeout_s, NULL},
        {MHD_OPTION_STRICT_FOR_CLIENT, 1, NULL}, // or version 1 joins folded headers, and leaves no trace
        {MHD_OPTION_THREAD_POOL_SIZE, settings->threads > 1 ? settings->threads : 0, NULL},
        {has_tls ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, settings->identity->certificate.data},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, settings->identity->key.data},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, TLS_PRIORITIES},
        {MHD_OPTION_END, 0, NULL},
    };
    return MHD_start_daemon(flags, 0, NULL, NULL, exchange_step, &settings->served, MHD_OPTION_ARRAY, items,
                            MHD_OPTION_NOTIFY_COMPLETED, exchange_end, NULL, MHD_OPTION_NOTIFY_CONNECTION,
                            on_connection, NULL, MHD_OPTION_END);
}

bool server_start(server_settings *settings) {
    for (size_t i = 0; i < settings->listening->count; i++) {
        bool has_tls = settings->listening->each[i].has_tls;
        if (!libraries[has_tls] && !(libraries[has_tls] = start_library(settings, has_tls)))
            return false;
    }
    return true;
}

void server_adopt(int connection, bool has_tls, const struct sockaddr *peer, socklen_t length) {
    MHD_add_connection(libraries[has_tls], connection, peer, length); // closes it on failure
}

void server_stop(void) {
    exchanges_cancel();
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (libraries[i])
            MHD_stop_daemon(libraries[i]);
}
