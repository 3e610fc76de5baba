#include "compiler/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_BYTES = 256 << 20, MOST_OPEN_FOLDERS = 16 };

// The path and then the contents follow it in one allocation.
typedef struct {
    const char *path, *contents;
    struct stat status;
} entry;

static void *entries; // a tree of tsearch's
static size_t total_bytes;

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const entry *)a)->path, ((const entry *)b)->path);
}

static const entry *find(const char *path) {
    entry **found = tfind(&(entry){.path = path}, &entries, compare_paths);
    return found ? *found : NULL;
}

static bool read_whole(const char *path, char *contents, size_t length) {
    int file = open(path, O_RDONLY);
    if (file < 0)
        return false;
    bool ok = read(file, contents, length) == (ssize_t)length;
    close(file);
    return ok;
}

static int add_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)place;
    bool is_file = kind == FTW_F && S_ISREG(status->st_mode);
    size_t length = is_file ? (size_t)status->st_size : 0, path_bytes = strlen(path) + 1;
    if ((!is_file && kind != FTW_D) || length > SNAPSHOT_LARGEST_FILE || find(path))
        return 0;
    total_bytes += length;
    entry *added = total_bytes <= MOST_BYTES ? malloc(sizeof *added + path_bytes + length) : NULL;
    if (!added)
        return 1;
    char *contents = mempcpy(added + 1, path, path_bytes);
    *added = (entry){(char *)(added + 1), is_file ? contents : NULL, *status};
    if ((is_file && !read_whole(path, contents, length)) || !tsearch(added, &entries, compare_paths))
        free(added);
    return 0;
}

void snapshot_take(const header_set *headers) {
    for (size_t i = 0; i < headers->folder_count; i++)
        nftw(headers->folders[i], add_entry, MOST_OPEN_FOLDERS, FTW_PHYS);
}

long snapshot_open(const char *path) {
    const entry *found = find(path);
    int file = found && found->contents ? memfd_create("header", 0) : -1;
    if (file < 0)
        return -ENOENT;
    if (write(file, found->contents, (size_t)found->status.st_size) == found->status.st_size &&
        lseek(file, 0, SEEK_SET) == 0)
        return file;
    close(file);
    return -EIO;
}

long snapshot_stat(const char *path, struct stat *status) {
    const entry *found = find(path);
    if (!found)
        return -ENOENT;
    *status = found->status;
    return 0;
}
