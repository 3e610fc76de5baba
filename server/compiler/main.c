// gridlens-compiler, which gridlensd starts. It forks one child for each compile and never reads users' text
// itself, so every child starts from the same clean, warm NVRTC.
#include "compiler/compile.h"
#include "compiler/confine.h"
#include "compiler/snapshot.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// Twice the daemon's most, because children that it has done with take a moment to go.
enum { CONTROL, CHILD_ENDED, FIRST_CHILD, MOST_WATCHED = FIRST_CHILD + 2 * PROTOCOL_MOST_COMPILES };

static header_set headers;
static struct pollfd watched[MOST_WATCHED];
static pid_t children[MOST_WATCHED]; // beside their sockets in `watched`
static nfds_t watched_count = FIRST_CHILD;

static void finish(int connection, compile_status status) {
    if (status != COMPILE_DONE)
        send(connection, &(compile_reply){.status = status}, sizeof(compile_reply),
             MSG_DONTWAIT | MSG_NOSIGNAL);
    close(connection);
}

static _Noreturn void become_child(pid_t parent, int connection) {
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(COMPILE_UNCONFINED);
    for (nfds_t i = 0; i < watched_count; i++)
        close(watched[i].fd);
    compile_serve(&headers, connection);
}

static void start_child(int connection) {
    pid_t self = getpid(), child = watched_count < MOST_WATCHED ? fork() : -1;
    if (child == 0)
        become_child(self, connection);
    if (child < 0) {
        finish(connection, COMPILE_BUSY);
        return;
    }
    children[watched_count] = child;
    watched[watched_count++] = (struct pollfd){.fd = connection}; // a hang-up needs no asking for
}

static compile_status status_of(int ending) {
    if (WIFEXITED(ending))
        return WEXITSTATUS(ending) <= COMPILE_UNCONFINED ? (compile_status)WEXITSTATUS(ending)
                                                         : COMPILE_CRASHED;
    return WTERMSIG(ending) == SIGXCPU ? COMPILE_PAST_TIME : COMPILE_CRASHED;
}

static void reap_children(void) {
    struct signalfd_siginfo ignored;
    while (read(watched[CHILD_ENDED].fd, &ignored, sizeof ignored) > 0)
        continue;
    int ending;
    for (pid_t child; (child = waitpid(-1, &ending, WNOHANG)) > 0;)
        for (nfds_t i = FIRST_CHILD; i < watched_count; i++)
            if (children[i] == child) {
                if (watched[i].fd >= 0)
                    finish(watched[i].fd, status_of(ending));
                watched[i] = watched[--watched_count];
                children[i] = children[watched_count];
                break;
            }
}

static void kill_abandoned_children(void) {
    for (nfds_t i = FIRST_CHILD; i < watched_count; i++)
        if (watched[i].revents) {
            kill(children[i], SIGKILL);
            close(watched[i].fd);
            watched[i].fd = -1;
        }
}

// Gives -1 once the daemon has gone.
static int receive_connection(void) {
    char byte;
    PROTOCOL_RIGHTS rights;
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = sizeof rights};
    int connection = -1;
    if (recvmsg(PROTOCOL_CONTROL, &message, 0) > 0 && CMSG_FIRSTHDR(&message))
        memcpy(&connection, CMSG_DATA(&rights.header), sizeof connection);
    return connection;
}

int main(void) {
    int type;
    if (getsockopt(PROTOCOL_CONTROL, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0) {
        fputs(PROTOCOL_PROGRAM " is part of gridlensd, which starts it.\n", stderr);
        return EXIT_FAILURE;
    }
    sigset_t ended;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    sigprocmask(SIG_SETMASK, &ended, NULL);
    watched[CONTROL] = (struct pollfd){.fd = PROTOCOL_CONTROL, .events = POLLIN};
    watched[CHILD_ENDED] = (struct pollfd){.fd = signalfd(-1, &ended, SFD_NONBLOCK), .events = POLLIN};
    headers_find(&headers);
    if (!confine_has_landlock())
        snapshot_take(&headers);
    if (watched[CHILD_ENDED].fd < 0 || chdir("/") != 0)
        return EXIT_FAILURE;
    bool works = compile_warm_up(&headers);
    for (;;) {
        if (poll(watched, watched_count, -1) < 0)
            continue;
        kill_abandoned_children();
        if (watched[CHILD_ENDED].revents)
            reap_children();
        if (!watched[CONTROL].revents)
            continue;
        int connection = receive_connection();
        if (connection < 0)
            return EXIT_SUCCESS; // which kills the children
        if (works)
            start_child(connection);
        else
            finish(connection, COMPILE_BROKEN);
    }
}
