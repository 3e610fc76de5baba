#include "http/metrics.h"

#include <inttypes.h>

enum { FIRST_STATUS = 200, STATUSES = 400 };

static const double bucket_seconds[] = {0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1,
                                        0.25,   1,       2.5,   10,     25,   100};

typedef struct {
    const char *_Atomic path; // NULL until it has had a request
    _Atomic uint64_t statuses[STATUSES], buckets[COUNT_OF(bucket_seconds) + 1];
    _Atomic uint64_t microseconds, received, sent, cut_short;
} route_counts;

static route_counts routes[SITE_MOST_ROUTES + 1]; // the last is for requests that found none
unsigned metrics_restarts;

void metrics_count(const request_record *ended) {
    const route *found = ended->call->route;
    route_counts *counts = &routes[found ? ended->head->route_number : SITE_MOST_ROUTES];
    size_t bucket = 0;
    while (bucket < COUNT_OF(bucket_seconds) && ended->ms > 1000 * bucket_seconds[bucket])
        bucket++;
    if (!counts->path)
        counts->path = found ? found->path : "none";
    counts->statuses[ended->status - FIRST_STATUS]++;
    counts->buckets[bucket]++;
    counts->microseconds += (uint64_t)(ended->ms * 1000);
    counts->received += ended->received;
    counts->sent += ended->sent;
    ended->head->user->ended++;
    if (ended->is_cut_short)
        counts->cut_short++;
    if (ended->call->fault.code == PROBLEM_OVER_SHARE)
        ended->head->user->refused++;
}

static void begin_as(buffer *out, const char *name, const char *type, const char *help) {
    buffer_print(out, "# HELP gridlens_%s %s\n# TYPE gridlens_%s %s\n", name, help, name, type);
}

void metrics_begin(buffer *out, const char *name, const char *help) {
    const char *last = strrchr(name, '_');
    begin_as(out, name, last && strcmp(last, "_total") == 0 ? "counter" : "gauge", help);
}

void metrics_write(buffer *out, const char *name, const char *help, uint64_t value) {
    metrics_begin(out, name, help);
    buffer_print(out, "gridlens_%s %" PRIu64 "\n", name, value);
}

#define EACH_ROUTE(counts)                                                                                     \
    for (route_counts * (counts) = routes; (counts) < routes + COUNT_OF(routes); (counts)++)                   \
        if ((counts)->path)

static void write_statuses(buffer *out, const route_counts *counts) {
    for (int i = 0; i < STATUSES; i++)
        if (counts->statuses[i])
            buffer_print(out, "gridlens_requests_total{path=\"%s\",status=\"%d\"} %" PRIu64 "\n", counts->path,
                         FIRST_STATUS + i, counts->statuses[i]);
}

static void write_durations(buffer *out, const route_counts *counts) {
    static const char name[] = "gridlens_request_duration_seconds";
    const char *path = counts->path;
    uint64_t total = 0;
    for (size_t i = 0; i < COUNT_OF(bucket_seconds); i++) {
        total += counts->buckets[i];
        buffer_print(out, "%s_bucket{path=\"%s\",le=\"%g\"} %" PRIu64 "\n", name, path, bucket_seconds[i],
                     total);
    }
    total += counts->buckets[COUNT_OF(bucket_seconds)];
    buffer_print(out, "%s_bucket{path=\"%s\",le=\"+Inf\"} %" PRIu64 "\n", name, path, total);
    buffer_print(out, "%s_sum{path=\"%s\"} %.6f\n", name, path, (double)counts->microseconds / 1e6);
    buffer_print(out, "%s_count{path=\"%s\"} %" PRIu64 "\n", name, path, total);
}

static void write_by_route(buffer *out, const char *name, const char *help, size_t offset) {
    metrics_begin(out, name, help);
    EACH_ROUTE(counts)
    buffer_print(out, "gridlens_%s{path=\"%s\"} %" PRIu64 "\n", name, counts->path,
                 *(_Atomic uint64_t *)(void *)((char *)counts + offset));
}

void metrics_write_requests(buffer *out) {
    metrics_begin(out, "requests_total", "Requests that have ended. 499 means that the client left first.");
    EACH_ROUTE(counts)
    write_statuses(out, counts);
    begin_as(out, "request_duration_seconds", "histogram", "Time from a request's head to its end.");
    EACH_ROUTE(counts)
    write_durations(out, counts);
    write_by_route(out, "received_bytes_total", "Bytes of requests' bodies.", offsetof(route_counts, received));
    write_by_route(out, "sent_bytes_total", "Bytes of successful replies' bodies.",
                   offsetof(route_counts, sent));
    write_by_route(out, "replies_cut_short_total", "Replies that began and did not end.",
                   offsetof(route_counts, cut_short));
}
