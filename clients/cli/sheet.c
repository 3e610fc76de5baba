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
    size_t capacity;   // of the row's cells
    text_buffer cells; // the row's text
    bool is_open;      // libcsv is within a row
    bool (*take)(void *context, const sheet_row *row);
    void *context;
    bool ok;
} splitter;

typedef struct {
    const char *at, *end;
    const char *feed; // the next LF or the end, kept so that a file without any is searched only once
} line_reader;

// Gives a line without its end, which may be LF, CRLF or CR.
static span next_line(line_reader *lines) {
    const char *start = lines->at;
    if (!lines->feed || lines->feed < start)
        lines->feed = memchr(start, '\n', (size_t)(lines->end - start));
    lines->feed = lines->feed ? lines->feed : lines->end;
    const char *stop = memchr(start, '\r', (size_t)(lines->feed - start));
    stop = stop ? stop : lines->feed;
    lines->at = stop + 1 < lines->feed ? stop + 1 : lines->feed + (lines->feed < lines->end);
    return (span){start, (size_t)(stop - start)};
}

static bool has_comma_outside_numbers(const char *text, const char *end) {
    for (const char *at = text; at < end; at++)
        if (*at == ',' &&
            (at == text || at + 1 == end || !isdigit((unsigned char)at[-1]) || !isdigit((unsigned char)at[1])))
            return true;
    return false;
}

// The one that most lines have.
static char find_delimiter(span text, char decimal) {
    static const char candidates[] = SHEET_DELIMITERS;
    size_t lines[sizeof candidates] = {0}, best = 0;
    line_reader sample = {text.start, text.start + MIN(text.length, SAMPLE_BYTES), NULL};
    bool are_commas_marks = decimal == ',' && !has_comma_outside_numbers(sample.at, sample.end);
    while (sample.at < sample.end) {
        span line = next_line(&sample);
        for (size_t i = 0; candidates[i] && *line.start != '#'; i++)
            lines[i] += memchr(line.start, candidates[i], line.length) != NULL;
    }
    for (size_t i = 1; candidates[i]; i++)
        best = lines[i] > 2 * lines[best] ? i : best;
    return (char)(lines[best] && !(are_commas_marks && candidates[best] == ',') ? candidates[best] : ' ');
}

// The bytes of a space, tab or no-break space that ends at `last`, in text from `first`.
static size_t blank_before(const char *first, const char *last) {
    return *last == ' ' || *last == '\t' ? 1 : *last == '\xA0' && last > first && last[-1] == '\xC2' ? 2 : 0;
}

// Trims and terminates a cell in place. `end` is just after it.
static void add_cell(splitter *job, char *start, char *end) {
    for (size_t blank; start < end && (blank = blank_before(start, end - 1));)
        end -= blank;
    *end = '\0';
    while (*start == ' ' || *start == '\t' || (*start == '\xC2' && start[1] == '\xA0'))
        start += *start == '\xC2' ? 2 : 1;
    if (start == end && job->row.delimiter == ' ')
        return;
    if (job->row.count == job->capacity) {
        job->capacity = 2 * job->capacity + 8;
        job->row.cells = terminal_need(reallocarray(job->row.cells, job->capacity, sizeof *job->row.cells));
    }
    job->row.cells[job->row.count++] = start;
}

// Splits the gathered text at a separator, and hands the row on.
static void finish_row(splitter *job, char separator) {
    sheet_row *row = &job->row;
    char *start = text_terminate(&job->cells), *end = start + job->cells.length;
    while (start <= end) {
        char *stop = strchrnul(start, separator);
        add_cell(job, start, stop);
        start = stop + 1;
    }
    while (row->count && !*row->cells[row->count - 1])
        row->count--;
    job->ok = job->ok && (!row->count || job->take(job->context, row));
    row->count = job->cells.length = 0;
}

static void gather_quoted_cell(void *text, size_t length, void *context) {
    splitter *job = context;
    text_add(&job->cells, (span){length ? text : "", length});
    *text_extend(&job->cells, 1) = '\0';
}

static void finish_quoted_row(int terminator, void *context) {
    (void)terminator;
    splitter *job = context;
    job->is_open = false;
    finish_row(job, '\0');
}

// The bytes of the marks that open a comment. "# x y z" is one, but "#,x,y" a header, and "#N/A" and "###" in
// "###,4" are cells.
static size_t comment_marks(span line) {
    size_t marks = 0;
    while (marks < line.length && line.start[marks] == '#')
        marks++;
    return marks == line.length || line.start[marks] == ' ' ? marks : 0;
}

// Only lines with quotes need libcsv, which is several times slower than a search for the delimiter.
static bool split_line(splitter *job, struct csv_parser *parser, span line) {
    if (!job->is_open && line.length >= 3 && memcmp(line.start, "```", 3) == 0) // a Markdown fence
        return true;
    size_t marks = job->is_open ? 0 : comment_marks(line);
    job->row.is_comment = marks > 0;
    job->is_open |= !marks && memchr(line.start, '"', line.length);
    if (job->is_open)
        return csv_parse(parser, line.start, line.length, gather_quoted_cell, finish_quoted_row, job) ==
                   line.length &&
               csv_parse(parser, "\n", 1, gather_quoted_cell, finish_quoted_row, job) == 1;
    text_add(&job->cells, (span){line.start + marks, line.length - marks});
    finish_row(job, job->row.delimiter);
    return true;
}

bool sheet_read(const char *name, span text, char decimal, bool (*take)(void *context, const sheet_row *row),
                void *context) {
    bool is_declared = text.length > 4 && strncasecmp(text.start, "sep=", 4) == 0, is_wellformed = true;
    splitter job = {{.delimiter = (char)(is_declared ? text.start[4] : find_delimiter(text, decimal))},
                    .take = take,
                    .context = context,
                    .ok = true};
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT);
    csv_set_delim(&parser, (unsigned char)job.row.delimiter);
    line_reader lines = {text.start, text.start + text.length, NULL};
    while (job.ok && is_wellformed && lines.at < lines.end) {
        span line = next_line(&lines);
        is_wellformed = (++job.row.line == 1 && is_declared) || split_line(&job, &parser, line);
    }
    if (job.ok && job.is_open)
        job.ok = terminal_fail("%s:%zu: A quotation mark is out of place or never closed.", name, job.row.line);
    csv_free(&parser);
    free(job.row.cells);
    free(job.cells.data);
    return job.ok;
}
