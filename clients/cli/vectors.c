#include "vectors.h"

#include "number.h"
#include "sheet.h"
#include "terminal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define NPY_MAGIC "\x93NUMPY"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { NPY_HEADER_BYTES = 128, NPY_PREFIX_BYTES = 10 };

// Where a decimal mark was first seen.
typedef struct {
    size_t line;
    char text[24];
    bool is_sure; // some number has it where no separator of thousands could be
} mark_use;

typedef struct {
    const char *name, *wanted;
    char decimal, delimiter;
    sheet_row header; // the last row before the numbers, if any
    size_t *picked, dimension, width, rows;
    bool may_be_one_column; // "1,5" under a single heading
    bool may_be_numbered;   // the first row of numbers is 0,1,2
    mark_use point, comma;
    FILE *out;
} converter;

static void keep_header(converter *job, const sheet_row *row) {
    for (size_t i = 0; i < job->header.count; i++)
        free(job->header.cells[i]);
    free(job->header.cells);
    job->header = *row;
    job->header.cells = row->count ? terminal_need(calloc(row->count, sizeof *row->cells)) : NULL;
    for (size_t i = 0; i < row->count; i++)
        job->header.cells[i] = terminal_need(strdup(row->cells[i]));
}

static const char *heading(const converter *job, size_t column) {
    return column < job->header.count ? job->header.cells[column] : "";
}

static const char *cell(const sheet_row *row, size_t column) {
    return column < row->count ? row->cells[column] : "";
}

static bool is_among(const char *text, const char *const *words) {
    while (*words && strcasecmp(*words, text) != 0)
        words++;
    return *words;
}

static bool is_number(const converter *job, const char *text) {
    cell_number number;
    return number_read(text, job->decimal, &number);
}

// What spreadsheets and libraries write in a number's place.
static bool is_missing(const char *text) {
    static const char *const words[] = {"NA", "N/A", "#N/A", "#NV", "<NA>", "NULL", "null", "None", NULL};
    for (const char *const *word = words; *word; word++)
        if (strcmp(*word, text) == 0)
            return true;
    return *text == '#' && text[1] && strchr("#!?", text[strlen(text) - 1]);
}

// Whether the cells from `first` on are 0, 1, 2 and so on, as pandas heads columns that have no names.
static bool counts_from(const sheet_row *row, size_t first) {
    for (size_t i = first; i < row->count; i++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", i - first);
        if (strcmp(row->cells[i], number) != 0)
            return false;
    }
    return true;
}

// A title's or header's cells are words, or pandas' numbers with nothing above its index.
static bool is_heading_row(const converter *job, const sheet_row *row) {
    size_t numbers = 0;
    for (size_t i = 0; i < row->count; i++) {
        const char *text = row->cells[i] + strspn(row->cells[i], "+-.($ \u2212\u20AC\u00A3\u00A5");
        bool is_titled =
            row->delimiter == ' ' && isalpha((unsigned char)*row->cells[0]) && !is_number(job, row->cells[0]);
        numbers += !is_titled && (is_number(job, row->cells[i]) || is_missing(row->cells[i]) ||
                                  (row->count > 1 && isdigit((unsigned char)*text)));
    }
    return numbers == 0 || (!*row->cells[0] && counts_from(row, 1));
}

static bool pick_named(converter *job, const char *word) {
    char *end = NULL;
    size_t column = 0, number = strtoull(word, &end, 10);
    while (column < job->header.count && strcasecmp(heading(job, column), word) != 0)
        column++;
    if (!*end && number >= 1 && number <= job->width)
        column = number - 1;
    else if (column == job->header.count)
        return terminal_fail(
            "%s has no column \"%s\". Give --columns names from its header, or numbers from 1 to %zu.",
            job->name, word, job->width);
    job->picked[job->dimension++] = column;
    return true;
}

static bool pick_wanted(converter *job) {
    char *list = terminal_need(strdup(job->wanted)), *rest = NULL;
    bool ok = true;
    for (char *word = strtok_r(list, ",", &rest); ok && word; word = strtok_r(NULL, ",", &rest))
        ok = pick_named(job, word + strspn(word, " "));
    free(list);
    return ok && (job->dimension || terminal_fail("--columns names no column."));
}

// Row numbers, times and the like would pass for coordinates, and spoil every norm in silence.
static bool is_label(const char *name) {
    static const char *const labels[] = {"",          "#",    "id",    "idx",   "index",      "row",
                                         "no",        "no.",  "nr",    "nr.",   "n\u00B0",    "time",
                                         "timestamp", "date", "frame", "label", "unnamed: 0", NULL};
    return is_among(name, labels) || input_is_named(name, "_id") || input_is_named(name, " id");
}

static bool pick_all(converter *job, const sheet_row *row) {
    static const char *const axes[] = {"x", "y", "z", "w", NULL};
    size_t named_axes = 0;
    for (size_t column = 0; column < job->header.count; column++)
        named_axes += is_among(heading(job, column), axes);
    for (size_t column = 0; column < job->width; column++) {
        const char *name = heading(job, column);
        if (!*name && !*cell(row, column))
            continue;
        if (job->header.count > 1 && (is_label(name) || (named_axes > 1 && !is_among(name, axes))))
            return terminal_fail(
                "%s:%zu: Column %zu, \"%s\", may not be a coordinate. Name those that are with --columns.",
                job->name, job->header.line, column + 1, name);
        job->picked[job->dimension++] = column;
    }
    return true;
}

static bool pick_columns(converter *job, const sheet_row *row) {
    bool is_title =
        row->delimiter == ' ' ? job->header.count != row->count : job->header.count == 1 && row->count > 1;
    job->may_be_one_column = is_title && row->delimiter == ',' && row->count == 2;
    job->may_be_numbered = !job->header.count && row->count > 1 && counts_from(row, 0);
    if (is_title)
        keep_header(job, &(sheet_row){0});
    job->delimiter = row->delimiter;
    job->width = row->count > job->header.count ? row->count : job->header.count;
    job->picked =
        terminal_need(calloc(job->width + (job->wanted ? strlen(job->wanted) : 0) + 1, sizeof *job->picked));
    return job->wanted ? pick_wanted(job) : pick_all(job, row);
}

static bool add_value(converter *job, const sheet_row *row, size_t column) {
    const char *text = cell(row, column);
    cell_number number;
    if (!*text)
        return terminal_fail("%s:%zu: Column %zu is empty. Fill it in, with NaN if the value is missing.",
                             job->name, row->line, column + 1);
    if (!number_read(text, job->decimal, &number))
        return terminal_fail("%s:%zu: \"%.60s\" in column %zu is not a number. Correct it, pick other columns "
                             "with --columns, or name the decimal mark with --decimal.",
                             job->name, row->line, text, column + 1);
    if (number.is_too_large)
        return terminal_fail("%s:%zu: %.60s is too large for float64.", job->name, row->line, text);
    mark_use *use = number.mark == '.' ? &job->point : &job->comma;
    if (number.mark && !use->line) {
        use->line = row->line;
        snprintf(use->text, sizeof use->text, "%s", text);
    }
    use->is_sure |= number.mark && !number.may_be_group;
    fwrite(&number.value, sizeof number.value, 1, job->out);
    return true;
}

static bool take_row(void *context, const sheet_row *row) {
    converter *job = context;
    if (!job->picked && is_heading_row(job, row)) {
        keep_header(job, row);
        return true;
    }
    if (!job->picked && !pick_columns(job, row))
        return false;
    size_t filled = 0;
    for (size_t i = 0; i < row->count; i++)
        filled += *row->cells[i] != '\0';
    if (row->count > job->width || (!job->wanted && filled > job->dimension))
        return terminal_fail(
            "%s:%zu: This row has more values than the %zu of the first. Give all rows one length.", job->name,
            row->line, job->wanted ? job->width : job->dimension);
    for (size_t i = 0; i < job->dimension; i++)
        if (!add_value(job, row, job->picked[i]))
            return false;
    job->rows++;
    return true;
}

// Files with semicolons come from where a comma is the decimal mark, and the others from where a point is.
static bool check_marks(const converter *job) {
    const mark_use *unusual = job->delimiter == ';' ? &job->point : &job->comma;
    if (job->point.line && job->comma.line)
        return terminal_fail(
            "%s has both %s (line %zu) and %s (line %zu). Name its decimal mark with --decimal.", job->name,
            job->point.text, job->point.line, job->comma.text, job->comma.line);
    if (job->may_be_one_column && !job->decimal && !job->point.line && !job->comma.line)
        return terminal_fail(
            "%s has one heading, so its commas may be decimal marks. Name the decimal mark with --decimal.",
            job->name);
    return job->decimal || !unusual->line || unusual->is_sure ||
           terminal_fail("%s:%zu: %s may have a decimal mark or a separator of thousands. Name the decimal "
                         "mark with --decimal.",
                         job->name, unusual->line, unusual->text);
}

static void write_npy_header(char *header, const converter *job) {
    enum { TEXT_BYTES = NPY_HEADER_BYTES - NPY_PREFIX_BYTES };
    memcpy(header, (const char[]){'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, TEXT_BYTES, 0}, NPY_PREFIX_BYTES);
    char *text = header + NPY_PREFIX_BYTES;
    int length = snprintf(text, TEXT_BYTES, "{'descr': '%cf8', 'fortran_order': False, 'shape': (%zu, %zu)}",
                          __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>', job->rows, job->dimension);
    text[length] = ' ';
    text[TEXT_BYTES - 1] = '\n';
}

static bool convert(input *file, size_t start, const vectors_options *options) {
    converter job = {file->name, options->columns, .decimal = 0};
    if (options->decimal) {
        bool is_comma = is_among(options->decimal, (const char *const[]){"comma", ",", NULL});
        if (!is_comma && !is_among(options->decimal, (const char *const[]){"point", ".", NULL}))
            return terminal_fail("--decimal takes point or comma.");
        job.decimal = is_comma ? ',' : '.';
    }
    input npy = {.name = file->name};
    job.out = terminal_need(open_memstream(&npy.data, &npy.length));
    fprintf(job.out, "%*s", NPY_HEADER_BYTES, "");
    bool ok = sheet_read(file->name, file->data + start, file->length - start, job.decimal, take_row, &job) &&
              check_marks(&job) && (job.rows || terminal_fail("%s has no rows of numbers.", file->name));
    if (ok && job.may_be_numbered && (job.point.line || job.comma.line))
        terminal_line(stderr,
                      "%s: warning: The first row counts from 0, and is read as a vector. If it is pandas' "
                      "header, save with header=False.",
                      file->name);
    bool is_whole = !ferror(job.out);
    write_npy_header(terminal_need(fclose(job.out) == 0 && is_whole ? npy.data : NULL), &job);
    input_free(file);
    *file = npy;
    keep_header(&job, &(sheet_row){0});
    free(job.picked);
    return ok;
}

bool vectors_prepare(input *file, const vectors_options *options, bool *is_npy) {
    size_t start = input_starts_with(file, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0, first = start;
    while (first < file->length && isspace((unsigned char)file->data[first]))
        first++;
    bool is_json = first < file->length && (file->data[first] == '[' || file->data[first] == '{');
    *is_npy = !is_json;
    if (is_json || input_starts_with(file, NPY_MAGIC))
        return !(options->columns || options->decimal) ||
               terminal_fail("--columns and --decimal are for CSV, and %s is not.", file->name);
    if (!input_refuse_utf16(file))
        return false;
    if (memchr(file->data, '\0', file->length))
        return terminal_fail(
            "%s is not .npy, JSON or CSV. Save a workbook as CSV in UTF-8, and unpack an archive such as .npz.",
            file->name);
    return convert(file, start, options);
}
