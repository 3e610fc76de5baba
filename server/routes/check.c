// /v1/check: whether a scheme, a formula or a kernel indexes its buffers correctly.
#include "engine/code/check.h"
#include "routes/decode.h"
#include "routes/describe.h"
#include "routes/encode.h"
#include "routes/routes.h"
#include "json/place.h"

static json_t *json_of_count(uint64_t count) {
    return encode_number((int64_t)count);
}

static json_t *json_of_line(const program_site *site) {
    return site && site->line ? json_integer(site->line) : NULL;
}

static json_t *json_of_buffer(const buffer_report *row) {
    static const char *const spaces[] = {[SPACE_GLOBAL] = "global",
                                         [SPACE_SHARED] = "shared",
                                         [SPACE_LOCAL] = "local",
                                         [SPACE_CONSTANT] = "constant"};
    return json_pack("{ss,ss,so,so,so,so,so,so,so}", "space", spaces[row->space], "unit",
                     row->counts_bytes ? "bytes" : "elements", "length", json_of_count(row->length), "accesses",
                     json_of_count(row->accesses), "min",
                     row->accesses ? encode_number(row->lowest) : json_null(), "max",
                     row->accesses ? encode_number(row->highest) : json_null(), "out_of_bounds",
                     json_of_count(row->out_of_bounds), "gaps", json_of_count(row->gaps), "collisions",
                     json_of_count(row->collisions));
}

static json_t *json_of_finding(const layout *launch, const finding *found) {
    json_t *threads = json_array();
    bool is_reversed = found->thread_count == 2 && found->threads[0] > found->threads[1];
    for (unsigned i = 0; i < found->thread_count; i++) {
        launch_thread who = layout_thread_at(launch, found->threads[i ^ is_reversed]);
        json_array_append_new(
            threads, json_pack("{so,so}", "block", encode_axes(who.block), "thread", encode_axes(who.thread)));
    }
    json_t *cause = found->wraparound_line
                        ? json_pack("{ss,sI}", "kind", "wraparound", "line", (json_int_t)found->wraparound_line)
                        : NULL;
    return json_pack("{ss,ss,sb,so*,so*,so*,so,so*,so,so*,so}", "kind", finding_kind_names[found->kind],
                     "severity", finding_is_error(found) ? "error" : "warning", "certain", found->is_certain,
                     "buffer", found->buffer_name ? place_quote(found->buffer_name) : NULL, "line",
                     json_of_line(found->sites[0]), "other_line", json_of_line(found->sites[1]), "count",
                     json_of_count(found->count), "index",
                     found->has_index ? encode_number(found->index) : NULL, "threads", threads, "cause", cause,
                     "message", place_quote(found->message));
}

static bool encode_report(request *call, const layout *launch, const check_report *report) {
    static const char *const verdicts[] = {"ok", "incomplete", "faulty"};
    json_t *buffers = json_object(), *findings = json_array();
    bool ok = true;
    LIST_EACH(row, report->buffers) {
        json_t *name = place_quote(row->name);
        ok &= json_object_set_new(buffers, json_string_value(name), json_of_buffer(row)) == 0;
        json_decref(name);
    }
    LIST_EACH(found, report->findings)
    ok &= json_array_append_new(findings, json_of_finding(launch, found)) == 0;
    encode_open(call);
    encode_string(call, "verdict", verdicts[report->verdict]);
    encode_integer(call, "threads", layout_threads(launch));
    if (report->threads_checked < layout_threads(launch))
        encode_integer(call, "threads_checked", report->threads_checked);
    encode_member(call, "buffers", buffers);
    encode_member(call, "findings", findings);
    return ok || problem_no_memory(&call->fault);
}

static bool answer_check(request *call) {
    layout launch;
    subject about;
    check_report report = {0};
    if (!decode_launch(call, &launch))
        return false;
    bool ok = describe_subject(call, &launch, &about) && check_run(&about, &report, &call->fault) &&
              describe_finish(call, &about) && encode_report(call, &launch, &report);
    subject_free(&about);
    return ok;
}

const route check_route = {
    .path = "/v1/check",
    .methods = METHOD_POST,
    .form = {.fields = (const char *const[]){LAUNCH_FIELDS, CODE_FIELDS, "size", "expect", "backend", NULL}},
    .is_lengthy = request_is_always_lengthy,
    .answer = answer_check,
};
