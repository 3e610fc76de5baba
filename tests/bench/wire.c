// The floor: drops each request's body, and replies to /N with N bytes that it has ready.
#include "peer.h"

#include <stdlib.h>
#include <string.h>

#define LONGEST_REPLY (256UL << 20)

static char *filler;

static enum MHD_Result handle(void *unused, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *data, size_t *length,
                              void **state) {
    (void)unused, (void)method, (void)version, (void)data;
    if (!*state || *length > 0) {
        *state = filler;
        *length = 0;
        return MHD_YES;
    }
    size_t bytes = strtoul(path + 1, NULL, 10);
    return bytes <= LONGEST_REPLY ? peer_reply(connection, MHD_HTTP_OK, filler, bytes) : MHD_NO;
}

int main(void) {
    filler = malloc(LONGEST_REPLY);
    if (!filler)
        return 1;
    memset(filler, '7', LONGEST_REPLY);
    return peer_serve(handle);
}
