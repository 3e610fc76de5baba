#include "options.h"

#include "base/log.h"
#include "base/machine.h"
#include "base/names.h"
#include "help.h"
#include "http/guard.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static bool read_text(const flag *self, const char *text, problem *fault) {
    (void)fault;
    *(const char **)self->target = text;
    return true;
}

static bool read_choice(const flag *self, const char *text, problem *fault) {
    int found = *(int *)self->target = names_find_choice(self->choices, text, strlen(text));
    if (found >= 0)
        return true;
    problem_set(fault, PROBLEM_INVALID_REQUEST, "%s", self->choices[0]);
    for (const char *const *choice = self->choices + 1; *choice; choice++)
        problem_add(fault, "%s %s", choice[1] ? "," : " or", *choice);
    return false;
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
        size_t host = guard_scheme_length(at);
        if (host == 0 || host == length || host + strcspn(at + host, "/*, ") < length - (at[length - 1] == '/'))
            return problem_set(
                fault, PROBLEM_INVALID_REQUEST,
                "origins with no path or wildcard, such as http://localhost:5173,https://lab.example");
        at += length;
    }
    return read_text(self, text, fault);
}

static void list_flags(flag flags[FLAG_COUNT], options *chosen) {
    static const char *const no_or_yes[] = {"no", "yes", NULL}, *const logged[] = {"all", "failed", "none",
                                                                                   NULL};
    const flag own[OWN_FLAGS] = {
        {"listen", "address",
         "where to listen: HOST:PORT or unix:PATH, with commas between; port 0 takes a free one",
         chosen->listen, read_text, .target = (void *)&chosen->listen},
        {"devices", "list", "the GPUs to use: all, none, or numbers such as 0,2", "all", read_devices,
         .target = &chosen->devices},
        {"contexts", "contexts", "pieces of work on each GPU at once", NULL, read_number, &chosen->contexts,
         .highest = 256},
        {"threads", "threads", "threads for connections, and as many for computing; one a core", NULL,
         read_number, &chosen->threads, .highest = 1024, .follows_machine = true},
        {"timeout", "seconds", "how long a connection may stay silent, or fall behind --min-rate", NULL,
         read_number, &chosen->timeout_s, .highest = 86400},
        {"min-rate", "bytes", "what a client must send or read each second", NULL, read_number,
         &chosen->least_rate, .highest = 1 << 30},
        {"allow-origin", "list", "sites whose pages may call the server, with commas between", "none",
         read_origins, .target = (void *)&chosen->allowed_origins},
        {"tokens", "file", "the users' tokens, read again on SIGHUP; needed beyond loopback", "none", read_text,
         .target = (void *)&chosen->tokens},
        {"new-token", "user", "add a token for this user to --tokens, print it, and exit", "none", read_text,
         .target = (void *)&chosen->new_user},
        {"tls-cert", "file", "the certificate and its chain, in PEM, to serve HTTPS", "none", read_text,
         .target = (void *)&chosen->tls_certificate},
        {"tls-key", "file", "the certificate's private key, in PEM", "none", read_text,
         .target = (void *)&chosen->tls_key},
        {"drain", "seconds", "how long requests under way may go on after SIGTERM or a GPU's fault", NULL,
         read_number, &chosen->drain_s, .highest = 86400},
        {"restart", "choice", "yes for a supervisor that replaces the serving process, no for one process",
         "yes", read_choice, &chosen->restarts, .choices = no_or_yes},
        {"request-log", "choice", "which requests get a line on standard error: all, failed or none", "all",
         read_choice, &chosen->request_log, .choices = logged},
    };
    memcpy(flags, own, sizeof own);
    for (int id = 0; id < LIMIT_COUNT; id++) {
        limit *each = &limits[id];
        flags[OWN_FLAGS + id] =
            (flag){each->flag,  each->unit,   each->help,    NULL,
                   read_number, &each->value, each->highest, .follows_machine = id == LIMIT_HOST_MEMORY};
    }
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
    struct option known[FLAG_COUNT + 4] = {[FLAG_COUNT] = {"help", no_argument, NULL, 'h'},
                                           {"man", no_argument, NULL, 'M'},
                                           {"version", no_argument, NULL, 'V'}};
    for (int i = 0; i < FLAG_COUNT; i++)
        known[i] = (struct option){flags[i].name, required_argument, NULL, 256 + i};
    for (int found; (found = getopt_long(argc, argv, ":hV", known, NULL)) != -1;) {
        if (found >= 256) {
            texts[found - 256] = optarg;
            continue;
        }
        if (found == 'h')
            help_print(flags);
        else if (found == 'M')
            help_print_man(flags);
        else if (found == 'V')
            puts("gridlensd " GRIDLENS_VERSION);
        else
            return refuse_argument(flags, argv[MAX(optind - 1, 1)], found == ':');
        return OPTIONS_DONE;
    }
    return optind < argc ? refuse_argument(flags, argv[optind], false) : OPTIONS_RUN;
}

static bool go_together(const options *chosen) {
    if (chosen->new_user && !chosen->tokens)
        log_line("--new-token needs --tokens, the file to add it to");
    else if (!chosen->tls_certificate != !chosen->tls_key)
        log_line("TLS needs both --tls-cert and --tls-key");
    else
        return true;
    return false;
}

options_outcome options_read(int argc, char **argv, options *chosen) {
    *chosen = (options){.listen = "127.0.0.1:8470",
                        .devices = {.all = true},
                        .contexts = 8,
                        .threads = machine_cores(),
                        .timeout_s = 60,
                        .least_rate = 1024,
                        .drain_s = 3,
                        .restarts = true};
    limits[LIMIT_HOST_MEMORY].value = machine_memory_bytes() / 2;
    flag flags[FLAG_COUNT];
    list_flags(flags, chosen);
    const char *texts[FLAG_COUNT] = {0};
    options_outcome outcome = read_arguments(argc, argv, flags, texts);
    for (int i = 0; outcome == OPTIONS_RUN && i < FLAG_COUNT; i++) {
        char variable[FLAG_WORD_BYTES];
        const char *inherited = getenv(flag_variable(variable, &flags[i]));
        if (texts[i] ? !apply(&flags[i], texts[i], "--", flags[i].name)
                     : inherited && *inherited && !apply(&flags[i], inherited, "", variable))
            outcome = OPTIONS_BAD;
    }
    return outcome != OPTIONS_RUN || go_together(chosen) ? outcome : OPTIONS_BAD;
}
