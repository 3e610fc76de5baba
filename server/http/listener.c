#include "http/listener.h"

#include "base/clock.h"
#include "base/macros.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { SIGNALS = SOCKETS_MOST, HANDED_OVER, FIRST_LINGERING, MOST_WATCHED = FIRST_LINGERING + 1024 };
enum { LINGER_MS = 30000, DROPPED_AT_ONCE = 1 << 22, PAUSE_WHEN_FULL_MS = 50 };

static struct {
    const socket_list *listening;
    listener_adopter *adopt;
    struct pollfd sockets[MOST_WATCHED]; // the listening ones first
    double deadlines[MOST_WATCHED];
    size_t count;
} watched;

static int hand_over[2] = {-1, -1};

bool listener_start(const socket_list *listening, const sigset_t *signals, listener_adopter *adopt) {
    watched.listening = listening;
    watched.adopt = adopt;
    watched.count = FIRST_LINGERING;
    bool ok = pipe2(hand_over, O_CLOEXEC | O_NONBLOCK) == 0;
    watched.sockets[HANDED_OVER] = (struct pollfd){hand_over[0], POLLIN, 0};
    watched.sockets[SIGNALS] = (struct pollfd){signalfd(-1, signals, SFD_CLOEXEC | SFD_NONBLOCK), POLLIN, 0};
    return ok && watched.sockets[SIGNALS].fd >= 0;
}

void listener_linger(int connection) {
    int copy = fcntl(connection, F_DUPFD_CLOEXEC, 0);
    if (copy >= 0 && write(hand_over[1], &copy, sizeof copy) != sizeof copy)
        close(copy);
}

static void take_lingering(void) {
    for (int connection; read(hand_over[0], &connection, sizeof connection) == sizeof connection;) {
        if (watched.count == MOST_WATCHED) {
            close(connection);
            continue;
        }
        watched.sockets[watched.count] = (struct pollfd){connection, POLLIN, 0};
        watched.deadlines[watched.count++] = clock_ms() + LINGER_MS;
    }
}

static void drain_lingering(void) {
    static char unused[DROPPED_AT_ONCE]; // MSG_TRUNC drops the bytes without writing them here
    for (size_t i = watched.count; i-- > FIRST_LINGERING;) {
        bool is_open = clock_ms() < watched.deadlines[i];
        if (is_open && watched.sockets[i].revents) {
            ssize_t dropped = recv(watched.sockets[i].fd, unused, sizeof unused, MSG_TRUNC | MSG_DONTWAIT);
            is_open = dropped > 0 || (dropped < 0 && errno == EAGAIN);
        }
        if (is_open)
            continue;
        close(watched.sockets[i].fd);
        watched.count--;
        watched.sockets[i] = watched.sockets[watched.count];
        watched.deadlines[i] = watched.deadlines[watched.count];
    }
}

static bool accept_one(const listening_socket *listening) {
    struct sockaddr_storage peer;
    socklen_t length = sizeof peer;
    int connection =
        accept4(listening->descriptor, (struct sockaddr *)&peer, &length, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (connection >= 0)
        watched.adopt(connection, listening->has_tls, (struct sockaddr *)&peer, length);
    else if (errno == EMFILE || errno == ENFILE)
        poll(NULL, 0, PAUSE_WHEN_FULL_MS);
    return connection >= 0;
}

void listener_take_backlog(void) {
    for (size_t i = 0; i < watched.listening->count; i++)
        for (int taken = 0; taken < SOMAXCONN && accept_one(&watched.listening->each[i]); taken++)
            continue;
}

int listener_turn(int wait_ms) {
    const socket_list *listening = watched.listening;
    for (size_t i = 0; i < SOCKETS_MOST; i++)
        watched.sockets[i] =
            (struct pollfd){i < listening->count ? listening->each[i].descriptor : -1, POLLIN, 0};
    if (poll(watched.sockets, watched.count, wait_ms) < 0)
        return 0;
    for (size_t i = 0; i < listening->count; i++)
        if (watched.sockets[i].revents)
            accept_one(&listening->each[i]);
    drain_lingering();
    if (watched.sockets[HANDED_OVER].revents)
        take_lingering();
    struct signalfd_siginfo came;
    bool has_signal = watched.sockets[SIGNALS].revents &&
                      read(watched.sockets[SIGNALS].fd, &came, sizeof came) == sizeof came;
    return has_signal ? (int)came.ssi_signo : 0;
}
