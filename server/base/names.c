#include "base/names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_NAME = 32 };

int names_find(const char *const *names, const char *name) {
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

int names_find_choice(const char *const *names, const char *text, size_t length) {
    for (int i = 0; names[i]; i++)
        if (strlen(names[i]) == length && strncasecmp(names[i], text, length) == 0)
            return i;
    return -1;
}

// Levenshtein's distance, ignoring letter case.
static size_t distance(const char *name, const char *text, size_t length) {
    size_t row[LONGEST_NAME + 1];
    length = MIN(length, LONGEST_NAME);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (*name != tolower((unsigned char)text[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

bool names_suggest(problem *fault, const char *const *names, const char *text, size_t length) {
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (int i = 0; names[i]; i++) {
        size_t edits = distance(names[i], text, length);
        if (edits < least && 3 * edits <= 2 * MIN(MAX(strlen(names[i]), length), LONGEST_NAME / 2)) {
            nearest = names[i];
            least = edits;
        }
    }
    if (nearest)
        problem_add(fault, " Did you mean \"%s\"?", nearest);
    for (int i = 0; names[i]; i++)
        problem_add(fault, "%s%s%s", i ? ", " : " Use one of: ", names[i], names[i + 1] ? "" : ".");
    return false;
}
