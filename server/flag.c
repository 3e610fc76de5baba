#include "flag.h"

#include <ctype.h>
#include <stdio.h>

static const char *shout(char out[FLAG_WORD_BYTES], const char *prefix, const char *name) {
    snprintf(out, FLAG_WORD_BYTES, "%s%s", prefix, name);
    for (char *at = out; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    return out;
}

const char *flag_variable(char out[FLAG_WORD_BYTES], const flag *self) {
    return shout(out, "GRIDLENS_", self->name);
}

const char *flag_placeholder(char out[FLAG_WORD_BYTES], const flag *self) {
    return shout(out, "", self->unit);
}
