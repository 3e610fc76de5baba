#include "http/server.h"

#include "base/clock.h"
#include "base/log.h"
#include "http/intake.h"
#include "http/listener.h"
#include "http/respond.h"
#include "ptx/compiler.h"

#include <poll.h>
#include <stdlib.h>

enum {
    CONNECTION_BYTES = 256 << 10, // more would slow small requests, because libmicrohttpd zeroes it after each
    MOST_CONNECTIONS = 4096,
    STOP_GRACE_MS = 3000,
};

// The rest of a refused body is read if it is this short, which keeps the connection. A body this short is also
// answered on the connection's thread, because handing it to a worker would take longer than it holds others
// up.
#define SHORT_BODY_BYTES SLAB_BYTES

typedef struct {
    task answering;
    pipeline answer_line;
    bool is_answering, wants_own_thread;
    struct MHD_Connection *connection;
    request_head head;
    uint64_t received;
    request call;
} exchange;

static struct MHD_Daemon *library;
static const site *serving;
static atomic_uint open_exchanges, paused_exchanges;
static atomic_bool stopping;

static void resume(void *context) {
    MHD_resume_connection(((exchange *)context)->connection);
    paused_exchanges--;
}

// Pauses the connection until the pipeline has a task to give. Fails once the server is stopping, because
// libmicrohttpd aborts if it is stopped with a connection paused.
static bool pause_for(exchange *talk, pipeline *line) {
    // The chunks of a body that were read together keep coming after a pause.
    if (MHD_get_connection_info(talk->connection, MHD_CONNECTION_INFO_CONNECTION_SUSPENDED)->suspended)
        return true;
    paused_exchanges++;
    if (stopping) {
        paused_exchanges--;
        return false;
    }
    MHD_suspend_connection(talk->connection);
    pipeline_notify(line, resume, talk);
    return true;
}

static int socket_of(const exchange *talk) {
    return MHD_get_connection_info(talk->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static bool is_rest_short(const exchange *talk) {
    return !talk->head.is_length_unknown && talk->head.expected_bytes - talk->received <= SHORT_BODY_BYTES;
}

static void run_answer(task *self) {
    exchange *talk = (exchange *)self;
    request *call = &talk->call;
    if (!intake_finish(call, talk->received > 0))
        return;
    talk->wants_own_thread = call->route->is_lengthy && call->route->is_lengthy(call);
    if (!talk->wants_own_thread)
        request_answer(call);
}

static void run_lengthy_answer(task *self) {
    request_answer(&((exchange *)self)->call);
}

static enum MHD_Result on_head(struct MHD_Connection *connection, const char *path, const char *method,
                               void **state) {
    exchange *talk = calloc(1, sizeof *talk);
    if (!talk)
        return MHD_NO;
    *state = talk;
    open_exchanges++;
    talk->answering.run = run_answer;
    talk->connection = connection;
    request *call = &talk->call;
    request_init(call);
    if (admit_request(serving, connection, path, method, call, &talk->head) ||
        (is_rest_short(talk) && !talk->head.awaits_continue))
        return MHD_YES;
    listener_linger(socket_of(talk));
    return respond_problem(connection, call, talk->head.origin);
}

static enum MHD_Result on_data(exchange *talk, const char *data, size_t length) {
    request *call = &talk->call;
    talk->received += length;
    if (!call->fault.code && admit_length(talk->received, &call->fault) &&
        (talk->head.is_preflight || intake_feed(call, data, length)))
        return !loader_is_full(&call->loading) || pause_for(talk, &call->loading.line) ? MHD_YES : MHD_NO;
    // A paused connection cannot be closed, so its refusal waits for the next call.
    if (is_rest_short(talk) ||
        MHD_get_connection_info(talk->connection, MHD_CONNECTION_INFO_CONNECTION_SUSPENDED)->suspended)
        return MHD_YES;
    respond_problem_now(socket_of(talk), call, talk->head.origin);
    listener_linger(socket_of(talk));
    return MHD_NO;
}

// A reply that fails after its start ends without its last chunk, which every client reports.
static ssize_t on_pull(void *context, uint64_t position, char *out, size_t room) {
    (void)position;
    exchange *talk = context;
    request *call = &talk->call;
    size_t length = 0;
    switch (stream_read(&call->reply, out, room, &length, &call->fault)) {
    case STREAM_MORE:
        return (ssize_t)length;
    case STREAM_WAIT:
        return pause_for(talk, &call->reply.line) ? 0 : MHD_CONTENT_READER_END_WITH_ERROR;
    case STREAM_END:
        return MHD_CONTENT_READER_END_OF_STREAM;
    default:
        log_line("broke off a reply to %s: %s", call->route->path, call->fault.detail);
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
}

static enum MHD_Result on_end_of_body(exchange *talk) {
    request *call = &talk->call;
    if (talk->is_answering) {
        if (!pipeline_poll(&talk->answer_line))
            return pause_for(talk, &talk->answer_line) ? MHD_YES : MHD_NO;
    } else if (!call->fault.code) {
        if (talk->head.is_preflight)
            return respond_preflight(talk->connection, call, talk->head.origin);
        talk->is_answering = talk->received > SHORT_BODY_BYTES;
        if (talk->is_answering) {
            // The pause waits for the next call. Paused now, libmicrohttpd would go on reading afterwards, and
            // drop a client that has closed its sending side.
            pipeline_give(&talk->answer_line, &talk->answering);
            return MHD_YES;
        }
        run_answer(&talk->answering);
    }
    if (talk->wants_own_thread) {
        talk->wants_own_thread = false;
        talk->answering.run = run_lengthy_answer;
        talk->is_answering = pipeline_spawn(&talk->answer_line, &talk->answering);
        if (talk->is_answering)
            return MHD_YES;
        problem_set(&call->fault, PROBLEM_UNAVAILABLE,
                    "The server has too many requests under way. Try again.");
    }
    return call->fault.code ? respond_problem(talk->connection, call, talk->head.origin)
                            : respond_reply(talk->connection, call, talk->head.origin, on_pull, talk);
}

static enum MHD_Result on_request(void *unused, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *data, size_t *length,
                                  void **state) {
    (void)unused, (void)version;
    if (!*state)
        return on_head(connection, path, method, state);
    size_t taken = *length;
    *length = 0;
    return taken > 0 ? on_data(*state, data, taken) : on_end_of_body(*state);
}

static void on_completed(void *unused, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode why) {
    (void)unused, (void)connection, (void)why;
    exchange *talk = *state;
    if (!talk)
        return;
    talk->call.job.is_abandoned = true;
    pipeline_abandon(&talk->answer_line);
    request_free(&talk->call);
    free(talk);
    *state = NULL;
    open_exchanges--;
}

bool server_start(const site *served, unsigned threads, unsigned timeout_s) {
    serving = served;
    // With its own listening socket, libmicrohttpd lets one thread take a whole burst of connections. Handed
    // in, they are spread over all threads.
    // With epoll it misses a hang-up that comes with a body's last bytes, and the request keeps its memory.
    unsigned flags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME;
    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, timeout_s, NULL},
        {MHD_OPTION_THREAD_POOL_SIZE, threads > 1 ? threads : 0, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    library = MHD_start_daemon(flags, 0, NULL, NULL, on_request, NULL, MHD_OPTION_ARRAY, settings,
                               MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL, MHD_OPTION_END);
    return library != NULL;
}

void server_adopt(int connection, const struct sockaddr *peer, socklen_t length) {
    MHD_add_connection(library, connection, peer, length); // closes it on failure
}

void server_stop(void) {
    for (double deadline = clock_ms() + STOP_GRACE_MS; open_exchanges > 0 && clock_ms() < deadline;)
        poll(NULL, 0, 5);
    stopping = work_is_stopping = true;
    compiler_close();
    while (paused_exchanges > 0)
        poll(NULL, 0, 1);
    MHD_stop_daemon(library);
}
