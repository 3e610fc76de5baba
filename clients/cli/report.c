#include "report.h"

#include "invocation.h"
#include "table.h"
#include "terminal.h"

#include <string.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define EACH_ITEM(item, list)                                                                                  \
    for (size_t item##_at = 0; ((item) = json_array_get(list, item##_at)); item##_at++)

static const char *text_of(const json_t *object, const char *name) {
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

// As compilers write them, so that editors and CI find the place.
static void diagnose(FILE *out, const char *file, const json_t *line, const json_t *column,
                     const char *severity, const char *message, const char *kind) {
    char place[48] = "";
    if (line)
        snprintf(place, sizeof place, column ? ":%lld:%lld" : ":%lld", json_integer_value(line),
                 json_integer_value(column));
    terminal_line(out, "%s%s: %s: %s%s%s%s", file, place, severity, message, *kind ? " [" : "", kind,
                  *kind ? "]" : "");
}

static const char *code_name(const invocation *asked) {
    return asked->code_name                          ? asked->code_name
           : json_object_get(asked->fields, "index") ? "<formula>"
                                                     : "<scheme>";
}

static void remark(const invocation *asked, const json_t *line, const char *severity, const char *message,
                   const char *kind) {
    diagnose(stdout, code_name(asked), line, NULL, severity, message, kind);
}

void report_columns(const invocation *asked, json_t *reply) {
    (void)asked;
    table_print_columns(json_object_get(reply, "columns"));
}

void report_owners(const invocation *asked, json_t *reply) {
    (void)asked;
    json_t *rows = terminal_need(json_array()), *result, *owner;
    EACH_ITEM(result, json_object_get(reply, "results")) {
        json_t *owners = json_object_get(result, "owners");
        if (!json_array_size(owners))
            json_array_append(rows, result);
        EACH_ITEM(owner, owners) {
            json_t *row = json_copy(result);
            json_object_update(row, owner);
            json_array_append_new(rows, row);
        }
    }
    table_print_rows(rows, NAMES("index", "count", "block", "thread", "slot", "warp", "lane", "in_block"));
    json_decref(rows);
}

void report_findings(const invocation *asked, json_t *reply) {
    size_t errors = 0, count = json_array_size(json_object_get(reply, "findings"));
    json_t *found;
    EACH_ITEM(found, json_object_get(reply, "findings")) {
        json_t *other = json_object_get(found, "other_line"), *cause = json_object_get(found, "cause");
        errors += strcmp(text_of(found, "severity"), "error") == 0;
        remark(asked, json_object_get(found, "line"), text_of(found, "severity"), text_of(found, "message"),
               text_of(found, "kind"));
        if (other && !json_equal(other, json_object_get(found, "line")))
            remark(asked, other, "note", "The other access is here.", "");
        if (cause)
            remark(asked, json_object_get(cause, "line"), "note", "A 32-bit value wraps around here.", "");
    }
    terminal_line(
        stdout, "%s: %zu error%s and %zu warning%s in %s threads", text_of(reply, "verdict"), errors,
        errors == 1 ? "" : "s", count - errors, count - errors == 1 ? "" : "s",
        TABLE_MEMBER(reply, json_object_get(reply, "threads_checked") ? "threads_checked" : "threads"));
}

void report_sites(const invocation *asked, json_t *reply) {
    json_t *sites = json_object_get(reply, "sites"), *each;
    table_print_rows(sites, NAMES("line", "buffer", "space", "kind", "bytes", "requests", "sectors",
                                  "ideal_sectors", "wavefronts", "ideal_wavefronts", "certain"));
    EACH_ITEM(each, sites) {
        for (const char *const *name = NAMES("advice", "note"); *name; name++)
            if (*text_of(each, *name))
                remark(asked, json_object_get(each, "line"), "note", text_of(each, *name), "");
    }
    EACH_ITEM(each, json_object_get(reply, "uncounted"))
    remark(asked, json_object_get(each, "line"), "warning", text_of(each, "message"), "uncounted");
    if (json_is_true(json_object_get(reply, "sampled")))
        terminal_line(stdout, "The counts are scaled up from %s blocks.",
                      TABLE_MEMBER(reply, "sampled_blocks"));
}

static void print_occupancy(const json_t *owner) {
    const json_t *fit = json_object_get(owner, "occupancy");
    terminal_line(stdout, "occupancy  %.0f%%: %s blocks of %s threads on each SM, limited by %s",
                  100 * json_number_value(json_object_get(fit, "fraction")), TABLE_MEMBER(fit, "blocks_per_sm"),
                  TABLE_MEMBER(fit, "block_threads"), TABLE_MEMBER(fit, "limited_by"));
}

void report_plan(const invocation *asked, json_t *reply) {
    (void)asked;
    terminal_line(stdout, "grid       %s", TABLE_MEMBER(reply, "grid"));
    terminal_line(stdout, "block      %s", TABLE_MEMBER(reply, "block"));
    terminal_line(stdout, "threads    %s, of which %s idle", TABLE_MEMBER(reply, "threads"),
                  TABLE_MEMBER(reply, "idle_threads"));
    terminal_line(stdout, "arch       %s", text_of(reply, "arch"));
    print_occupancy(reply);
    putchar('\n');
    terminal_write(stdout, text_of(reply, "code"), strlen(text_of(reply, "code")));
}

void report_kernels(const invocation *asked, json_t *reply) {
    if (invocation_setting(asked, "ptx")) {
        terminal_write(stdout, text_of(reply, "ptx"), strlen(text_of(reply, "ptx")));
        return;
    }
    json_t *kernel;
    EACH_ITEM(kernel, json_object_get(reply, "kernels")) {
        if (kernel != json_array_get(json_object_get(reply, "kernels"), 0))
            putchar('\n');
        terminal_line(stdout, "kernel     %s on %s", text_of(kernel, "name"), text_of(reply, "arch"));
        terminal_line(stdout, "registers  %s", TABLE_MEMBER(kernel, "registers"));
        terminal_line(stdout, "bytes      %s shared, %s local, %s spilled, %s of parameters",
                      TABLE_MEMBER(kernel, "shared_bytes"), TABLE_MEMBER(kernel, "local_bytes"),
                      TABLE_MEMBER(kernel, "spill_bytes"), TABLE_MEMBER(kernel, "parameter_bytes"));
        print_occupancy(kernel);
    }
}

void report_gather(const invocation *asked, json_t *reply) {
    (void)asked;
    json_t *columns = json_pack("{sO,sO}", "value", json_object_get(reply, "values"), "from_shared",
                                json_object_get(reply, "from_shared"));
    table_print_columns(columns);
    json_decref(columns);
    terminal_line(stdout, "%s reads from shared memory and %s from global", TABLE_MEMBER(reply, "shared_reads"),
                  TABLE_MEMBER(reply, "global_reads"));
}

void report_variants(const invocation *asked, json_t *reply) {
    (void)asked;
    json_t *rows = json_object_get(reply, "variants"), *copy = json_object_get(reply, "copy");
    json_object_set_new(copy, "name", json_string("copy"));
    json_array_insert(rows, 0, copy);
    table_print_rows(rows, NAMES("name", "ms", "gb_per_s", "fraction_of_copy", "registers"));
    terminal_line(stdout, "%s vectors of %s on %s", TABLE_MEMBER(reply, "count"), text_of(reply, "dtype"),
                  text_of(reply, "device"));
}

void report_devices(const invocation *asked, json_t *reply) {
    (void)asked;
    terminal_line(stdout, "gridlensd %s with %s CPU threads", text_of(reply, "version"),
                  TABLE_MEMBER(json_object_get(reply, "cpu"), "threads"));
    if (*text_of(reply, "no_gpu"))
        terminal_line(stdout, "No GPU: %s", text_of(reply, "no_gpu"));
    table_print_rows(json_object_get(reply, "devices"), NAMES("id", "name", "arch", "multiprocessors",
                                                              "memory_bytes", "requests", "healthy", "fault"));
    json_t *limits = json_object_get(reply, "limits"), *rows = terminal_need(json_array());
    for (void *each = json_object_iter(limits); each; each = json_object_iter_next(limits, each))
        json_array_append_new(rows, json_pack("{ss,sO}", "limit", json_object_iter_key(each), "value",
                                              json_object_iter_value(each)));
    putchar('\n');
    table_print_rows(rows, NAMES("limit", "value"));
    json_decref(rows);
}

void report_status(const invocation *asked, json_t *reply) {
    (void)asked;
    terminal_line(stdout, "%s", text_of(reply, "status"));
}

// A compiler's message has lines of its own. They are indented, so that none reads as a diagnostic.
static void report_in_file(const char *file, const json_t *problem) {
    char detail[2048], *rest = NULL;
    snprintf(detail, sizeof detail, "%s", text_of(problem, "detail"));
    const char *line = strtok_r(detail, "\n", &rest);
    diagnose(stderr, file, json_object_get(problem, "line"), json_object_get(problem, "column"), "error",
             line ? line : "", text_of(problem, "code"));
    while ((line = strtok_r(NULL, "\n", &rest)))
        terminal_line(stderr, "    %s", line);
}

// The option that gives the field of a JSON pointer, or NULL.
static const char *option_at(const invocation *asked, const char *pointer) {
    for (const option_row *each = all_options; *pointer && each->name; each++) {
        size_t same = 0;
        while (each->name[same] && pointer[same + 1] == (each->name[same] == '-' ? '_' : each->name[same]))
            same++;
        const char *rest = pointer + same + 1;
        rest += *rest == 's' && (each->kind == VALUE_ARGUMENT || each->kind == VALUE_PARAMETER);
        if (!each->name[same] && (!*rest || *rest == '/') && command_takes(asked->chosen, each))
            return each->name;
    }
    return NULL;
}

void report_refusal(const invocation *asked, long status, json_t *problem) {
    const char *code = text_of(problem, "code"), *detail = text_of(problem, "detail");
    const char *option = option_at(asked, text_of(problem, "pointer"));
    if (!*code)
        terminal_fail("The reply, of status %ld, is not one of gridlens. Check --url and GRIDLENS_URL.",
                      status);
    else if (strcmp(code, "compile_error") == 0)
        report_in_file(code_name(asked), problem);
    else if (option && strcmp(option, "arg") == 0)
        terminal_fail("--arg: %s Give one --arg for each parameter, with a buffer as NAME:LENGTH. [%s]", detail,
                      code);
    else if (option && strstr(detail, "\" is missing. Add it"))
        terminal_fail("--%s is missing. For example: gridlens %s %s", option, asked->chosen->name,
                      asked->chosen->example);
    else if (option)
        terminal_fail("--%s: %s [%s]", option, detail, code);
    else if (asked->data.name && (status == 400 || status == 422))
        report_in_file(asked->data.name, problem);
    else
        terminal_fail("%s%s [%s]", detail, status == 401 ? " Put a token in GRIDLENS_TOKEN." : "", code);
}
