#include "sheet.h"

#include "terminal.h"

#include <csv.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { SAMPLE_BYTES = 1 << 16 };

typedef struct {
    sheet_row row;
    size_t capacity;
    bool (*take)(void *context, const sheet_row *row);
    void *context;
    bool ok;
} splitter;

// With its line end, which may be LF, CRLF or CR.
static size_t line_length(const char *text, const char *end) {
    const char *at = text;
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    at += at + 1 < end && at[0] == '\r' && at[1] == '\n';
    return (size_t)(at - text) + (at < end);
}

static bool has_comma_outside_numbers(const char *text, const char *end) {
    for (const char *at = text; at < end; at++)
        if (*at == ',' &&
            (at == text || at + 1 == end || !isdigit((unsigned char)at[-1]) || !isdigit((unsigned char)at[1])))
            return true;
    return false;
}

// The one that most lines have. A comma comes last, since it may also be a decimal mark.
static char find_delimiter(const char *text, size_t length, char decimal) {
    static const char candidates[] = "\t;|,";
    size_t lines[sizeof candidates] = {0}, best = 0;
    const char *end = text + MIN(length, SAMPLE_BYTES);
    bool are_commas_marks = decimal == ',' && !has_comma_outside_numbers(text, end);
    for (size_t step; text < end; text += step) {
        step = line_length(text, end);
        for (size_t i = 0; candidates[i] && *text != '#'; i++)
            lines[i] += memchr(text, candidates[i], step) != NULL;
    }
    for (size_t i = 1; candidates[i]; i++)
        best = lines[i] > 2 * lines[best] ? i : best;
    return (char)(lines[best] && !(are_commas_marks && candidates[best] == ',') ? candidates[best] : ' ');
}

static int is_space(unsigned char c) {
    return c == ' ' || c == '\t';
}

static void add_cell(void *text, size_t length, void *context) {
    static const char no_break_space[] = "\xC2\xA0";
    splitter *job = context;
    const char *start = length ? text : "";
    while (length &&
           (is_space((unsigned char)*start) || (length > 1 && memcmp(start, no_break_space, 2) == 0))) {
        size_t step = 1U + !is_space((unsigned char)*start);
        start += step;
        length -= step;
    }
    while (length && (is_space((unsigned char)start[length - 1]) ||
                      (length > 1 && memcmp(start + length - 2, no_break_space, 2) == 0)))
        length -= 1U + !is_space((unsigned char)start[length - 1]);
    if (!length && job->row.delimiter == ' ')
        return;
    if (job->row.count == job->capacity) {
        job->capacity = 2 * job->capacity + 8;
        job->row.cells = terminal_need(reallocarray(job->row.cells, job->capacity, sizeof *job->row.cells));
    }
    job->row.cells[job->row.count++] = terminal_need(strndup(start, length));
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    splitter *job = context;
    sheet_row *row = &job->row;
    size_t all = row->count;
    while (row->count && !*row->cells[row->count - 1])
        row->count--;
    job->ok = job->ok && (!row->count || job->take(job->context, row));
    for (size_t i = 0; i < all; i++)
        free(row->cells[i]);
    row->count = 0;
}

// "# x y z" is a comment, but "#,x,y" a header, and "#N/A" and "###" in "###,4" are cells.
static bool is_comment(const char *line, size_t length) {
    size_t marks = 0;
    while (marks < length && line[marks] == '#')
        marks++;
    return marks && marks < length && strchr(" \r\n", line[marks]);
}

bool sheet_read(const char *name, const char *text, size_t length, char decimal,
                bool (*take)(void *context, const sheet_row *row), void *context) {
    bool is_declared = length > 4 && strncasecmp(text, "sep=", 4) == 0;
    splitter job = {{.delimiter = (char)(is_declared ? text[4] : find_delimiter(text, length, decimal))},
                    0,
                    take,
                    context,
                    true};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)job.row.delimiter);
    bool is_wellformed = true;
    const char *end = text + length;
    for (size_t step; job.ok && is_wellformed && text < end; text += step) {
        step = line_length(text, end);
        if (!(++job.row.line == 1 && is_declared) && !is_comment(text, step))
            is_wellformed = csv_parse(&parser, text, step, add_cell, end_row, &job) == step;
    }
    if (job.ok && !(is_wellformed && csv_fini(&parser, add_cell, end_row, &job) == 0))
        job.ok = terminal_fail("%s:%zu: A quotation mark is out of place or never closed.", name, job.row.line);
    end_row(0, &job);
    csv_free(&parser);
    free(job.row.cells);
    return job.ok;
}
