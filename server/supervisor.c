#include "supervisor.h"

#include "base/clock.h"
#include "base/log.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

// A process that never got ready is followed after a pause, which doubles each time.
enum { FIRST_PAUSE_MS = 100, LONGEST_PAUSE_MS = 5000, SIGNALLED_STATUS = 128 };

typedef struct {
    pid_t from;
    supervisor_report report;
} message;

typedef struct {
    socket_list *listening;
    lineage *past;
    int signals;
    pid_t serving; // or 0; retiring processes end by themselves
    bool is_ready, was_ever_ready, is_stopping;
    double pause_ms, next_start;
    int exit_status;
} watch;

static int reports[2] = {-1, -1};

sigset_t supervisor_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGTERM);
    sigaddset(&set, SIGINT);
    sigaddset(&set, SIGHUP);
    return set;
}

void supervisor_tell(supervisor_report report) {
    if (reports[1] >= 0)
        (void)!write(reports[1], &(message){getpid(), report}, sizeof(message));
}

static void plan_restart(watch *all) {
    all->pause_ms = all->is_ready ? 0 : MIN(MAX(2 * all->pause_ms, FIRST_PAUSE_MS), LONGEST_PAUSE_MS);
    all->next_start = clock_ms() + all->pause_ms;
    all->serving = 0;
    all->is_ready = false;
    all->past->restarts++;
}

// True in the new process. The supervisor has one thread and never calls CUDA, so fork is safe.
static bool start_serving(watch *all) {
    pid_t supervisor = getpid(), child = fork();
    if (child == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != supervisor)
            _exit(EXIT_FAILURE);
        close(all->signals);
        close(reports[0]);
        return true;
    }
    all->serving = MAX(child, 0);
    if (child < 0 && all->was_ever_ready) {
        plan_restart(all);
    } else if (child < 0) {
        log_line("cannot start the serving process: %s", strerror(errno));
        all->exit_status = EXIT_FAILURE;
        all->is_stopping = true;
    }
    return false;
}

static void take_reports(watch *all) {
    for (message told; read(reports[0], &told, sizeof told) == sizeof told;) {
        if (told.from != all->serving)
            continue;
        if (told.report != REPORT_RETIRING) {
            all->is_ready = all->was_ever_ready = true;
            all->past->had_gpu |= told.report == REPORT_READY_WITH_GPU;
        } else if (!all->is_stopping) {
            snprintf(all->past->cause, sizeof all->past->cause, "process %d could not use its GPU", told.from);
            plan_restart(all);
        }
    }
}

static void take_signals(watch *all) {
    for (struct signalfd_siginfo came; read(all->signals, &came, sizeof came) == sizeof came;) {
        if (came.ssi_signo == SIGCHLD)
            continue;
        if (all->serving)
            kill(all->serving, (int)came.ssi_signo);
        if (came.ssi_signo != SIGHUP) {
            all->is_stopping = true;
            sockets_remove(all->listening);
        }
    }
}

static void note_end(watch *all, int status) {
    bool is_exit = WIFEXITED(status);
    if (all->is_stopping || !all->was_ever_ready) {
        all->exit_status = is_exit ? WEXITSTATUS(status) : SIGNALLED_STATUS + WTERMSIG(status);
        all->is_stopping = true;
        all->serving = 0;
        return;
    }
    snprintf(all->past->cause, sizeof all->past->cause, "process %d ended with %s %d", all->serving,
             is_exit ? "status" : "signal", is_exit ? WEXITSTATUS(status) : WTERMSIG(status));
    plan_restart(all);
}

// False once there is no child.
static bool reap(watch *all) {
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
        take_reports(all); // which may be its last words
        if (ended == all->serving)
            note_end(all, status);
    }
    return ended == 0;
}

bool supervisor_run(socket_list *listening, lineage *past, int *exit_status) {
    sigset_t set = supervisor_signals();
    sigaddset(&set, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); // if it was inherited as ignored, no child could be waited for
    sigprocmask(SIG_BLOCK, &set, NULL);
    watch all = {listening, past, .signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK)};
    if (all.signals < 0 || pipe2(reports, O_CLOEXEC | O_NONBLOCK) != 0) {
        log_line("cannot start the supervisor: %s", strerror(errno));
        *exit_status = EXIT_FAILURE;
        return false;
    }
    while (reap(&all) || !all.is_stopping) {
        bool wants_one = !all.serving && !all.is_stopping;
        double wait_ms = all.next_start - clock_ms();
        if (wants_one && wait_ms <= 0) {
            if (start_serving(&all))
                return true;
            continue;
        }
        poll((struct pollfd[]){{all.signals, POLLIN, 0}, {reports[0], POLLIN, 0}}, 2,
             wants_one ? (int)wait_ms + 1 : -1);
        take_signals(&all);
        take_reports(&all);
    }
    *exit_status = all.exit_status;
    return false;
}
