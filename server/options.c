#include "options.h"

#include "base/log.h"
#include "base/machine.h"
#include "base/names.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

typedef struct flag flag;

struct flag {
    const char *name, *unit, *help;
    const char *preset; // for the help, if the target does not show it
    bool (*read)(const flag *self, const char *text, problem *fault);
    void *target;
    uint64_t highest;
};

enum { OWN_FLAGS = 6, FLAG_COUNT = OWN_FLAGS + LIMIT_COUNT };

static bool read_text(const flag *self, const char *text, problem *fault) {
    (void)fault;
    *(const char **)self->target = text;
    return true;
}

// Sizes may end in K, M, G or T, with B or iB if one likes. All are powers of 1024.
static bool read_number(const flag *self, const char *text, problem *fault) {
    static const char multiples[] = "KMGT";
    char *end = NULL;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    bool is_size = strcmp(self->unit, "bytes") == 0;
    end += strspn(end, " ");
    const char *multiple = is_size && *end ? strchr(multiples, toupper((unsigned char)*end)) : NULL;
    int shift = multiple ? 10 * (int)(multiple - multiples + 1) : 0;
    end += multiple != NULL;
    bool ends_well =
        !*end || (is_size && strcasecmp(end, "B") == 0) || (multiple && strcasecmp(end, "iB") == 0);
    if (!isdigit((unsigned char)*text) || errno || !ends_well || number < 1 || number > self->highest >> shift)
        return problem_set(fault, PROBLEM_INVALID_REQUEST, "a whole number of %s from 1 to %" PRIu64 "%s",
                           self->unit, self->highest, is_size ? ", such as 512M" : "");
    *(uint64_t *)self->target = number << shift;
    return true;
}

static bool read_devices(const flag *self, const char *text, problem *fault) {
    device_list *devices = self->target;
    *devices = (device_list){.all = strcasecmp(text, "all") == 0};
    if (devices->all || strcasecmp(text, "none") == 0)
        return true;
    for (uint64_t seen = 0; isdigit((unsigned char)*text);) {
        char *end = NULL;
        unsigned long ordinal = strtoul(text, &end, 10);
        if (ordinal >= BACKENDS_MOST_GPUS || (seen >> ordinal & 1))
            break;
        seen |= 1ULL << ordinal;
        devices->ordinals[devices->count++] = (int)ordinal;
        if (!*end)
            return true;
        text = end + strspn(end, ", ");
    }
    return problem_set(fault, PROBLEM_INVALID_REQUEST, "all, none, or different GPU numbers such as 0,2");
}

static bool read_origins(const flag *self, const char *text, problem *fault) {
    for (const char *at = text; *(at += strspn(at, ", "));) {
        size_t length = strcspn(at, ", ");
        size_t host = strncasecmp(at, "http://", 7) == 0 ? 7 : strncasecmp(at, "https://", 8) == 0 ? 8 : length;
        if (host == length || host + strcspn(at + host, "/*, ") < length - (at[length - 1] == '/'))
            return problem_set(
                fault, PROBLEM_INVALID_REQUEST,
                "origins with no path or wildcard, such as http://localhost:5173,https://lab.example");
        at += length;
    }
    return read_text(self, text, fault);
}

static void list_flags(flag flags[FLAG_COUNT], options *chosen) {
    const flag own[OWN_FLAGS] = {
        {"listen", "address", "where to listen, on loopback; port 0 takes a free one", chosen->listen,
         read_text, (void *)&chosen->listen, 0},
        {"devices", "list", "the GPUs to use: all, none, or numbers such as 0,2", "all", read_devices,
         &chosen->devices, 0},
        {"contexts", "contexts", "pieces of work on each GPU at once", NULL, read_number, &chosen->contexts,
         256},
        {"threads", "threads", "threads for connections, and as many for computing", NULL, read_number,
         &chosen->threads, 1024},
        {"timeout", "seconds", "how long a connection may stay silent", NULL, read_number, &chosen->timeout_s,
         86400},
        {"allow-origin", "list", "sites whose pages may call the server, with commas between", "none",
         read_origins, (void *)&chosen->allowed_origins, 0},
    };
    memcpy(flags, own, sizeof own);
    for (int id = 0; id < LIMIT_COUNT; id++) {
        limit *each = &limits[id];
        flags[OWN_FLAGS + id] =
            (flag){each->flag, each->unit, each->help, NULL, read_number, &each->value, each->highest};
    }
}

// Turns max-body into MAX_BODY, after a prefix.
static const char *shout(char out[64], const char *prefix, const char *name) {
    snprintf(out, 64, "%s%s", prefix, name);
    for (char *at = out; *at; at++)
        *at = (char)(*at == '-' ? '_' : toupper((unsigned char)*at));
    return out;
}

static void print_help(const flag flags[FLAG_COUNT]) {
    puts("Usage: gridlensd [FLAG]...\n"
         "Serves CUDA thread ID tables and vector norms over HTTP, on the GPU where there is one.\n"
         "Each flag is also the environment variable beside it. Sizes may end in K, M or G.\n");
    for (const flag *each = flags; each < flags + FLAG_COUNT; each++) {
        char unit[64], variable[64];
        printf("  --%s %-*s %s\n      %s", each->name, 30 - (int)strlen(each->name),
               shout(unit, "", each->unit), shout(variable, "GRIDLENS_", each->name), each->help);
        if (each->preset)
            printf(" (default %s)\n", each->preset);
        else
            printf(" (default %" PRIu64 ")\n", *(const uint64_t *)each->target);
    }
    puts("  --help\n  --version");
}

static bool apply(const flag *each, const char *text, const char *prefix, const char *source) {
    problem fault;
    if (each->read(each, text, &fault))
        return true;
    log_line("%s%s cannot be \"%s\": it takes %s", prefix, source, text, fault.detail);
    return false;
}

static options_outcome refuse_argument(const flag flags[FLAG_COUNT], const char *argument, bool lacks_value) {
    const char *names[FLAG_COUNT + 1] = {0}, *name = argument + strspn(argument, "-");
    for (int i = 0; i < FLAG_COUNT; i++)
        names[i] = flags[i].name;
    problem fault;
    problem_set(&fault, PROBLEM_INVALID_REQUEST, lacks_value ? "%.60s needs a value." : "%.60s is not a flag.",
                argument);
    if (!lacks_value)
        names_suggest(&fault, names, name, strcspn(name, "="));
    log_line("%s See gridlensd --help.", fault.detail);
    return OPTIONS_BAD;
}

// Notes each flag's text, and applies none yet, so that the help shows the true defaults.
static options_outcome read_arguments(int argc, char **argv, const flag flags[FLAG_COUNT], const char **texts) {
    struct option known[FLAG_COUNT + 3] = {[FLAG_COUNT] = {"help", no_argument, NULL, 'h'},
                                           {"version", no_argument, NULL, 'V'}};
    for (int i = 0; i < FLAG_COUNT; i++)
        known[i] = (struct option){flags[i].name, required_argument, NULL, 256 + i};
    for (int found; (found = getopt_long(argc, argv, ":hV", known, NULL)) != -1;) {
        if (found >= 256) {
            texts[found - 256] = optarg;
            continue;
        }
        if (found == 'h')
            print_help(flags);
        else if (found == 'V')
            puts("gridlensd " GRIDLENS_VERSION);
        else
            return refuse_argument(flags, argv[MAX(optind - 1, 1)], found == ':');
        return OPTIONS_DONE;
    }
    return optind < argc ? refuse_argument(flags, argv[optind], false) : OPTIONS_RUN;
}

options_outcome options_read(int argc, char **argv, options *chosen) {
    *chosen = (options){.listen = "127.0.0.1:8470",
                        .devices = {.all = true},
                        .contexts = 8,
                        .threads = machine_cores(),
                        .timeout_s = 60};
    limits[LIMIT_HOST_MEMORY].value = machine_memory_bytes() / 2;
    flag flags[FLAG_COUNT];
    list_flags(flags, chosen);
    const char *texts[FLAG_COUNT] = {0};
    options_outcome outcome = read_arguments(argc, argv, flags, texts);
    for (int i = 0; outcome == OPTIONS_RUN && i < FLAG_COUNT; i++) {
        char variable[64];
        const char *inherited = getenv(shout(variable, "GRIDLENS_", flags[i].name));
        if (texts[i] ? !apply(&flags[i], texts[i], "--", flags[i].name)
                     : inherited && *inherited && !apply(&flags[i], inherited, "", variable))
            outcome = OPTIONS_BAD;
    }
    return outcome;
}
