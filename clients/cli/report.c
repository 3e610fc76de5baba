#include "report.h"

#include "invocation.h"
#include "member.h"
#include "terminal.h"

#include <string.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define EACH_ITEM(item, list)                                                                                  \
    for (size_t item##_at = 0; ((item) = json_array_get(list, item##_at)); item##_at++)

void report_diagnostic(FILE *out, const char *file, const json_t *line, const json_t *column,
                       const char *severity, const char *message, const char *kind) {
    char place[48] = "";
    if (line)
        snprintf(place, sizeof place, column ? ":%lld:%lld" : ":%lld", json_integer_value(line),
                 json_integer_value(column));
    terminal_line(out, "%s%s: %s: %s%s%s%s", file, place, severity, message, *kind ? " [" : "", kind,
                  *kind ? "]" : "");
}

static void remark(const invocation *asked, const json_t *line, const char *severity, const char *message,
                   const char *kind) {
    report_diagnostic(stdout, invocation_code_name(asked), line, NULL, severity, message, kind);
}

void report_findings(const invocation *asked, json_t *reply) {
    size_t errors = 0, count = json_array_size(json_object_get(reply, "findings"));
    json_t *found;
    EACH_ITEM(found, json_object_get(reply, "findings")) {
        json_t *other = json_object_get(found, "other_line"), *cause = json_object_get(found, "cause");
        errors += strcmp(member_text(found, "severity"), "error") == 0;
        remark(asked, json_object_get(found, "line"), member_text(found, "severity"),
               member_text(found, "message"), member_text(found, "kind"));
        if (other && !json_equal(other, json_object_get(found, "line")))
            remark(asked, other, "note", "The other access is here.", "");
        if (cause)
            remark(asked, json_object_get(cause, "line"), "note", "A 32-bit value wraps around here.", "");
    }
    terminal_line(stdout, "%s: %zu error%s and %zu warning%s in %s threads", member_text(reply, "verdict"),
                  errors, errors == 1 ? "" : "s", count - errors, count - errors == 1 ? "" : "s",
                  MEMBER(reply, json_object_get(reply, "threads_checked") ? "threads_checked" : "threads"));
}

void report_sites(const invocation *asked, json_t *reply) {
    json_t *sites = json_object_get(reply, "sites"), *each;
    member_print_table(sites, NAMES("line", "buffer", "space", "kind", "bytes", "requests", "sectors",
                                    "ideal_sectors", "wavefronts", "ideal_wavefronts", "certain"));
    EACH_ITEM(each, sites) {
        for (const char *const *name = NAMES("advice", "note"); *name; name++)
            if (*member_text(each, *name))
                remark(asked, json_object_get(each, "line"), "note", member_text(each, *name), "");
    }
    EACH_ITEM(each, json_object_get(reply, "uncounted"))
    remark(asked, json_object_get(each, "line"), "warning", member_text(each, "message"), "uncounted");
    if (json_is_true(json_object_get(reply, "sampled")))
        terminal_line(stdout, "The counts are scaled up from %s blocks.", MEMBER(reply, "sampled_blocks"));
}

static void print_occupancy(const json_t *owner) {
    const json_t *fit = json_object_get(owner, "occupancy");
    terminal_line(stdout, "occupancy  %.0f%%: %s blocks of %s threads on each SM, limited by %s",
                  100 * json_number_value(json_object_get(fit, "fraction")), MEMBER(fit, "blocks_per_sm"),
                  MEMBER(fit, "block_threads"), MEMBER(fit, "limited_by"));
}

void report_plan(const invocation *asked, json_t *reply) {
    (void)asked;
    terminal_line(stdout, "grid       %s", MEMBER(reply, "grid"));
    terminal_line(stdout, "block      %s", MEMBER(reply, "block"));
    terminal_line(stdout, "threads    %s, of which %s idle", MEMBER(reply, "threads"),
                  MEMBER(reply, "idle_threads"));
    terminal_line(stdout, "arch       %s", member_text(reply, "arch"));
    print_occupancy(reply);
    putchar('\n');
    terminal_write(stdout, member_text(reply, "code"), strlen(member_text(reply, "code")));
}

void report_kernels(const invocation *asked, json_t *reply) {
    if (invocation_setting(asked, "ptx")) {
        terminal_write(stdout, member_text(reply, "ptx"), strlen(member_text(reply, "ptx")));
        return;
    }
    json_t *kernel;
    EACH_ITEM(kernel, json_object_get(reply, "kernels")) {
        if (kernel != json_array_get(json_object_get(reply, "kernels"), 0))
            putchar('\n');
        terminal_line(stdout, "kernel     %s on %s", member_text(kernel, "name"), member_text(reply, "arch"));
        terminal_line(stdout, "registers  %s", MEMBER(kernel, "registers"));
        terminal_line(stdout, "bytes      %s shared, %s local, %s spilled, %s of parameters",
                      MEMBER(kernel, "shared_bytes"), MEMBER(kernel, "local_bytes"),
                      MEMBER(kernel, "spill_bytes"), MEMBER(kernel, "parameter_bytes"));
        print_occupancy(kernel);
    }
    EACH_ITEM(kernel, json_object_get(reply, "uninstantiated"))
    terminal_line(stdout, "template   %s has no instance: name one with --kernel", json_string_value(kernel));
}

void report_variants(const invocation *asked, json_t *reply) {
    (void)asked;
    json_t *rows = json_object_get(reply, "variants"), *copy = json_object_get(reply, "copy");
    json_object_set_new(copy, "name", json_string("copy"));
    json_array_insert(rows, 0, copy);
    member_print_table(rows, NAMES("name", "ms", "gb_per_s", "fraction_of_copy", "registers"));
    terminal_line(stdout, "%s vectors of %s on %s", MEMBER(reply, "count"), member_text(reply, "dtype"),
                  member_text(reply, "device"));
}

void report_devices(const invocation *asked, json_t *reply) {
    (void)asked;
    terminal_line(stdout, "gridlensd %s with %s CPU threads", member_text(reply, "version"),
                  MEMBER(json_object_get(reply, "cpu"), "threads"));
    if (*member_text(reply, "no_gpu"))
        terminal_line(stdout, "No GPU: %s", member_text(reply, "no_gpu"));
    member_print_table(
        json_object_get(reply, "devices"),
        NAMES("id", "name", "arch", "multiprocessors", "memory_bytes", "requests", "healthy", "fault"));
    json_t *limits = json_object_get(reply, "limits"), *rows = terminal_need(json_array());
    for (void *each = json_object_iter(limits); each; each = json_object_iter_next(limits, each))
        json_array_append_new(rows, json_pack("{ss,sO}", "limit", json_object_iter_key(each), "value",
                                              json_object_iter_value(each)));
    putchar('\n');
    member_print_table(rows, NAMES("limit", "value"));
    json_decref(rows);
}

void report_status(const invocation *asked, json_t *reply) {
    (void)asked;
    terminal_line(stdout, "%s", member_text(reply, "status"));
}
