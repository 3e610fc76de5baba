#include "http/record.h"

#include "base/log.h"
#include "core/decimal_write.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>

static record_choice choice;
static char id_prefix[16]; // sets this process's IDs apart from those of replicas and earlier processes
static _Atomic uint64_t next_number = 1;

bool record_start(record_choice logged) {
    uint64_t bits = 0;
    choice = logged;
    bool ok = getentropy(&bits, sizeof bits) == 0;
    snprintf(id_prefix, sizeof id_prefix, "%010" PRIx64 "-", bits >> 24);
    return ok;
}

static bool is_plain(const char *id) {
    size_t length = 0;
    while (isalnum((unsigned char)id[length]) || (id[length] && strchr("._:-", id[length])))
        length++;
    return length > 0 && length < REQUEST_ID_BYTES && !id[length];
}

// These write without printf, which would take a good part of a small request's time.
static char *add_text(char *at, const char *label, const char *text) {
    return stpcpy(stpcpy(at, label), text);
}

static char *add_number(char *at, const char *label, uint64_t number) {
    return decimal_write_json_integer(stpcpy(at, label), (int64_t)number);
}

static char *add_thousandths(char *at, uint64_t thousandths) {
    char *end = add_number(at, "", 1000 + thousandths % 1000);
    *at = '.';
    return end;
}

void record_choose_id(char id[REQUEST_ID_BYTES], const char *offered) {
    *(offered && is_plain(offered) ? add_text(id, "", offered) : add_number(id, id_prefix, next_number++)) =
        '\0';
}

static char *add_time(char *at) {
    static _Thread_local time_t second;
    static _Thread_local char text[32];
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    if (now.tv_sec != second) {
        struct tm parts;
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &parts));
        second = now.tv_sec;
    }
    return stpcpy(add_thousandths(add_text(at, "time=", text), (uint64_t)now.tv_nsec / 1000000), "Z");
}

void record_log(const request_record *ended) {
    const request *call = ended->call;
    if (choice == RECORD_LOG_NONE ||
        (choice == RECORD_LOG_FAILED && ended->status < 400 && !ended->is_cut_short))
        return;
    char line[1024], *at = add_time(line);
    at = add_text(at, " id=", ended->head->id);
    at = add_text(at, " user=", ended->head->user->name);
    at = add_text(at, " from=", ended->address);
    at = add_text(at, " method=", ended->head->method);
    at = add_text(at, " path=", call->route ? call->route->path : "-");
    at = add_number(at, " status=", ended->status);
    if (call->fault.code)
        at = add_text(at, " code=", problem_name(call->fault.code));
    else if (ended->backend)
        at = add_text(at, " backend=", ended->backend);
    at = add_number(at, " in=", ended->received);
    at = add_number(at, " out=", ended->sent);
    at = add_thousandths(add_number(at, " ms=", (uint64_t)ended->ms), (uint64_t)(ended->ms * 1000));
    at = stpcpy(at, ended->is_cut_short ? " cut_short=true\n" : "\n");
    log_raw(line, (size_t)(at - line));
}
