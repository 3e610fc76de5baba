#include "peer.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

// A thread for each connection is the fastest way to serve a few busy clients: none ever waits for another.
int peer_serve(MHD_AccessHandlerCallback handler) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct MHD_Daemon *server =
        MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_TURBO, 0, NULL,
                         NULL, handler, NULL, MHD_OPTION_SOCK_ADDR, &address,
                         MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)256 << 10, MHD_OPTION_END);
    if (!server)
        return 1;
    fprintf(stderr, "listening on http://127.0.0.1:%d\n",
            MHD_get_daemon_info(server, MHD_DAEMON_INFO_BIND_PORT)->port);
    for (;;)
        pause();
}

enum MHD_Result peer_reply(struct MHD_Connection *connection, unsigned status, void *data, size_t length) {
    struct MHD_Response *response = MHD_create_response_from_buffer(length, data, MHD_RESPMEM_PERSISTENT);
    MHD_add_response_header(response, "Content-Type", "application/json");
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}
