#include "base/log.h"

#include "base/clock.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "gridlensd: "

enum { PAGE_BYTES = 1 << 20, GATHER_MS = 10, FLUSH_MS = 250 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t added = PTHREAD_COND_INITIALIZER;
static char pages[2][PAGE_BYTES], *filling = pages[0]; // the other is being written
static size_t filled;
static bool is_started, is_asleep;
static _Atomic uint64_t dropped, unwritten;

// Whole lines of up to PIPE_BUF bytes, which a pipe does not mix with another process's.
static void write_out(const char *text, size_t length) {
    while (length > 0) {
        const char *last = memrchr(text, '\n', MIN(length, PIPE_BUF));
        ssize_t written = write(STDERR_FILENO, text, last ? (size_t)(last + 1 - text) : length);
        if (written < 0 && errno != EAGAIN && errno != EINTR)
            return;
        if (written < 0)
            poll(&(struct pollfd){STDERR_FILENO, POLLOUT, 0}, 1, -1);
        text += MAX(written, 0);
        length -= (size_t)MAX(written, 0);
    }
}

// It pauses between pages, so that on a busy server no line pays for waking it.
static _Noreturn void *write_pages(void *unused) {
    (void)unused;
    for (;;) {
        pthread_mutex_lock(&lock);
        while ((is_asleep = filled == 0))
            pthread_cond_wait(&added, &lock);
        const char *page = filling;
        size_t length = filled;
        filling = pages[page == pages[0]];
        filled = 0;
        pthread_mutex_unlock(&lock);
        write_out(page, length);
        unwritten -= length;
        poll(NULL, 0, GATHER_MS);
    }
}

void log_raw(const char *line, size_t length) {
    if (!is_started) {
        write_out(line, length);
        return;
    }
    pthread_mutex_lock(&lock);
    if (length <= PAGE_BYTES - filled) {
        memcpy(filling + filled, line, length);
        filled += length;
        unwritten += length;
    } else {
        dropped++;
    }
    if (is_asleep)
        pthread_cond_signal(&added);
    pthread_mutex_unlock(&lock);
}

void log_line(const char *format, ...) {
    char line[2048] = PREFIX, *at = line + strlen(PREFIX);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(at, sizeof line - strlen(PREFIX), format, arguments);
    va_end(arguments);
    for (; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    *at++ = '\n';
    log_raw(line, (size_t)(at - line));
}

bool log_start(void) {
    pthread_t writer;
    is_started = pthread_create(&writer, NULL, write_pages, NULL) == 0;
    if (is_started) {
        pthread_setname_np(writer, "log");
        pthread_detach(writer);
    }
    return is_started;
}

void log_flush(void) {
    for (double until = clock_ms() + FLUSH_MS; unwritten > 0 && clock_ms() < until;)
        poll(NULL, 0, 1);
}

uint64_t log_dropped(void) {
    return dropped;
}
