#include "vectors.h"

#include "heading.h"
#include "number.h"
#include "terminal.h"

#include <ctype.h>
#include <stdlib.h>

#define NPY_MAGIC "\x93NUMPY"

enum { FEWEST_NUMBERED_ROWS = 3 };

// Where a decimal mark was first seen.
typedef struct {
    size_t line;
    char text[24];
    bool is_sure; // some number has it where no separator of thousands could be
} mark_use;

typedef enum { HEADER_IN_DOUBT, HEADER_YES, HEADER_NO } header_choice;

typedef struct {
    headings sheet;
    char decimal, delimiter;
    header_choice header;
    size_t rows;
    bool may_be_one_column; // "1,5" under a single heading
    bool may_be_headed;     // the first row of numbers is 0,1,2
    bool may_be_numbered;   // the first column has counted the rows so far, from `first_number`
    size_t first_number;
    mark_use point, comma;
    text_buffer json;
} converter;

static bool add_value(converter *job, const sheet_row *row, size_t column) {
    const char *text = sheet_cell(row, column);
    cell_number number;
    if (!*text)
        return terminal_fail("%s:%zu: Column %zu is empty. Fill it in, with NaN if the value is missing.",
                             job->sheet.name, row->line, column + 1);
    if (!number_read(text, job->decimal, &number, &job->json))
        return terminal_fail("%s:%zu: \"%.60s\" in column %zu is not a number. Correct it, pick other columns "
                             "with --columns, or name the decimal mark with --decimal.",
                             job->sheet.name, row->line, text, column + 1);
    if (number.is_too_large)
        return terminal_fail("%s:%zu: %.60s is too large for float64.", job->sheet.name, row->line, text);
    mark_use *use = number.mark == '.' ? &job->point : &job->comma;
    if (number.mark && !use->line) {
        use->line = row->line;
        snprintf(use->text, sizeof use->text, "%s", text);
    }
    use->is_sure |= number.mark && !number.may_be_group;
    *text_extend(&job->json, 1) = ',';
    return true;
}

static bool start_numbers(converter *job, const sheet_row *row) {
    headings *sheet = &job->sheet;
    job->delimiter = row->delimiter;
    job->may_be_one_column = sheet->header.count == 1 && row->delimiter == ',' && row->count == 2;
    if (!heading_pick_columns(sheet, row))
        return false;
    job->may_be_headed = !job->header && !sheet->header.count && row->count > 1 && heading_counts_from(row, 0);
    job->may_be_numbered = !sheet->wanted && sheet->dimension > 1 && !heading_is_axis(sheet, sheet->picked[0]);
    job->first_number = job->may_be_numbered && *sheet_cell(row, sheet->picked[0]) != '0';
    return true;
}

static bool is_row_number(const converter *job, const char *text) {
    char *end = NULL;
    return strtoull(text, &end, 10) == job->first_number + job->rows && !*end;
}

static bool add_row(converter *job, const sheet_row *row) {
    const headings *sheet = &job->sheet;
    size_t filled = 0;
    for (size_t i = 0; i < row->count; i++)
        filled += *row->cells[i] != '\0';
    if (row->count > sheet->width || (!sheet->wanted && filled > sheet->dimension))
        return terminal_fail(
            "%s:%zu: This row has more values than the %zu of the first. Give all rows one length.",
            job->sheet.name, row->line, sheet->wanted ? sheet->width : sheet->dimension);
    job->may_be_numbered = job->may_be_numbered && is_row_number(job, sheet_cell(row, sheet->picked[0]));
    *text_extend(&job->json, 1) = job->rows++ ? ',' : '[';
    *text_extend(&job->json, 1) = '[';
    for (size_t i = 0; i < sheet->dimension; i++)
        if (!add_value(job, row, sheet->picked[i]))
            return false;
    job->json.data[job->json.length - 1] = ']';
    return true;
}

static bool take_row(void *context, const sheet_row *row) {
    converter *job = context;
    if (job->sheet.picked)
        return row->is_comment || add_row(job, row);
    bool lacks_header = job->header == HEADER_YES &&
                        (!job->sheet.header.count || (job->sheet.header.count == 1 && row->count > 1));
    if (!row->is_comment && !lacks_header && !heading_is_row(row, job->decimal))
        return start_numbers(job, row) && add_row(job, row);
    heading_keep(&job->sheet, row);
    return true;
}

// Files with semicolons come from where a comma is the decimal mark, and the others from where a point is.
static bool check_marks(const converter *job) {
    const mark_use *unusual = job->delimiter == ';' ? &job->point : &job->comma;
    if (job->point.line && job->comma.line)
        return terminal_fail(
            "%s has both %s (line %zu) and %s (line %zu). Name its decimal mark with --decimal.",
            job->sheet.name, job->point.text, job->point.line, job->comma.text, job->comma.line);
    if (job->may_be_one_column && !job->decimal && !job->point.line && !job->comma.line)
        return terminal_fail(
            "%s has one heading, so its commas may be decimal marks. Name the decimal mark with --decimal.",
            job->sheet.name);
    return job->decimal || !unusual->line || unusual->is_sure ||
           terminal_fail("%s:%zu: %s may have a decimal mark or a separator of thousands. Name the decimal "
                         "mark with --decimal.",
                         job->sheet.name, unusual->line, unusual->text);
}

// Counting among fractions is most likely a table's own numbering. Among whole numbers it is as likely data.
static bool check_counting(const converter *job) {
    const char *doubt =
        job->may_be_headed && job->rows > 1 ? "The first row counts from 0, as pandas' header does. Say what "
                                              "it is with --header yes or --header no."
        : job->may_be_numbered && job->rows >= FEWEST_NUMBERED_ROWS
            ? "The first column counts the rows, as an index does. Name the coordinates with --columns."
            : NULL;
    if (doubt && (job->point.line || job->comma.line))
        return terminal_fail("%s: %s", job->sheet.name, doubt);
    if (doubt)
        terminal_line(stderr, "%s: warning: %s It is read as data.", job->sheet.name, doubt);
    return true;
}

static bool is_either(const char *text, const char *word, const char *other) {
    return strcasecmp(text, word) == 0 || strcasecmp(text, other) == 0;
}

static bool read_options(converter *job, const vectors_options *options) {
    if (options->decimal) {
        job->decimal = is_either(options->decimal, "comma", ",") ? ',' : '.';
        if (job->decimal == '.' && !is_either(options->decimal, "point", "."))
            return terminal_fail("--decimal takes point or comma.");
    }
    if (options->header) {
        job->header = is_either(options->header, "yes", "true") ? HEADER_YES : HEADER_NO;
        if (job->header == HEADER_NO && !is_either(options->header, "no", "false"))
            return terminal_fail("--header takes yes or no.");
    }
    return true;
}

static bool convert(input *file, span text, const vectors_options *options) {
    converter job = {.sheet = {file->name, options->columns, .picked = NULL}};
    bool ok = read_options(&job, options) && sheet_read(file->name, text, job.decimal, take_row, &job) &&
              (job.rows || terminal_fail("%s has no rows of numbers.", file->name)) && check_marks(&job) &&
              check_counting(&job);
    text_add(&job.json, span_of("]"));
    input_free(file);
    *file = (input){file->name, job.json.data, job.json.length, false};
    heading_free(&job.sheet);
    return ok;
}

// JSON after a comment or a Markdown fence counts too, so that the server names that slip.
static bool is_json(const input *file) {
    span text = input_after_mark(file);
    const char *at = text.start, *end = at + text.length;
    while (at && at < end && (isspace((unsigned char)*at) || *at == '/' || *at == '#' || *at == '`'))
        at = isspace((unsigned char)*at) ? at + 1 : memchr(at, '\n', (size_t)(end - at));
    return at && at < end && (*at == '[' || *at == '{');
}

bool vectors_prepare(input *file, const vectors_options *options, bool *is_npy) {
    *is_npy = input_starts_with(file, NPY_MAGIC);
    if (*is_npy || is_json(file))
        return !(options->columns || options->decimal || options->header) ||
               terminal_fail("--columns, --decimal and --header are for CSV, and %s is not.", file->name);
    return input_require_text(file, "Send .npy, JSON or CSV. Save a workbook as CSV in UTF-8, and unpack an "
                                    "archive such as .npz.") &&
           convert(file, input_after_mark(file), options);
}
