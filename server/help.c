#include "help.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char summary[] =
    "Maps, checks and explains CUDA launches, and takes norms, over HTTP. Uses the GPU where there is one.\n"
    "Each flag is also the environment variable beside it. Sizes may end in K, M or G.";

// Those that print something and exit.
static const char *const other_flags[][2] = {
    {"help", "list the flags"}, {"man", "print the man page"}, {"version", "print the version"}};

static const char man_ending[] =
    ".SH SIGNALS\n"
    ".TP\n.BR SIGTERM \", \" SIGINT\nstop listening, give requests under way \\-\\-drain seconds, and exit\n"
    ".TP\n.B SIGHUP\nread the tokens again\n"
    ".SH EXIT STATUS\n0 after a stop; 1 if it cannot start; 2 on a bad flag.\n"
    ".SH FILES\n"
    ".TP\n.I /etc/gridlens/tokens\nthe tokens of gridlens.service\n"
    ".TP\n.I /etc/gridlens/environment\nits other settings, as the variables above\n"
    ".SH SEE ALSO\n.BR gridlens (1),\nand the manual in\n.I share/doc/gridlens\nunder the installation's "
    "prefix.";

static void print_default(const flag *each) {
    if (each->preset)
        printf(" (default %s)", each->preset);
    else
        printf(" (default %" PRIu64 ")", *(const uint64_t *)each->target);
}

void help_print(const flag flags[FLAG_COUNT]) {
    printf("Usage: gridlensd [FLAG]...\n%s\n\n", summary);
    for (const flag *each = flags; each < flags + FLAG_COUNT; each++) {
        char placeholder[FLAG_WORD_BYTES], variable[FLAG_WORD_BYTES];
        printf("  --%s %-*s %s\n      %s", each->name, 30 - (int)strlen(each->name),
               flag_placeholder(placeholder, each), flag_variable(variable, each), each->help);
        print_default(each);
        putchar('\n');
    }
    for (size_t i = 0; i < COUNT_OF(other_flags); i++)
        printf("  --%s\n      %s\n", other_flags[i][0], other_flags[i][1]);
}

// A bare dash would be set as a hyphen, which cannot be pasted into a shell.
static void print_roff(const char *before, const char *text) {
    fputs(before, stdout);
    for (; *text; text++)
        printf("%s%c", *text == '-' ? "\\" : "", *text);
}

void help_print_man(const flag flags[FLAG_COUNT]) {
    printf(".TH GRIDLENSD 1 \"\" \"gridlens " GRIDLENS_VERSION "\"\n.nh\n.ad l\n"
           ".SH NAME\ngridlensd \\- the server of gridlens\n.SH SYNOPSIS\n.B gridlensd\n.RI [ FLAG ]...\n"
           ".SH DESCRIPTION\n%s\n.SH OPTIONS",
           summary);
    for (const flag *each = flags; each < flags + FLAG_COUNT; each++) {
        char placeholder[FLAG_WORD_BYTES], variable[FLAG_WORD_BYTES];
        print_roff("\n.TP\n\\fB\\-\\-", each->name);
        printf("\\fR \\fI%s\\fR, \\fB%s\\fR", flag_placeholder(placeholder, each),
               flag_variable(variable, each));
        print_roff("\n", each->help);
        if (!each->follows_machine)
            print_default(each);
    }
    for (size_t i = 0; i < COUNT_OF(other_flags); i++)
        printf("\n.TP\n.B \\-\\-%s\n%s", other_flags[i][0], other_flags[i][1]);
    printf("\n%s\n", man_ending);
}
