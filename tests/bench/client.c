// Times one request, sent again and again over kept loopback connections, and prints the figures as JSON.
// It uses bare sockets, because an HTTP library would cost as much as the smallest requests do.
//
// Usage: bench_client PORT REQUEST_FILE CLIENTS SECONDS [REPLY_FILE]
#include "base/clock.h"
#include "base/macros.h"

#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 20, MOST_CLIENTS = 64, FEWEST_SAMPLES = 3, MOST_SAMPLES = 100000, WARM_UPS = 2 };

typedef struct {
    pthread_t thread;
    int socket;
    char input[READ_BYTES];
    size_t at, end;
    FILE *saved;
    uint64_t reply_bytes;
    double samples[MOST_SAMPLES], elapsed_ms;
    size_t sample_count;
} client;

static struct sockaddr_in server;
static char *request;
static size_t request_bytes;
static double duration_ms;
static pthread_barrier_t warmed;

static void refill(client *self) {
    if (self->at < self->end)
        return;
    ssize_t count = recv(self->socket, self->input, READ_BYTES, 0);
    if (count <= 0)
        errx(1, "the reply broke off");
    self->at = 0;
    self->end = (size_t)count;
}

static void read_line(client *self, char *line, size_t capacity) {
    size_t length = 0;
    for (char c = 0; c != '\n';) {
        refill(self);
        c = self->input[self->at++];
        if (length + 1 < capacity && c != '\r' && c != '\n')
            line[length++] = c;
    }
    line[length] = '\0';
}

static void read_content(client *self, uint64_t bytes) {
    self->reply_bytes += bytes;
    while (bytes > 0) {
        refill(self);
        size_t taken = MIN(bytes, self->end - self->at);
        if (self->saved)
            fwrite(self->input + self->at, 1, taken, self->saved);
        self->at += taken;
        bytes -= taken;
    }
}

static void exchange(client *self) {
    for (size_t sent = 0; sent < request_bytes;) {
        ssize_t count = send(self->socket, request + sent, request_bytes - sent, MSG_NOSIGNAL);
        if (count < 0)
            err(1, "send");
        sent += (size_t)count;
    }
    char line[256];
    read_line(self, line, sizeof line);
    if (strncmp(line, "HTTP/1.1 200", 12) != 0)
        errx(1, "%s", line);
    uint64_t length = UINT64_MAX;
    while (read_line(self, line, sizeof line), *line)
        if (strncasecmp(line, "Content-Length:", 15) == 0)
            length = strtoull(line + 15, NULL, 10);
    self->reply_bytes = 0;
    if (length != UINT64_MAX)
        read_content(self, length);
    for (bool is_chunked = length == UINT64_MAX; is_chunked && length > 0;) {
        read_line(self, line, sizeof line);
        length = strtoull(line, NULL, 16);
        read_content(self, length);
        read_line(self, line, sizeof line);
    }
}

static void *run_client(void *context) {
    client *self = context;
    self->socket = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(self->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(self->socket, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){120, 0}, sizeof(struct timeval));
    if (connect(self->socket, (struct sockaddr *)&server, sizeof server) != 0)
        err(1, "connect");
    for (int i = 0; i < (duration_ms > 0 ? WARM_UPS : 1); i++) {
        exchange(self);
        if (self->saved)
            fclose(self->saved);
        self->saved = NULL;
    }
    pthread_barrier_wait(&warmed);
    for (double started = clock_ms();
         duration_ms > 0 && self->sample_count < MOST_SAMPLES &&
         (self->sample_count < FEWEST_SAMPLES || self->elapsed_ms < duration_ms);) {
        exchange(self);
        double elapsed_ms = clock_ms() - started;
        self->samples[self->sample_count++] = elapsed_ms - self->elapsed_ms;
        self->elapsed_ms = elapsed_ms;
    }
    close(self->socket);
    return NULL;
}

static void load_request(const char *path) {
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status) != 0)
        err(1, "%s", path);
    request_bytes = (size_t)status.st_size;
    request = malloc(request_bytes);
    if (!request || fread(request, 1, request_bytes, file) != request_bytes)
        err(1, "%s", path);
    fclose(file);
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
    unsigned count = argc >= 5 ? (unsigned)strtoul(argv[3], NULL, 10) : 0;
    if (count < 1 || count > MOST_CLIENTS)
        errx(2, "usage: bench_client PORT REQUEST_FILE CLIENTS SECONDS [REPLY_FILE]");
    server = (struct sockaddr_in){.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtoul(argv[1], NULL, 10)),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    duration_ms = strtod(argv[4], NULL) * 1000;
    load_request(argv[2]);
    client *clients = calloc(count, sizeof *clients);
    if (!clients || (argc > 5 && !(clients->saved = fopen(argv[5], "wb"))))
        err(1, "setting up");
    pthread_barrier_init(&warmed, NULL, count);
    for (unsigned i = 0; i < count; i++)
        pthread_create(&clients[i].thread, NULL, run_client, &clients[i]);
    double per_second = 0;
    for (unsigned i = 0; i < count; i++) {
        pthread_join(clients[i].thread, NULL);
        per_second += (double)clients[i].sample_count / MAX(clients[i].elapsed_ms, 1e-9) * 1000;
    }
    double *samples = clients->samples;
    size_t taken = clients->sample_count;
    qsort(samples, taken, sizeof *samples, compare);
    printf("{\"ms\": %f, \"low_ms\": %f, \"high_ms\": %f, \"per_second\": %f, \"reply_bytes\": %llu}\n",
           samples[taken / 2], samples[taken / 4], samples[taken * 3 / 4], per_second,
           (unsigned long long)clients->reply_bytes);
    free(clients);
    return 0;
}
