#include "http/exchange.h"

#include "base/clock.h"
#include "http/intake.h"
#include "http/listener.h"
#include "http/metrics.h"
#include "http/readiness.h"
#include "http/respond.h"
#include "pool/pool.h"
#include "ptx/compiler.h"

#include <poll.h>
#include <stdlib.h>

// The rest of a refused body is read if it is this short, which keeps the connection. A body this short is also
// answered on the connection's thread, because handing it to a worker would take longer than it holds others
// up.
#define SHORT_BODY_BYTES SLAB_BYTES

typedef struct exchange {
    task answering;
    pipeline answer_line;
    bool has_head, is_answering, wants_own_thread, is_thread_due;
    struct MHD_Connection *connection;
    caller *peer;
    struct exchange *next_early;
    request_head head;
    unsigned status; // once a response has begun
    bool is_refused_by_hand;
    uint64_t received, sent;
    request call;
} exchange;

static atomic_uint open_exchanges, paused_exchanges;
static atomic_bool stopping;

// The requests that came before the backends were open.
static struct {
    pthread_mutex_t lock;
    exchange *waiting;
    atomic_bool is_over, has_backends;
} early = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool is_paused(const exchange *talk) {
    return MHD_get_connection_info(talk->connection, MHD_CONNECTION_INFO_CONNECTION_SUSPENDED)->suspended;
}

// Fails once the server is stopping, because libmicrohttpd aborts if it is stopped with a connection paused.
static bool suspend(exchange *talk, work *awaited) {
    paused_exchanges++;
    if (stopping) {
        paused_exchanges--;
        return false;
    }
    MHD_suspend_connection(talk->connection);
    caller_pause(talk->peer, awaited);
    return true;
}

static void resume(void *context) {
    exchange *talk = context;
    caller_resume(talk->peer);
    MHD_resume_connection(talk->connection);
    paused_exchanges--;
}

// Pauses the connection until the pipeline has a task to give.
static bool pause_for(exchange *talk, pipeline *line) {
    // The chunks of a body that were read together keep coming after a pause.
    if (is_paused(talk))
        return true;
    if (!suspend(talk, line == &talk->answer_line ? &talk->call.job : NULL))
        return false;
    pipeline_notify(line, resume, talk);
    return true;
}

static bool wait_for_backends(exchange *talk) {
    if (early.is_over)
        return false;
    pthread_mutex_lock(&early.lock);
    bool waits = !early.is_over && suspend(talk, NULL);
    if (waits) {
        talk->next_early = early.waiting;
        early.waiting = talk;
    }
    pthread_mutex_unlock(&early.lock);
    return waits;
}

void exchanges_let_in(bool has_backends) {
    pthread_mutex_lock(&early.lock);
    early.has_backends = has_backends;
    early.is_over = true;
    for (exchange *talk; (talk = early.waiting); resume(talk))
        early.waiting = talk->next_early;
    pthread_mutex_unlock(&early.lock);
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
    request *call = &((exchange *)self)->call;
    bool ok = share_begin_job(share_current, &call->job.is_abandoned);
    if (ok) {
        ok = work_count(&call->job, PHASE_QUEUE, self->given_at, clock_ms(), 0, &call->fault) &&
             request_answer(call);
        share_end_job(share_current);
    }
    if (!ok && call->job.is_abandoned) // the job's own refusal cannot say why it was
        work_may_go_on(&call->job, clock_ms(), &call->fault);
}

static enum MHD_Result refuse(exchange *talk) {
    talk->status = problem_status(talk->call.fault.code);
    return respond_problem(talk->connection, &talk->call, &talk->head);
}

static enum MHD_Result on_head(exchange *talk, const site *served, request_line line) {
    bool is_private = admit_is_private(line.path);
    if (is_private && wait_for_backends(talk))
        return MHD_YES;
    talk->has_head = true;
    request *call = &talk->call;
    if (admit_request(served, talk->connection, talk->peer, line, call, &talk->head) &&
        (!is_private || early.has_backends || readiness_check(&call->fault)))
        return MHD_YES;
    if (is_rest_short(talk) && !talk->head.awaits_continue)
        return MHD_YES;
    listener_linger(talk->peer->socket);
    return refuse(talk);
}

static enum MHD_Result on_data(exchange *talk, const char *data, size_t length) {
    request *call = &talk->call;
    talk->received += length;
    if (talk->received != talk->head.expected_bytes && !is_paused(talk))
        caller_allow(talk->peer, length);
    if (!call->fault.code && admit_length(talk->received, &call->fault) &&
        (talk->head.is_preflight || intake_feed(call, data, length)))
        return !loader_is_full(&call->loading) || pause_for(talk, &call->loading.line) ? MHD_YES : MHD_NO;
    // A paused connection cannot be closed, so its refusal waits for the next call.
    if (is_rest_short(talk) || is_paused(talk))
        return MHD_YES;
    talk->status = problem_status(call->fault.code);
    talk->is_refused_by_hand = true;
    respond_problem_now(talk->peer, call, &talk->head);
    listener_linger(talk->peer->socket);
    return MHD_NO;
}

// HTTP/1.0 has no chunks, so only a reset can tell its clients that a reply is not whole.
static bool is_ended_by_close(const exchange *talk) {
    return talk->peer->is_http_1_0 && !talk->call.reply.length && !talk->call.reply.whole &&
           !talk->call.is_head;
}

static ssize_t break_off(const exchange *talk) {
    if (is_ended_by_close(talk))
        caller_reset_now(talk->peer);
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

// A reply that fails after its start ends without its last chunk, which every client reports.
static ssize_t on_pull(void *context, uint64_t position, char *out, size_t room) {
    (void)position;
    exchange *talk = context;
    request *call = &talk->call;
    size_t length = 0;
    share_current = talk->head.user;
    switch (stream_read(&call->reply, out, room, &length, &call->fault)) {
    case STREAM_MORE:
        talk->sent += length;
        caller_allow(talk->peer, length);
        return (ssize_t)length;
    case STREAM_WAIT:
        return pause_for(talk, &call->reply.line) ? 0 : break_off(talk);
    case STREAM_END:
        if (is_ended_by_close(talk))
            caller_reset_on_close(talk->peer, false);
        return MHD_CONTENT_READER_END_OF_STREAM;
    default:
        return break_off(talk);
    }
}

static enum MHD_Result reply(exchange *talk) {
    const stream *text = &talk->call.reply;
    talk->status = MHD_HTTP_OK;
    talk->sent = text->whole && !talk->call.is_head ? text->length + text->ready.iov_len : 0;
    caller_start_clock(talk->peer, clock_ms(), talk->sent);
    if (is_ended_by_close(talk))
        caller_reset_on_close(talk->peer, true);
    return respond_reply(talk->connection, &talk->call, &talk->head, on_pull, talk);
}

// A user with more requests than there are threads would hold up every connection, and so waits in the fair
// queue.
static bool is_answered_by_worker(const exchange *talk) {
    const share *user = talk->head.user;
    return talk->received > SHORT_BODY_BYTES ||
           (talk->head.is_counted && share_is_limited(user) && user->requests > workers_count());
}

static void start_own_thread(exchange *talk) {
    talk->wants_own_thread = talk->is_thread_due = false;
    talk->answering.run = run_lengthy_answer;
    talk->is_answering = pipeline_spawn(&talk->answer_line, &talk->answering);
    if (!talk->is_answering)
        problem_set(&talk->call.fault, PROBLEM_UNAVAILABLE,
                    "The server has too many requests under way. Try again.");
}

static enum MHD_Result on_end_of_body(exchange *talk) {
    request *call = &talk->call;
    if (talk->is_thread_due)
        start_own_thread(talk);
    if (talk->is_answering) {
        if (!pipeline_poll(&talk->answer_line))
            return pause_for(talk, &talk->answer_line) ? MHD_YES : MHD_NO;
        if (talk->peer->has_left)
            return MHD_NO;
    } else if (!call->fault.code) {
        if (talk->head.is_preflight) {
            talk->status = MHD_HTTP_NO_CONTENT;
            return respond_preflight(talk->connection, call, &talk->head);
        }
        talk->is_answering = is_answered_by_worker(talk);
        if (talk->is_answering) {
            // The pause waits for the next call. Paused now, libmicrohttpd would go on reading afterwards, and
            // drop a client that has closed its sending side.
            pipeline_give(&talk->answer_line, &talk->answering);
            return MHD_YES;
        }
        run_answer(&talk->answering);
    }
    // The thread starts in the next call, together with the pause. If the connection could end in between, all
    // of this thread's connections would wait for a compile.
    if ((talk->is_thread_due = talk->wants_own_thread))
        return MHD_YES;
    return call->fault.code ? refuse(talk) : reply(talk);
}

static exchange *open_exchange(struct MHD_Connection *connection, const char *version) {
    caller *peer = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    exchange *talk = peer ? calloc(1, sizeof *talk) : NULL;
    if (!talk)
        return NULL;
    open_exchanges++;
    talk->answering.run = run_answer;
    talk->connection = connection;
    talk->peer = peer;
    talk->head.user = &share_of_unnamed;
    request_init(&talk->call);
    peer->is_http_1_0 = strcmp(version, MHD_HTTP_VERSION_1_0) == 0;
    caller_start_clock(peer, talk->call.job.started_at, 0);
    peer->is_in_request = peer->has_called = true;
    pool_mark_thread_urgent(); // its other connections wait while it does
    return talk;
}

enum MHD_Result exchange_step(void *served, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *data, size_t *length,
                              void **state) {
    exchange *talk = *state = *state ? *state : open_exchange(connection, version);
    if (!talk)
        return MHD_NO;
    share_current = talk->head.user;
    if (!talk->has_head)
        return on_head(talk, served, (request_line){path, method});
    size_t taken = *length;
    *length = 0;
    return taken > 0 ? on_data(talk, data, taken) : on_end_of_body(talk);
}

static void keep_record(const exchange *talk, const backend *runner, bool is_complete, double now) {
    const request_record ended = {.call = &talk->call,
                                  .head = &talk->head,
                                  .address = talk->peer->address,
                                  .backend = runner ? runner->run->name : NULL,
                                  .status = talk->status ? talk->status : RECORD_UNANSWERED,
                                  .is_cut_short = talk->status && !is_complete && !talk->is_refused_by_hand,
                                  .received = talk->received,
                                  .sent = talk->sent,
                                  .ms = now - talk->call.job.started_at};
    metrics_count(&ended);
    record_log(&ended);
}

void exchange_end(void *unused, struct MHD_Connection *connection, void **state,
                  enum MHD_RequestTerminationCode why) {
    (void)unused, (void)connection;
    exchange *talk = *state;
    if (!talk)
        return;
    share_current = talk->head.user;
    talk->call.job.is_abandoned = true;
    pipeline_abandon(&talk->answer_line);
    request_free(&talk->call);
    if (talk->head.is_counted)
        share_leave(talk->head.user);
    double now = clock_ms();
    if (talk->has_head)
        keep_record(talk, work_backend(&talk->call.job), why == MHD_REQUEST_TERMINATED_COMPLETED_OK, now);
    talk->peer->is_in_request = false;
    caller_start_clock(talk->peer, now, 0);
    free(talk);
    *state = NULL;
    open_exchanges--;
}

unsigned exchanges_open(void) {
    return open_exchanges;
}

void exchanges_cancel(void) {
    stopping = work_is_stopping = true;
    compiler_close();
    while (paused_exchanges > 0)
        poll(NULL, 0, 1);
}
