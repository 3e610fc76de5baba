#include "routes/literal.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char spaces[] = " \t\r\n";

static bool is_blank(const char *text) {
    return !text[strspn(text, spaces)];
}

static bool is_word(const char *text, const char *word) {
    return strncasecmp(text, word, strlen(word)) == 0 && is_blank(text + strlen(word));
}

bool literal_read_whole(const char *text, uint64_t *number) {
    if (!text)
        return false;
    text += strspn(text, spaces);
    *number = is_word(text, "true");
    if (!isdigit((unsigned char)*text))
        return *number || is_word(text, "false");
    if (*text == '0' && isdigit((unsigned char)text[1]))
        return false;
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return errno == 0 && is_blank(end + strspn(end, "uUlL"));
}

bool literal_read_real(const char *text, double *real) {
    if (!text)
        return false;
    char *end = NULL;
    errno = 0;
    *real = strtod(text, &end);
    if (end == text || !(is_blank(end) || is_word(end, "f")))
        return false;
    if (!is_blank(end))
        *real = strtof(text, NULL);
    return errno != ERANGE || !isinf(*real);
}
