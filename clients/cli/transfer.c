#include "transfer.h"

#include "output.h"
#include "progress.h"
#include "terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UNIX_PREFIX "unix:"

enum { USUAL_RETRIES = 3, LONGEST_WAIT_S = 120, CONNECT_TIMEOUT_S = 10, BUFFER_BYTES = 512 << 10 };

typedef struct {
    const invocation *asked;
    const char *server;
    CURL *handle;
    CURLU *url;
    struct curl_slist *headers;
    text_buffer body; // unless a file is the body
    bool is_streamed, is_output_open, is_terminal;
    text_buffer *kept;
    progress bar;
    char error[CURL_ERROR_SIZE];
} transfer;

// An empty variable counts as unset.
static const char *setting_or_variable(const transfer *job, const char *setting, const char *variable) {
    const char *value = setting ? invocation_setting(job->asked, setting) : NULL;
    value = value ? value : getenv(variable);
    return value && *value ? value : NULL;
}

static char *joined(const char *first, const char *between, const char *second) {
    char *text = NULL;
    return terminal_need(asprintf(&text, "%s%s%s", first, between, second) < 0 ? NULL : text);
}

static bool set_address(transfer *job) {
    const char *base = job->server;
    if (strncmp(base, UNIX_PREFIX, strlen(UNIX_PREFIX)) == 0) {
        curl_easy_setopt(job->handle, CURLOPT_UNIX_SOCKET_PATH, base + strlen(UNIX_PREFIX));
        base = "http://localhost";
    }
    const char *path = job->asked->chosen->path;
    char *address = joined(base, "", path + (base[strlen(base) - 1] == '/'));
    CURLUcode code = curl_url_set(job->url, CURLUPART_URL, address, CURLU_GUESS_SCHEME);
    free(address);
    json_t *query = job->asked->data.name ? job->asked->fields : NULL;
    for (void *each = json_object_iter(query); each && !code; each = json_object_iter_next(query, each)) {
        char *pair = joined(json_object_iter_key(each), "=", json_string_value(json_object_iter_value(each)));
        code = curl_url_set(job->url, CURLUPART_QUERY, pair, CURLU_APPENDQUERY | CURLU_URLENCODE);
        free(pair);
    }
    curl_easy_setopt(job->handle, CURLOPT_CURLU, job->url);
    return !code || terminal_fail("\"%s\" is not a server's address (%s). Write it as in " DEFAULT_URL ".",
                                  job->server, curl_url_strerror(code));
}

// A proxy could not reach this machine's loopback, and has no business with the code and tokens sent there.
static void bypass_proxy_for_loopback(const transfer *job) {
    char *host = NULL;
    curl_url_get(job->url, CURLUPART_HOST, &host, 0);
    if (host &&
        (strcasecmp(host, "localhost") == 0 || strcmp(host, "127.0.0.1") == 0 || strcmp(host, "[::1]") == 0))
        curl_easy_setopt(job->handle, CURLOPT_PROXY, "");
    curl_free(host);
}

static void add_header(transfer *job, const char *line) {
    job->headers = terminal_need(curl_slist_append(job->headers, line));
    curl_easy_setopt(job->handle, CURLOPT_HTTPHEADER, job->headers);
}

static bool set_token(transfer *job) {
    const char *given = setting_or_variable(job, NULL, "GRIDLENS_TOKEN"), *blank = " \t\r\n";
    if (!given)
        return true;
    given += strspn(given, blank);
    size_t length = strcspn(given, blank);
    if (given[length + strspn(given + length, blank)])
        return terminal_fail(
            "GRIDLENS_TOKEN has a space or a line break inside it. Set it to the token alone.");
    char *line = joined("Authorization: Bearer", " ", given);
    line[strlen(line) - strlen(given) + length] = '\0';
    add_header(job, line);
    free(line);
    return true;
}

static void set_body(transfer *job) {
    const invocation *asked = job->asked;
    if (asked->chosen->is_get)
        return;
    if (!asked->data.name)
        invocation_write_fields(asked, &job->body);
    add_header(job, asked->is_npy ? "Content-Type: application/x-npy" : "Content-Type: application/json");
    curl_easy_setopt(job->handle, CURLOPT_POSTFIELDS, asked->data.name ? asked->data.data : job->body.data);
    curl_easy_setopt(job->handle, CURLOPT_POSTFIELDSIZE_LARGE,
                     (curl_off_t)(asked->data.name ? asked->data.length : job->body.length));
}

static bool open_output(transfer *job, const char *start) {
    job->is_output_open = output_open(invocation_setting(job->asked, "output"));
    job->is_terminal = isatty(STDOUT_FILENO);
    if (job->is_terminal)
        progress_end(&job->bar);
    return job->is_output_open &&
           (!job->is_terminal || *start != '\x93' ||
            terminal_fail("A .npy file is not for a terminal. Name a file with --output."));
}

static size_t receive(char *data, size_t size, size_t count, void *context) {
    transfer *job = context;
    long status = 0;
    curl_easy_getinfo(job->handle, CURLINFO_RESPONSE_CODE, &status);
    if (!job->is_streamed || status != 200) {
        text_add(job->kept, (span){data, count});
        return count;
    }
    if (!count || (!job->is_output_open && !open_output(job, data)))
        return 0;
    if (!job->is_terminal)
        return fwrite(data, size, count, stdout);
    terminal_write(stdout, data, count);
    return count;
}

static bool prepare(transfer *job) {
    CURL *handle = job->handle;
    const char *certificates = setting_or_variable(job, "ca-file", "GRIDLENS_CA_FILE");
    if (certificates)
        curl_easy_setopt(handle, CURLOPT_CAINFO, certificates);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "gridlens/" GRIDLENS_VERSION);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, (long)BUFFER_BYTES);
    curl_easy_setopt(handle, CURLOPT_UPLOAD_BUFFERSIZE, (long)BUFFER_BYTES);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, job->error);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, job);
    set_body(job);
    bool ok = set_address(job) && set_token(job);
    bypass_proxy_for_loopback(job);
    return ok;
}

static bool explain(const transfer *job, CURLcode code) {
    const char *reason = *job->error ? job->error : curl_easy_strerror(code);
    if (code == CURLE_WRITE_ERROR) // whoever writes the output says why
        return false;
    if (code == CURLE_COULDNT_CONNECT)
        return terminal_fail("No server answers at %s. Start one with `gridlensd` (`make run` in a checkout), "
                             "or name another with --url or GRIDLENS_URL.",
                             job->server);
    if (code == CURLE_PEER_FAILED_VERIFICATION)
        return terminal_fail("%s is not trusted: %s. Name its certificate with --ca-file.", job->server,
                             reason);
    return terminal_fail("The request to %s failed%s: %s.", job->server,
                         job->is_output_open ? ", and the output is cut short" : "", reason);
}

static bool send_once(transfer *job, transfer_reply *reply) {
    job->kept = &reply->body;
    job->kept->length = 0;
    job->bar = (progress){.handle = job->handle};
    progress_attach(&job->bar);
    CURLcode code = curl_easy_perform(job->handle);
    progress_end(&job->bar);
    text_terminate(job->kept);
    curl_easy_getinfo(job->handle, CURLINFO_RESPONSE_CODE, &reply->status);
    return !code || explain(job, code);
}

static bool send_patiently(transfer *job, transfer_reply *reply) {
    const char *given = invocation_setting(job->asked, "retries");
    char *end = NULL;
    long retries = given ? strtol(given, &end, 10) : USUAL_RETRIES;
    if (given && (*end || end == given || retries < 0))
        return terminal_fail("--retries takes a count, such as 3.");
    for (; send_once(job, reply); retries--) {
        curl_off_t wait = 0;
        curl_easy_getinfo(job->handle, CURLINFO_RETRY_AFTER, &wait);
        if ((reply->status != 429 && reply->status != 503) || !retries || wait > LONGEST_WAIT_S)
            return true;
        unsigned seconds = wait > 0 ? (unsigned)wait : 1;
        terminal_fail("The server is busy. Trying again in %u s.", seconds);
        sleep(seconds);
    }
    return false;
}

bool transfer_run(const invocation *asked, bool is_streamed, transfer_reply *reply) {
    transfer job = {asked, .handle = terminal_need(curl_easy_init()), .url = terminal_need(curl_url()),
                    .is_streamed = is_streamed};
    const char *server = setting_or_variable(&job, "url", "GRIDLENS_URL");
    job.server = server ? server : DEFAULT_URL;
    bool ok = prepare(&job) && send_patiently(&job, reply);
    curl_easy_cleanup(job.handle);
    curl_url_cleanup(job.url);
    curl_slist_free_all(job.headers);
    free(job.body.data);
    return ok;
}
