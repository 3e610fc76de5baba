// /v1/access: each line's requests, sectors and wavefronts, beside the ideal.
#include "engine/code/access.h"
#include "routes/decode.h"
#include "routes/describe.h"
#include "routes/encode.h"
#include "routes/routes.h"
#include "json/fields.h"
#include "json/place.h"

#include <math.h>
#include <stdio.h>

static const char *const space_names[] = {"global", "shared", NULL};
static const char *const kind_names[] = {"load", "store", "atomic"};

static bool decode_array(request *call, access_array *array) {
    static const char *const sizes[] = {"1", "2", "4", "8", "16", NULL};
    int is_shared = 0, width = 2;
    bool ok = fields_choice(call->fields, "space", space_names, &is_shared, &call->fault) &&
              fields_choice(call->fields, "element_bytes", sizes, &width, &call->fault);
    *array = (access_array){is_shared, (unsigned)width};
    return ok;
}

static json_t *json_of_count(double count) {
    return encode_number(count < 0x1p63 ? llround(count) : INT64_MAX);
}

static json_t *json_of_traffic(const site_traffic *traffic, bool is_shared) {
    return json_pack("{so,so,so}", "requests", json_of_count(traffic->requests),
                     is_shared ? "wavefronts" : "sectors", json_of_count(traffic->actual),
                     is_shared ? "ideal_wavefronts" : "ideal_sectors", json_of_count(traffic->ideal));
}

static json_t *json_of_row(const access_row *row) {
    json_t *site = json_pack("{so*,so,ss,ss,si,sb,so,ss*}", "line", row->line ? json_integer(row->line) : NULL,
                             "buffer", place_quote(row->buffer_name), "space", space_names[row->how.is_shared],
                             "kind", kind_names[row->kind], "bytes", 1 << row->how.width, "certain",
                             !(row->traffic.doubts & TRAFFIC_MAY_NOT_HAPPEN), "advice",
                             row->advice ? place_quote(row->advice) : json_null(), "note", row->note);
    if (json_object_update_new(site, json_of_traffic(&row->traffic, row->how.is_shared)) == 0)
        return site;
    json_decref(site);
    return NULL;
}

static bool encode_report(request *call, const layout *launch, const access_report *report) {
    json_t *sites = json_array(), *totals = json_object(), *obstacles = json_array();
    site_traffic sums[2][ACCESS_KINDS] = {0};
    bool ok = true;
    LIST_EACH(row, report->rows) {
        site_traffic *sum = &sums[row->how.is_shared][row->kind];
        traffic_add(sum, &row->traffic);
        ok &= json_array_append_new(sites, json_of_row(row)) == 0;
    }
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        for (int kind = 0; kind < ACCESS_KINDS; kind++) {
            char name[32];
            snprintf(name, sizeof name, "%s_%s", space_names[is_shared], kind_names[kind]);
            ok &= json_object_set_new(totals, name, json_of_traffic(&sums[is_shared][kind], is_shared)) == 0;
        }
    }
    LIST_EACH(found, report->obstacles)
    ok &= json_array_append_new(obstacles, json_pack("{sI,so}", "line", (json_int_t)found->line, "message",
                                                     place_quote(found->message))) == 0;
    encode_open(call);
    encode_integer(call, "threads", layout_threads(launch));
    encode_member(call, "sampled", json_boolean(report->sampled_blocks));
    if (report->sampled_blocks)
        encode_integer(call, "sampled_blocks", report->sampled_blocks);
    encode_member(call, "sites", sites);
    encode_member(call, "totals", totals);
    encode_member(call, "uncounted", obstacles);
    return ok || problem_no_memory(&call->fault);
}

static bool answer_access(request *call) {
    layout launch;
    access_array array;
    subject about;
    access_report report = {0};
    if (!decode_launch(call, &launch) || !decode_array(call, &array))
        return false;
    bool ok = describe_subject(call, &launch, &about) && access_examine(&about, array, &report, &call->fault) &&
              describe_finish(call, &about) && encode_report(call, &launch, &report);
    subject_free(&about);
    return ok;
}

const route access_route = {
    .path = "/v1/access",
    .methods = METHOD_POST,
    .form = {.fields =
                 (const char *const[]){LAUNCH_FIELDS, CODE_FIELDS, "space", "element_bytes", "backend", NULL}},
    .is_lengthy = request_is_always_lengthy,
    .answer = answer_access,
};
