#include "progress.h"

#include <unistd.h>

enum { QUIET_US = 500000, REDRAW_US = 100000, BAR_WIDTH = 30 };

static void draw(const char *verb, curl_off_t done, curl_off_t total) {
    static const char filled[] = "##############################";
    if (total > 0)
        fprintf(stderr, "\r%s [%-*.*s] %.1f of %.1f MB\033[K", verb, BAR_WIDTH, (int)(BAR_WIDTH * done / total),
                filled, (double)done / 1e6, (double)total / 1e6);
    else
        fprintf(stderr, "\r%s %.1f MB\033[K", verb, (double)done / 1e6);
}

static int update(void *context, curl_off_t to_receive, curl_off_t received, curl_off_t to_send,
                  curl_off_t sent) {
    progress *bar = context;
    curl_off_t now = 0;
    curl_easy_getinfo(bar->handle, CURLINFO_TOTAL_TIME_T, &now);
    if (bar->is_ended || now < QUIET_US || now - bar->drawn_at < REDRAW_US)
        return 0;
    bar->drawn_at = now;
    if (received)
        draw("Receiving", received, to_receive);
    else if (sent < to_send)
        draw("Sending", sent, to_send);
    else
        fprintf(stderr, "\rWaiting for the server, %.0f s\033[K", (double)now / 1e6);
    return 0;
}

void progress_attach(progress *bar) {
    curl_easy_setopt(bar->handle, CURLOPT_XFERINFOFUNCTION, update);
    curl_easy_setopt(bar->handle, CURLOPT_XFERINFODATA, bar);
    curl_easy_setopt(bar->handle, CURLOPT_NOPROGRESS, (long)!isatty(STDERR_FILENO));
}

void progress_end(progress *bar) {
    if (bar->drawn_at && !bar->is_ended)
        fputs("\r\033[K", stderr);
    bar->is_ended = true;
}
