#include "engine/stream.h"

#include "base/clock.h"

#include <stdlib.h>

enum { LONGEST_CLOSING_TEXT = 512, NARROW_WINDOW = 2 };

struct stream_piece {
    task task;
    backend *runner;
    const stream_list *list;
    slab text;
    text_piece results;
    size_t sent;
    problem fault;
};

void stream_add_list(stream *reply, const text_job *job, uint64_t first, uint64_t count) {
    if (count > 0)
        reply->lists[reply->list_count++] = (stream_list){*job, first, count, reply->text.length};
}

static uint32_t results_in(size_t bytes, const backend *runner, const text_job *job) {
    uint64_t most = bytes / text_job_longest(job);
    if (job->kind == JOB_NORM)
        most = MIN(most, runner->piece_values / MAX(job->norm.values.columns, 1));
    return (uint32_t)MAX(most, 1);
}

static bool write_results(backend *runner, const stream_list *list, text_piece *results, problem *fault) {
    if (!runner->run->write_text(runner, &list->job, results, fault))
        return false;
    results->length -=
        list->job.format == TEXT_JSON && results->first + results->count == list->first + list->count;
    return true;
}

static bool close_text(stream *reply, problem *fault) {
    if (reply->close_text)
        reply->close_text(&reply->text, reply->job);
    reply->close_text = NULL;
    return !reply->text.failed || problem_no_memory(fault);
}

static bool fits_one_slab(const stream *reply) {
    uint64_t bytes = reply->text.length + LONGEST_CLOSING_TEXT;
    for (const stream_list *list = reply->lists; list < reply->lists + reply->list_count; list++) {
        if (list->count > results_in(SLAB_BYTES, work_backend(reply->job), &list->job))
            return false;
        bytes += list->count * text_job_longest(&list->job);
    }
    return bytes <= SLAB_BYTES;
}

// Copies out fixed text that has not been sent, up to `until`.
static char *send_text(stream *reply, size_t until, char *out, const char *end) {
    size_t length = MIN(until - reply->text_sent, (size_t)(end - out));
    if (length > 0)
        memcpy(out, reply->text.data + reply->text_sent, length);
    reply->text_sent += length;
    return out + length;
}

static bool make_whole(stream *reply, problem *fault) {
    if (!slab_take(&reply->joined, fault))
        return false;
    char *out = reply->joined.data, *end = out + SLAB_BYTES;
    for (const stream_list *list = reply->lists; list < reply->lists + reply->list_count; list++) {
        text_piece results = {list->first, (uint32_t)list->count, send_text(reply, list->text_before, out, end),
                              0, 0};
        double started = clock_ms();
        if (!write_results(work_backend(reply->job), list, &results, fault) ||
            !work_count(reply->job, PHASE_ENCODE, started, clock_ms(), results.compute_ms, fault))
            return false;
        out = results.out + results.length;
    }
    if (!close_text(reply, fault))
        return false;
    reply->whole = reply->joined.data;
    reply->length = (uint64_t)(send_text(reply, reply->text.length, out, end) - reply->whole);
    return true;
}

static void run_piece(task *self) {
    stream_piece *piece = (stream_piece *)self;
    write_results(piece->runner, piece->list, &piece->results, &piece->fault);
}

static void free_piece(stream_piece *piece) {
    slab_return(&piece->text);
    free(piece);
}

static bool add_piece(stream *reply, void (*add)(pipeline *, task *), problem *fault) {
    stream_piece *piece = calloc(1, sizeof *piece);
    if (!piece)
        return problem_no_memory(fault);
    if (!slab_take(&piece->text, fault)) {
        free(piece);
        return false;
    }
    const stream_list *list = piece->list = &reply->lists[reply->next_list];
    piece->task.run = run_piece;
    piece->runner = work_backend(reply->job);
    uint64_t count = MIN(list->count - reply->next_result,
                         results_in(piece->runner->piece_bytes, piece->runner, &list->job));
    piece->results = (text_piece){list->first + reply->next_result, (uint32_t)count, piece->text.data, 0, 0};
    reply->next_result += count;
    if (reply->next_result == list->count) {
        reply->next_result = 0;
        reply->next_list++;
    }
    add(&reply->line, &piece->task);
    return true;
}

// When memory is short the window narrows, and only a reply with no piece at all fails.
static bool fill_window(stream *reply, problem *fault) {
    problem refusal;
    size_t window = budget_is_tight(&host_budget) ? NARROW_WINDOW : work_backend(reply->job)->window;
    while (reply->next_list < reply->list_count && reply->line.length < window)
        if (!add_piece(reply, pipeline_give, reply->line.length > 0 ? &refusal : fault))
            return reply->line.length > 0;
    return true;
}

static bool begin_piece(stream *reply, task *done, problem *fault) {
    stream_piece *piece = reply->current = (stream_piece *)done;
    if (!piece->fault.code)
        return work_count_task(reply->job, PHASE_ENCODE, done, piece->results.compute_ms, fault);
    *fault = piece->fault;
    return false;
}

static uint64_t known_length(const stream *reply) {
    uint64_t length = reply->text.length;
    for (const stream_list *list = reply->lists; list < reply->lists + reply->list_count; list++) {
        if (!text_job_is_even(&list->job))
            return 0;
        length += list->count * text_job_longest(&list->job);
    }
    return reply->close_text ? 0 : length;
}

bool stream_start(stream *reply, problem *fault) {
    if (reply->text.failed)
        return problem_no_memory(fault);
    if (reply->list_count == 0) {
        bool ok = close_text(reply, fault);
        reply->whole = reply->text.data ? reply->text.data : "";
        reply->length = reply->text.length;
        return ok;
    }
    if (fits_one_slab(reply))
        return make_whole(reply, fault);
    reply->length = known_length(reply);
    return add_piece(reply, pipeline_keep, fault) && fill_window(reply, fault) &&
           begin_piece(reply, pipeline_wait(&reply->line), fault);
}

static char *send_piece(stream *reply, char *out, const char *end) {
    stream_piece *piece = reply->current;
    out = send_text(reply, piece->list->text_before, out, end);
    size_t length = MIN(piece->results.length - piece->sent, (size_t)(end - out));
    memcpy(out, piece->text.data + piece->sent, length);
    piece->sent += length;
    if (piece->sent == piece->results.length) {
        free_piece(piece);
        reply->current = NULL;
    }
    return out + length;
}

stream_state stream_read(stream *reply, char *out, size_t room, size_t *length, problem *fault) {
    char *at = out, *end = out + room;
    stream_state state = STREAM_MORE;
    while (state == STREAM_MORE && at < end) {
        if (reply->current) {
            at = send_piece(reply, at, end);
            state = reply->current || fill_window(reply, fault) ? STREAM_MORE : STREAM_FAILED;
        } else if (reply->line.length > 0) {
            task *done = pipeline_poll(&reply->line);
            state = !done ? STREAM_WAIT : begin_piece(reply, done, fault) ? STREAM_MORE : STREAM_FAILED;
        } else if (close_text(reply, fault)) {
            at = send_text(reply, reply->text.length, at, end);
            state = reply->text_sent == reply->text.length ? STREAM_END : STREAM_MORE;
        } else {
            state = STREAM_FAILED;
        }
    }
    *length = (size_t)(at - out);
    return state != STREAM_FAILED && at > out ? STREAM_MORE : state;
}

void stream_free(stream *reply) {
    for (task *left; (left = pipeline_abandon(&reply->line));)
        free_piece((stream_piece *)left);
    if (reply->current)
        free_piece(reply->current);
    slab_return(&reply->joined);
    buffer_free(&reply->text);
}
