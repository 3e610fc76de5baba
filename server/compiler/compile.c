#include "compiler/compile.h"

#include "base/macros.h"
#include "compiler/confine.h"
#include "ptx/compiler.h"

#include <errno.h>
#include <nvrtc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define USERS_TARGET "compute_90"

enum { MOST_MODE_OPTIONS = 5 };

// -default-device lets kernels use constants and helpers that carry no qualifier.
static const char *const mode_options[][MOST_MODE_OPTIONS] = {
    [COMPILE_PLAIN] = {"-G", "-default-device", "--device-int128", "--diag-warn=175",
                       "--diag-suppress=177,550"},
    [COMPILE_OPTIMISED] = {"-lineinfo", "-default-device", "--device-int128", "-w"},
    [COMPILE_CUBIN] = {"--fmad=false", "--device-int128", "-w"},
    [COMPILE_REPORT] = {"--ptxas-options=-v", "-default-device", "--device-int128", "-w"}};

static nvrtcResult run_nvrtc(const header_set *headers, const compile_request *request, const char *name,
                             const char *text, nvrtcProgram *program) {
    static char includes[HEADERS_MOST_FOLDERS][PATH_MAX + 2];
    bool is_users = request->mode != COMPILE_CUBIN;
    char target[32];
    snprintf(target, sizeof target, "-arch=%s", *request->target ? request->target : USERS_TARGET);
    const char *options[3 + MOST_MODE_OPTIONS + HEADERS_MOST_FOLDERS] = {target, "-std=c++20"};
    int count = 2, major = 0, minor = 0;
    if (nvrtcVersion(&major, &minor) == NVRTC_SUCCESS && major * 100 + minor >= 1209) // it had no cache before
        options[count++] = "--no-cache";
    for (size_t i = 0; i < MOST_MODE_OPTIONS && mode_options[request->mode][i]; i++)
        options[count++] = mode_options[request->mode][i];
    for (size_t i = 0; is_users && i < headers->folder_count; i++) {
        snprintf(includes[i], sizeof includes[i], "-I%s", headers->folders[i]);
        options[count++] = includes[i];
    }
    nvrtcResult result =
        nvrtcCreateProgram(program, text, COMPILER_SOURCE_NAME,
                           is_users ? headers->users_count : headers->count, headers->texts, headers->names);
    if (result == NVRTC_SUCCESS && *name)
        result = nvrtcAddNameExpression(*program, name);
    return result == NVRTC_SUCCESS ? nvrtcCompileProgram(*program, count, options) : result;
}

bool compile_warm_up(const header_set *headers) {
    bool ok = true;
    for (uint32_t mode = COMPILE_PLAIN; ok && mode <= COMPILE_CUBIN; mode++) {
        nvrtcProgram program = NULL;
        compile_request request = {.mode = mode};
        snprintf(request.target, sizeof request.target, "%s", mode == COMPILE_CUBIN ? "sm_90" : "");
        ok = run_nvrtc(headers, &request, "warm", "__global__ void warm(int *x) { x[threadIdx.x] = 1; }",
                       &program) == NVRTC_SUCCESS;
        nvrtcDestroyProgram(&program);
    }
    return ok;
}

// The process ends after one compile, so nothing below is freed and every failure is an exit.

static char *allocate(size_t length) {
    char *text = calloc(length + 1, 1);
    if (!text)
        _exit(COMPILE_PAST_MEMORY);
    return text;
}

static void *receive(int connection, void *data, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = read(connection, (char *)data + done, length - done);
        if (count <= 0)
            _exit(COMPILE_CRASHED);
        done += (size_t)count;
    }
    return data;
}

static void transmit(int connection, const void *data, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = write(connection, (const char *)data + done, length - done);
        if (count <= 0)
            _exit(COMPILE_CRASHED);
        done += (size_t)count;
    }
}

// Removes each `part` from the text, except for its first `kept` characters.
static void remove_all(char *text, const char *part, size_t kept) {
    char *to = text;
    for (const char *found; (found = strstr(text, part)); text += found - text + (ptrdiff_t)strlen(part)) {
        size_t length = (size_t)(found - text) + kept;
        memmove(to, text, length);
        to += length;
    }
    memmove(to, text, strlen(text) + 1);
}

static size_t remove_folders(const header_set *headers, char *text) {
    for (size_t i = headers->folder_count; i-- > 0;) { // a folder comes after the one around it
        char prefix[PATH_MAX + 1];
        snprintf(prefix, sizeof prefix, "%s/", headers->folders[i]);
        remove_all(text, prefix, 0);
    }
    return strlen(text);
}

typedef nvrtcResult size_getter(nvrtcProgram, size_t *);
typedef nvrtcResult text_getter(nvrtcProgram, char *);

static char *fetch(nvrtcProgram program, size_getter *get_size, text_getter *get, uint64_t *length) {
    size_t size = 0;
    if (get_size(program, &size) != NVRTC_SUCCESS)
        _exit(COMPILE_CRASHED);
    char *text = allocate(size);
    if (get(program, text) != NVRTC_SUCCESS)
        _exit(COMPILE_CRASHED);
    *length = size;
    return text;
}

static char *fetch_ptx(const header_set *headers, nvrtcProgram program, uint64_t *length) {
    char *ptx = fetch(program, nvrtcGetPTXSize, nvrtcGetPTX, length);
    remove_folders(headers, ptx);
    remove_all(ptx, " \"/", 2); // NVRTC puts the working folder, which is the root, before names in .file lines
    *length = strlen(ptx);
    return ptx;
}

// NVRTC meets a failed allocation with an error, an abort or a null pointer, depending on where it falls.
static void exit_on_crash(int signal_number) {
    (void)signal_number;
    _exit(errno == ENOMEM ? COMPILE_PAST_MEMORY : COMPILE_CRASHED);
}

static void catch_crashes(void) {
    static char stack[64 << 10];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = exit_on_crash, .sa_flags = SA_ONSTACK};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGABRT, &action, NULL);
}

void compile_serve(const header_set *headers, int connection) {
    compile_request request;
    receive(connection, &request, sizeof request);
    catch_crashes();
    if (!confine_resources(&request) || !confine_calls(headers))
        _exit(COMPILE_UNCONFINED);
    const char *name = receive(connection, allocate(request.name_bytes), request.name_bytes);
    const char *text = receive(connection, allocate(request.text_bytes), request.text_bytes);

    nvrtcProgram program = NULL;
    nvrtcResult result = run_nvrtc(headers, &request, name, text, &program);
    if (result == NVRTC_ERROR_OUT_OF_MEMORY || (result != NVRTC_SUCCESS && errno == ENOMEM))
        _exit(COMPILE_PAST_MEMORY);
    compile_reply reply = {.status = result == NVRTC_SUCCESS ? COMPILE_DONE : COMPILE_REJECTED,
                           .has_toolkit = headers->folder_count > 0};
    char *log = fetch(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog, &reply.log_bytes);
    size_t log_length = remove_folders(headers, log);
    reply.log_bytes = MIN(log_length, PROTOCOL_MOST_LOG);
    const char *symbol = "", *output = "";
    if (result == NVRTC_SUCCESS) {
        output = request.mode == COMPILE_CUBIN
                     ? fetch(program, nvrtcGetCUBINSize, nvrtcGetCUBIN, &reply.output_bytes)
                     : fetch_ptx(headers, program, &reply.output_bytes);
        if (*name && nvrtcGetLoweredName(program, name, &symbol) != NVRTC_SUCCESS)
            symbol = "";
    }
    reply.symbol_bytes = strlen(symbol);
    if (reply.output_bytes > PROTOCOL_MOST_OUTPUT || reply.symbol_bytes > PROTOCOL_MOST_SYMBOL)
        _exit(COMPILE_PAST_OUTPUT);
    transmit(connection, &reply, sizeof reply);
    transmit(connection, log, reply.log_bytes);
    transmit(connection, symbol, reply.symbol_bytes);
    transmit(connection, output, reply.output_bytes);
    _exit(COMPILE_DONE);
}
