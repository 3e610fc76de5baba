// One row of the daemon's table of flags, from which the parser, the help and the man page all work.
#ifndef GRIDLENS_FLAG_H
#define GRIDLENS_FLAG_H

#include "base/limit.h"

enum { OWN_FLAGS = 14, FLAG_COUNT = OWN_FLAGS + LIMIT_COUNT, FLAG_WORD_BYTES = 64 };

typedef struct flag flag;

struct flag {
    const char *name, *unit, *help;
    const char *preset; // for the help, if the target does not show it
    bool (*read)(const flag *self, const char *text, problem *fault);
    void *target;
    uint64_t highest;
    const char *const *choices;
    bool follows_machine; // its default does, so a man page cannot give the figure
};

// These give `out`, which for --max-body then holds GRIDLENS_MAX_BODY and BYTES.
const char *flag_variable(char out[FLAG_WORD_BYTES], const flag *self);
const char *flag_placeholder(char out[FLAG_WORD_BYTES], const flag *self);

#endif
