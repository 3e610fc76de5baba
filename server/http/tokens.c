#include "http/tokens.h"

#include "base/buffer.h"
#include "base/log.h"
#include "base/textfile.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <gnutls/crypto.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/mman.h>
#include <unistd.h>

#define TOKEN_PREFIX "gl_"
#define HASH_PREFIX "sha256:"
#define SCHEME "Bearer "
#define SPACES " \t\r"
#define NAME_RULE "up to 64 letters, digits and . _ - @, and begins with a letter or digit"

enum { HASH_BYTES = 32, HEX_BYTES = 2 * HASH_BYTES + 1, SORTED_BYTES = 8 };

typedef struct {
    unsigned char hash[HASH_BYTES];
    share *user;
} token;

static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static buffer in_force; // of tokens, sorted
static int copy = -1;

// So a name needs no quoting in a log line or a metric.
static bool is_name(const char *name) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || (length > 0 && name[length] && strchr("._-@", name[length])))
        length++;
    return length > 0 && length < SHARE_NAME_BYTES && !name[length];
}

// The search is by the start of the hash, whose timing tells nothing about a token.
static int compare_starts(const void *a, const void *b) {
    return memcmp(a, b, SORTED_BYTES);
}

static bool read_hash(char *text, token *entry) {
    size_t prefix = strlen(HASH_PREFIX), bytes = HASH_BYTES;
    return text && strlen(text) == prefix + HEX_BYTES - 1 && strncasecmp(text, HASH_PREFIX, prefix) == 0 &&
           gnutls_hex_decode(&(gnutls_datum_t){(unsigned char *)text + prefix, HEX_BYTES - 1}, entry->hash,
                             &bytes) == 0;
}

// Gives what is wrong with the line, or NULL. It never quotes it, since someone may have pasted a token there.
static const char *read_line(char *line, buffer *tokens) {
    char *rest = NULL;
    line[strcspn(line, "#")] = '\0';
    const char *name = strtok_r(line, SPACES, &rest);
    token entry;
    if (!name)
        return NULL;
    if (!read_hash(strtok_r(NULL, SPACES, &rest), &entry) || strtok_r(NULL, SPACES, &rest))
        return "it must hold a name, then " HASH_PREFIX " and 64 hex digits, as --new-token writes them";
    if (!is_name(name))
        return "a name is " NAME_RULE;
    if (tokens->length && memmem(tokens->data, tokens->length, entry.hash, SORTED_BYTES))
        return "an earlier line has the same token";
    entry.user = share_named(name);
    buffer_add(tokens, &entry, sizeof entry);
    return entry.user && !tokens->failed ? NULL : strerrordesc_np(ENOMEM);
}

bool tokens_open_copy(void) {
    if ((copy = memfd_create("tokens", MFD_CLOEXEC)) < 0)
        log_line("cannot keep a copy of the tokens: %s", strerror(errno));
    return copy >= 0;
}

// Emptied first, so that a copy which is cut short has no token that was revoked.
static void write_copy(const buffer *text) {
    if (ftruncate(copy, 0) == 0)
        (void)!pwrite(copy, text->data, text->length, 0);
}

static bool read_tokens(const char *path, buffer *tokens) {
    buffer text = {0}, lines = {0};
    bool ok = textfile_read(path, &text);
    if (ok && text.length)
        buffer_add(&lines, text.data, text.length); // which reading cuts up
    ok = ok && !lines.failed;
    char *rest = lines.data;
    for (size_t number = 1; ok && rest; number++) {
        const char *mistake = read_line(strsep(&rest, "\n"), tokens);
        if (mistake)
            log_line("cannot use line %zu of %s: %s", number, path, mistake);
        ok = !mistake;
    }
    if (ok)
        write_copy(&text);
    buffer_free(&lines);
    buffer_free(&text);
    return ok;
}

bool tokens_load(const char *path) {
    buffer tokens = {0};
    bool ok = read_tokens(path, &tokens);
    if (ok) {
        if (tokens.length)
            qsort(tokens.data, tokens.length / sizeof(token), sizeof(token), compare_starts);
        pthread_rwlock_wrlock(&lock);
        buffer old = in_force;
        in_force = tokens;
        tokens = old;
        pthread_rwlock_unlock(&lock);
    }
    buffer_free(&tokens);
    return ok;
}

bool tokens_load_copy(void) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    return tokens_load(path);
}

bool tokens_exist(void) {
    pthread_rwlock_rdlock(&lock);
    bool exist = in_force.length > 0;
    pthread_rwlock_unlock(&lock);
    return exist;
}

static bool hash_of(const char *text, unsigned char hash[HASH_BYTES]) {
    return gnutls_hash_fast(GNUTLS_DIG_SHA256, text, strcspn(text, SPACES), hash) == 0;
}

share *tokens_find_user(const char *authorization) {
    unsigned char hash[HASH_BYTES];
    if (strncasecmp(authorization, SCHEME, strlen(SCHEME)) != 0)
        return NULL;
    const char *text = authorization + strlen(SCHEME);
    if (!hash_of(text + strspn(text, SPACES), hash))
        return NULL;
    pthread_rwlock_rdlock(&lock);
    size_t count = in_force.length / sizeof(token);
    const token *near = count ? bsearch(hash, in_force.data, count, sizeof(token), compare_starts) : NULL;
    share *user = near && gnutls_memcmp(near->hash, hash, HASH_BYTES) == 0 ? near->user : NULL;
    pthread_rwlock_unlock(&lock);
    return user;
}

static bool write_hex(unsigned char bytes[HASH_BYTES], char text[HEX_BYTES]) {
    return gnutls_hex_encode(&(gnutls_datum_t){bytes, HASH_BYTES}, text, &(size_t){HEX_BYTES}) == 0;
}

static bool append_line(const char *path, const char *name, const char *hash) {
    int file = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    char last = '\n';
    off_t length = file < 0 ? 0 : lseek(file, 0, SEEK_END);
    bool ok = file >= 0 && (length <= 0 || pread(file, &last, 1, length - 1) == 1) &&
              dprintf(file, "%s%s " HASH_PREFIX "%s\n", last == '\n' ? "" : "\n", name, hash) > 0;
    if (!ok)
        log_line("cannot write to %s: %s", path, strerror(errno));
    if (file >= 0)
        close(file);
    return ok;
}

bool tokens_add(const char *path, const char *name) {
    if (!is_name(name)) {
        log_line("cannot name a user \"%s\": a name is " NAME_RULE, name);
        return false;
    }
    unsigned char bytes[HASH_BYTES];
    char text[sizeof TOKEN_PREFIX + HEX_BYTES] = TOKEN_PREFIX, hash[HEX_BYTES];
    if (gnutls_rnd(GNUTLS_RND_KEY, bytes, sizeof bytes) != 0 ||
        !write_hex(bytes, text + strlen(TOKEN_PREFIX)) || !hash_of(text, bytes) || !write_hex(bytes, hash)) {
        log_line("GnuTLS cannot make a token");
        return false;
    }
    return append_line(path, name, hash) && puts(text) >= 0 && fflush(stdout) == 0;
}
