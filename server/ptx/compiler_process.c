#include "ptx/compiler_process.h"

#include "base/clock.h"
#include "base/limit.h"
#include "base/machine.h"
#include "ptx/compiler.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// A compile may wait for a core, so the clock allows it several times its CPU time.
enum { WALL_FACTOR = 3, WALL_EXTRA_MS = 2000, MOST_ATTEMPTS = 3, WATCH_MS = 50 };

static _Thread_local struct {
    compile_watcher *may_go_on;
    const void *context;
} watch;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t slots_changed;
    pid_t process; // or 0
    int control;   // it exits when this closes, so it cannot outlive the daemon
    unsigned slots, slots_taken;
    uint64_t next_ticket, turn;
    bool closed;
} helper = {.lock = PTHREAD_MUTEX_INITIALIZER, .slots_changed = PTHREAD_COND_INITIALIZER};

void compiler_watch(compile_watcher *may_go_on, const void *context) {
    watch.may_go_on = may_go_on;
    watch.context = context;
}

static bool is_wanted(problem *fault) {
    return !watch.may_go_on || watch.may_go_on(watch.context, fault);
}

static bool find_program(char path[PATH_MAX]) {
    ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof PROTOCOL_PROGRAM);
    char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
    if (slash)
        memcpy(slash + 1, PROTOCOL_PROGRAM, sizeof PROTOCOL_PROGRAM);
    return slash != NULL;
}

// Gives 0 or an error number. Its own process group keeps Ctrl-C from ending compiles before their requests.
static int spawn(char *path, int control) {
    char *environment[3] = {NULL};
    for (size_t i = 0, kept = 0; environ[i] && kept < 2; i++)
        if (strncmp(environ[i], "LD_LIBRARY_PATH=", 16) == 0 || strncmp(environ[i], "CUDA_HOME=", 10) == 0)
            environment[kept++] = environ[i];
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    int failed = posix_spawn_file_actions_adddup2(&files, control, PROTOCOL_CONTROL) ||
                 posix_spawn_file_actions_addclosefrom_np(&files, PROTOCOL_CONTROL + 1);
    for (int file = 0; file < PROTOCOL_CONTROL; file++)
        failed |= posix_spawn_file_actions_addopen(&files, file, "/dev/null", O_RDWR, 0);
    pid_t process = 0;
    int error =
        failed ? ENOMEM : posix_spawn(&process, path, &files, &attributes, (char *[]){path, NULL}, environment);
    helper.process = error ? 0 : process;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error;
}

static int start_helper(void) {
    char path[PATH_MAX];
    int ends[2];
    if (!find_program(path))
        return ENOENT;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    int error = spawn(path, ends[1]);
    close(ends[1]);
    if (error)
        close(ends[0]);
    helper.control = error ? -1 : ends[0];
    return error;
}

// Its children die with it, which closes their sockets and so wakes the threads that wait for them.
static void stop_helper(void) {
    if (!helper.process)
        return;
    close(helper.control);
    if (waitpid(helper.process, NULL, WNOHANG) == 0) {
        kill(helper.process, SIGKILL);
        while (waitpid(helper.process, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    helper.process = 0;
}

void compiler_open(void) {
    pthread_mutex_lock(&helper.lock);
    helper.closed = false;
    if (!helper.process)
        start_helper(); // each compile tries again, and reports the failure
    pthread_mutex_unlock(&helper.lock);
}

void compiler_close(void) {
    pthread_mutex_lock(&helper.lock);
    helper.closed = true;
    stop_helper();
    pthread_cond_broadcast(&helper.slots_changed);
    pthread_mutex_unlock(&helper.lock);
}

static bool refuse_stopping(problem *fault) {
    return problem_set(fault, PROBLEM_UNAVAILABLE, "The server is stopping.");
}

bool compile_slots_take(unsigned count, problem *fault) {
    pthread_mutex_lock(&helper.lock);
    if (!helper.slots) {
        unsigned cores = machine_cores();
        helper.slots = MIN(MAX(cores, COMPILE_MOST_JOBS), PROTOCOL_MOST_COMPILES);
    }
    // First come, first served, or formulas with their one slot could keep a kernel waiting for ever.
    uint64_t ticket = helper.next_ticket++;
    while (!helper.closed && (ticket != helper.turn || helper.slots_taken + count > helper.slots))
        pthread_cond_wait(&helper.slots_changed, &helper.lock);
    bool ok = !helper.closed;
    helper.turn++;
    helper.slots_taken += ok ? count : 0;
    pthread_cond_broadcast(&helper.slots_changed);
    pthread_mutex_unlock(&helper.lock);
    return ok || refuse_stopping(fault);
}

void compile_slots_give(unsigned count) {
    pthread_mutex_lock(&helper.lock);
    helper.slots_taken -= count;
    pthread_cond_broadcast(&helper.slots_changed);
    pthread_mutex_unlock(&helper.lock);
}

static bool pass_socket(int connection) {
    PROTOCOL_RIGHTS rights;
    memset(&rights, 0, sizeof rights);
    rights.header =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&rights.header), &connection, sizeof connection);
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = sizeof rights};
    return sendmsg(helper.control, &message, MSG_DONTWAIT | MSG_NOSIGNAL) == 1;
}

// Gives a socket to a new child, or -1. If the helper dies just now, the socket is closed at its other end.
static int connect_to_child(problem *fault) {
    int ends[2], error = 0;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        problem_set(fault, PROBLEM_UNAVAILABLE, "The server has too many files open. Try again shortly.");
        return -1;
    }
    pthread_mutex_lock(&helper.lock);
    bool closed = helper.closed;
    if (!closed && !(helper.process && pass_socket(ends[1]))) {
        stop_helper();
        error = start_helper();
        if (!error)
            pass_socket(ends[1]);
    }
    pthread_mutex_unlock(&helper.lock);
    close(ends[1]);
    if (!closed && !error)
        return ends[0];
    close(ends[0]);
    if (closed)
        refuse_stopping(fault);
    else
        problem_set(fault, PROBLEM_UNAVAILABLE,
                    "The server cannot start " PROTOCOL_PROGRAM ", which must be beside gridlensd: %s.",
                    strerrordesc_np(error));
    return -1;
}

// Sends `out` or receives into `in`. Fails at the deadline, once the compile is not wanted, or when the other
// end closes.
static bool transfer(int connection, const void *out, void *in, size_t length, double deadline) {
    for (size_t done = 0; done < length;) {
        double left = deadline - clock_ms();
        problem unheard;
        if (left <= 0 || !is_wanted(&unheard))

            return false;
        ssize_t count =
            in ? recv(connection, (char *)in + done, length - done, MSG_DONTWAIT)
               : send(connection, (const char *)out + done, length - done, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count > 0)
            done += (size_t)count;
        else if (count < 0 && (errno == EAGAIN || errno == EINTR))
            poll(&(struct pollfd){.fd = connection, .events = in ? POLLIN : POLLOUT}, 1,
                 (int)MIN(left + 1, WATCH_MS));
        else
            return false;
    }
    return true;
}

// A child that stops reading has left its reason in the reply, so a failure here is not yet an error.
static void send_request(int connection, const compile_job *job, double deadline) {
    compile_request request = {.mode = job->mode,
                               .seconds = limit_of(LIMIT_COMPILE_TIME),
                               .memory_bytes = limit_of(LIMIT_COMPILE_MEMORY),
                               .name_bytes = job->name ? strlen(job->name) : 0,
                               .text_bytes = strlen(job->text)};
    snprintf(request.target, sizeof request.target, "%s", job->target ? job->target : "");
    if (transfer(connection, &request, NULL, sizeof request, deadline) &&
        transfer(connection, job->name, NULL, request.name_bytes, deadline))
        transfer(connection, job->text, NULL, request.text_bytes, deadline);
}

static bool receive_part(int connection, buffer *part, uint64_t length, uint64_t most, double deadline) {
    char *room = length <= most ? buffer_repeat(part, '\0', length) : NULL;
    return room && transfer(connection, NULL, room, length, deadline);
}

static bool refuse(uint32_t status, problem *fault) {
    switch (status) {
    case COMPILE_PAST_TIME:
        problem_set(fault, PROBLEM_TOO_MUCH_WORK, "The code takes too long to compile.");
        return limit_explain(fault, LIMIT_COMPILE_TIME);
    case COMPILE_PAST_MEMORY:
        problem_set(fault, PROBLEM_TOO_MUCH_WORK, "The code takes too much memory to compile.");
        return limit_explain(fault, LIMIT_COMPILE_MEMORY);
    case COMPILE_PAST_OUTPUT:
        return problem_set(
            fault, PROBLEM_TOO_MUCH_WORK,
            "The compiled code is too large. The limit is %d bytes, and %d for a kernel's symbol.",
            PROTOCOL_MOST_OUTPUT, PROTOCOL_MOST_SYMBOL);
    case COMPILE_UNCONFINED:
        return problem_set(fault, PROBLEM_UNAVAILABLE,
                           "This server compiles no code, because its system has no seccomp to confine the "
                           "compiler with.");
    case COMPILE_BROKEN:
        return problem_set(fault, PROBLEM_UNAVAILABLE,
                           "The server's NVRTC does not work. It needs libnvrtc-builtins of the same version.");
    case COMPILE_BUSY:
        return problem_set(fault, PROBLEM_UNAVAILABLE, "The server cannot start a process. Try again shortly.");
    default:
        return problem_set(fault, PROBLEM_COMPILE_ERROR,
                           "The compiler crashed on this code. Very deep nesting can cause that.");
    }
}

typedef enum { ATTEMPT_ANSWERED, ATTEMPT_FAILED, ATTEMPT_LOST } attempt_outcome;

static attempt_outcome receive_reply(int connection, compile_job *job, double deadline, problem *fault) {
    compile_reply reply;
    bool whole = transfer(connection, NULL, &reply, sizeof reply, deadline);
    if (whole && reply.status != COMPILE_DONE && reply.status != COMPILE_REJECTED) {
        job->crashed = reply.status == COMPILE_CRASHED;
        refuse(reply.status, fault);
        return ATTEMPT_FAILED;
    }
    if (whole && receive_part(connection, &job->log, reply.log_bytes, PROTOCOL_MOST_LOG, deadline) &&
        receive_part(connection, &job->symbol, reply.symbol_bytes, PROTOCOL_MOST_SYMBOL, deadline) &&
        receive_part(connection, &job->output, reply.output_bytes, PROTOCOL_MOST_OUTPUT, deadline)) {
        job->rejected = reply.status == COMPILE_REJECTED;
        job->has_toolkit = reply.has_toolkit;
        return ATTEMPT_ANSWERED;
    }
    if (job->log.failed || job->symbol.failed || job->output.failed)
        problem_no_memory(fault);
    else if (clock_ms() >= deadline)
        refuse(COMPILE_PAST_TIME, fault);
    else if (is_wanted(fault))
        return ATTEMPT_LOST;
    return ATTEMPT_FAILED;
}

static attempt_outcome attempt(compile_job *jobs, size_t count, problem *fault) {
    double deadline = clock_ms() + (double)limit_of(LIMIT_COMPILE_TIME) * 1000 * WALL_FACTOR + WALL_EXTRA_MS;
    int connections[COMPILE_MOST_JOBS];
    size_t started = 0;
    for (; started < count && (connections[started] = connect_to_child(fault)) >= 0; started++)
        send_request(connections[started], &jobs[started], deadline);
    attempt_outcome outcome = started == count ? ATTEMPT_ANSWERED : ATTEMPT_FAILED;
    bool rejected = false;
    for (size_t i = 0; i < started; i++) {
        if (outcome == ATTEMPT_ANSWERED && !rejected)
            outcome = receive_reply(connections[i], &jobs[i], deadline, fault);
        rejected |= jobs[i].rejected;
        close(connections[i]);
    }
    return outcome;
}

bool compile_jobs_run(compile_job *jobs, size_t count, problem *fault) {
    for (int i = 0; i < MOST_ATTEMPTS; i++) {
        for (size_t j = 0; j < count; j++)
            compile_job_free(&jobs[j]);
        attempt_outcome outcome = attempt(jobs, count, fault);
        if (outcome != ATTEMPT_LOST)
            return outcome == ATTEMPT_ANSWERED;
    }
    return problem_set(fault, PROBLEM_UNAVAILABLE,
                       "The server's " PROTOCOL_PROGRAM " ends without an answer. It needs libnvrtc and "
                       "libseccomp, in the system's folders or on LD_LIBRARY_PATH.");
}

void compile_job_free(compile_job *job) {
    buffer_free(&job->log);
    buffer_free(&job->symbol);
    buffer_free(&job->output);
    job->rejected = job->crashed = false;
}
