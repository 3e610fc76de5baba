#include "ptx/source/pasted.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

// Each is a range of characters of the same length, whose UTF-8 sorts as they do.
static const struct {
    const char *first, *last, *meant;
} lookalikes[] = {
    {"\r\n", "\r\n", "\n"},    {"\r", "\r", "\n"},        {"\x1A", "\x1A", ""}, // the end of a file in DOS
    {"\u00A0", "\u00A0", " "}, {"\u2000", "\u200A", " "}, {"\u202F", "\u202F", " "},
    {"\u3000", "\u3000", " "}, {"\u00AD", "\u00AD", ""},  {"\u200B", "\u200F", ""},
    {"\u202A", "\u202E", ""},  {"\u2060", "\u2060", ""},  {"\uFEFF", "\uFEFF", ""}};

static const char *const languages[] = {"c",   "c++", "cc",  "cpp", "cu",  "cuda",      "cuda-cpp", "cuda c++",
                                        "cuh", "cxx", "hpp", "ptx", "asm", "plaintext", "text",     "txt"};

static bool is_in_range(const char *at, const char *first, const char *last) {
    size_t length = strlen(first);
    return strnlen(at, length) == length && strncmp(at, first, length) >= 0 && strncmp(at, last, length) <= 0;
}

// A terminal's colours, which a highlighter's output keeps when it is saved.
static size_t colour_length(const char *at) {
    if (strncmp(at, "\x1B[", 2) != 0)
        return 0;
    size_t length = 2 + strspn(at + 2, "0123456789;");
    return at[length] == 'm' || at[length] == 'K' ? length + 1 : 0;
}

void pasted_clean(const char *original, buffer *out) {
    buffer_add(out, "", 0);
    while (*original) {
        size_t plain = strcspn(original, "\r\x1A\x1B\xC2\xE2\xE3\xEF"), i = 0;
        buffer_add(out, original, plain);
        original += plain;
        while (i < COUNT_OF(lookalikes) && !is_in_range(original, lookalikes[i].first, lookalikes[i].last))
            i++;
        if (i < COUNT_OF(lookalikes)) {
            buffer_add_string(out, lookalikes[i].meant);
            original += strlen(lookalikes[i].first);
        } else if (colour_length(original)) {
            original += colour_length(original);
        } else if (*original) {
            buffer_add(out, original++, 1);
        }
    }
}

// Code can follow a fence on its line, so only a known language counts, alone or with options such as a title.
static size_t language_length(const char *start) {
    const char *name = start + strspn(start, " ");
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        if (strncasecmp(name, languages[i], strlen(languages[i])) != 0)
            continue;
        const char *after = name + strlen(languages[i]), *option = after + strspn(after, " ");
        size_t letters = strspn(option, "abcdefghijklmnopqrstuvwxyz_");
        if (*option == '\n' || (option > after && letters && strncmp(option + letters, "=\"", 2) == 0))
            return strcspn(start, "\n");
    }
    return 0;
}

size_t pasted_mark_length(const char *at, bool begins_line) {
    if (begins_line && at[0] == '%' && at[1] == '%' && isalpha((unsigned char)at[2]))
        return strcspn(at, "\n");
    size_t length = strspn(at, begins_line && strncmp(at, "~~~", 3) == 0 ? "~" : "`");
    length += length >= 3 ? language_length(at + length) : 0;
    return *at != '~' || strchr("\n", at[length + strspn(at + length, " ")]) ? length : 0;
}

void pasted_clean_ptx(const char *original, buffer *out) {
    pasted_clean(original, out);
    for (char *line = out->data; !out->failed && *line; line += *line == '\n') {
        line += strspn(line, " \t");
        memset(line, ' ', pasted_mark_length(line, true));
        line += strcspn(line, "\n");
    }
}
