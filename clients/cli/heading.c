#include "heading.h"

#include "input.h"
#include "number.h"
#include "terminal.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

static bool is_among(const char *text, const char *const *words) {
    while (*words && strcasecmp(*words, text) != 0)
        words++;
    return *words;
}

// What spreadsheets and libraries write in a number's place.
static bool is_missing(const char *text) {
    static const char *const words[] = {"NA", "N/A", "#N/A", "#NV", "<NA>", "null", "None", NULL};
    return is_among(text, words) || (*text == '#' && text[1] && strchr("#!?", text[strlen(text) - 1]));
}

bool heading_counts_from(const sheet_row *row, size_t first) {
    for (size_t i = first; i < row->count; i++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", i - first);
        if (strcmp(row->cells[i], number) != 0)
            return false;
    }
    return true;
}

// Numbers that are parted by another delimiter than the file's.
static bool is_unsplit_row(const char *text) {
    return strpbrk(text, "0123456789") && strpbrk(text, " " SHEET_DELIMITERS) &&
           !text[strspn(text, "0123456789+-.eE " SHEET_DELIMITERS)];
}

// A title's or header's cells are words, or pandas' numbers with nothing above its index.
bool heading_is_row(const sheet_row *row, char decimal) {
    size_t numbers = is_unsplit_row(row->cells[0]);
    for (size_t i = 0; i < row->count; i++) {
        const char *text = row->cells[i] + strspn(row->cells[i], "+-.($ \u2212\u20AC\u00A3\u00A5");
        bool is_titled = row->delimiter == ' ' && isalpha((unsigned char)*row->cells[0]) &&
                         !number_is_valid(row->cells[0], decimal) && !is_missing(row->cells[0]);
        numbers += !is_titled && (number_is_valid(row->cells[i], decimal) || is_missing(row->cells[i]) ||
                                  (row->count > 1 && isdigit((unsigned char)*text)));
    }
    return numbers == 0 || (!*row->cells[0] && heading_counts_from(row, 1));
}

static void replace_row(sheet_row *kept, const sheet_row *row) {
    for (size_t i = 0; i < kept->count; i++)
        free(kept->cells[i]);
    free(kept->cells);
    *kept = *row;
    kept->cells = row->count ? terminal_need(calloc(row->count, sizeof *row->cells)) : NULL;
    for (size_t i = 0; i < row->count; i++) {
        const char *text = row->cells[i];
        kept->cells[i] = terminal_need(strdup(text + (*text == '#' && isalpha((unsigned char)text[1]))));
    }
}

static bool is_axis(const char *name) {
    return is_among(name, (const char *const[]){"x", "y", "z", "w", NULL});
}

static size_t count_axes(const sheet_row *row) {
    size_t axes = 0;
    for (size_t column = 0; column < row->count; column++)
        axes += is_axis(row->cells[column]);
    return axes;
}

bool heading_is_axis(const headings *sheet, size_t column) {
    return is_axis(sheet_cell(&sheet->header, column));
}

// A row of units or remarks does not replace one that names the axes.
void heading_keep(headings *sheet, const sheet_row *row) {
    sheet_row *kept = row->is_comment ? &sheet->comment : &sheet->header;
    if (count_axes(kept) < 2 || count_axes(row) >= 2)
        replace_row(kept, row);
}

// The header's count if no column has this heading.
static size_t find_heading(const headings *sheet, const char *name) {
    size_t column = 0;
    while (column < sheet->header.count && strcasecmp(sheet->header.cells[column], name) != 0)
        column++;
    return column;
}

static bool pick_word(headings *sheet, const char *word, bool may_be_number) {
    char *end = NULL;
    size_t column = find_heading(sheet, word), number = strtoull(word, &end, 10);
    if (may_be_number && !*end && number >= 1 && number <= sheet->width)
        column = number - 1;
    else if (column == sheet->header.count)
        return false;
    sheet->picked[sheet->dimension++] = column;
    return true;
}

// Gives the caller the first word that picks no column, or NULL.
static char *pick_words(headings *sheet, bool may_be_numbers) {
    char *list = terminal_need(strdup(sheet->wanted)), *rest = NULL, *word = strtok_r(list, ",", &rest);
    sheet->dimension = 0;
    while (word && pick_word(sheet, word + strspn(word, " "), may_be_numbers))
        word = strtok_r(NULL, ",", &rest);
    word = word ? terminal_need(strdup(word)) : NULL;
    free(list);
    return word;
}

// Headings may be numbers too, so the words are places only if they are not all headings.
static bool pick_wanted(headings *sheet) {
    char *unknown = pick_words(sheet, false);
    if (unknown) {
        free(unknown);
        unknown = pick_words(sheet, true);
    }
    bool ok = !unknown ||
              terminal_fail(
                  "%s has no column \"%s\". Give --columns names from its header, or numbers from 1 to %zu.",
                  sheet->name, unknown, sheet->width);
    free(unknown);
    return ok && (sheet->dimension || terminal_fail("--columns names no column."));
}

// Row numbers, times and the like would pass for coordinates, and spoil every norm in silence.
static bool is_label(const char *name) {
    static const char *const labels[] = {"",          "#",    "id",    "idx",   "index",      "row",
                                         "no",        "no.",  "nr",    "nr.",   "n\u00B0",    "time",
                                         "timestamp", "date", "frame", "label", "unnamed: 0", NULL};
    return is_among(name, labels) || input_is_named(name, "_id") || input_is_named(name, " id");
}

static bool pick_all(headings *sheet, const sheet_row *row) {
    size_t axes = count_axes(&sheet->header);
    for (size_t column = 0; column < sheet->width; column++) {
        const char *name = sheet_cell(&sheet->header, column);
        if (!*name && !*sheet_cell(row, column))
            continue;
        if (sheet->header.count > 1 && (is_label(name) || (axes > 1 && !is_axis(name))))
            return terminal_fail(
                "%s:%zu: Column %zu, \"%s\", may not be a coordinate. Name those that are with --columns.",
                sheet->name, sheet->header.line, column + 1, name);
        sheet->picked[sheet->dimension++] = column;
    }
    return true;
}

bool heading_pick_columns(headings *sheet, const sheet_row *row) {
    size_t count = sheet->header.count;
    bool is_title = row->delimiter == ' ' ? count != row->count : count == 1 && row->count > 1;
    if (is_title || !count) // numpy.savetxt writes its header as a comment
        replace_row(&sheet->header, sheet->comment.count == row->count ? &sheet->comment : &(sheet_row){0});
    sheet->width = MAX(row->count, sheet->header.count);
    sheet->picked = terminal_need(
        calloc(sheet->width + (sheet->wanted ? strlen(sheet->wanted) : 0) + 1, sizeof *sheet->picked));
    return sheet->wanted ? pick_wanted(sheet) : pick_all(sheet, row);
}

void heading_free(headings *sheet) {
    replace_row(&sheet->header, &(sheet_row){0});
    replace_row(&sheet->comment, &(sheet_row){0});
    free(sheet->picked);
}
