#include "base/machine.h"

#include "base/macros.h"

#include <malloc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

unsigned machine_cores(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (unsigned)CPU_COUNT(&allowed);
    return (unsigned)sysconf(_SC_NPROCESSORS_ONLN);
}

// A cgroup is bound by its ancestors' caps too. Shortens `group` on the way up.
static uint64_t lowest_cap(const char *mount, char *group, const char *file_name) {
    uint64_t lowest = UINT64_MAX;
    for (;;) {
        char path[PATH_MAX + 64], text[32];
        snprintf(path, sizeof path, "%s%s/%s", mount, group, file_name);
        FILE *file = fopen(path, "re");
        uint64_t cap = file && fgets(text, sizeof text, file) ? strtoull(text, NULL, 10) : 0;
        lowest = cap ? MIN(lowest, cap) : lowest;
        if (file)
            fclose(file);
        char *slash = strrchr(group, '/');
        if (!slash)
            return lowest;
        *slash = '\0';
    }
}

uint64_t machine_memory_bytes(void) {
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return bytes;
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
        line[strcspn(line, "\n")] = '\0';
        char *legacy = strstr(line, ":memory:");
        uint64_t cap = UINT64_MAX;
        if (strncmp(line, "0::", 3) == 0)
            cap = lowest_cap("/sys/fs/cgroup", line + 3, "memory.max");
        else if (legacy)
            cap = lowest_cap("/sys/fs/cgroup/memory", legacy + strlen(":memory:"), "memory.limit_in_bytes");
        bytes = MIN(bytes, cap);
    }
    fclose(groups);
    return bytes;
}

uint64_t machine_resident_bytes(void) {
    char text[128];
    FILE *file = fopen("/proc/self/statm", "re");
    const char *second = file && fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
    if (file)
        fclose(file);
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

// The advice covers the whole mapping, because realloc must copy one that is split.
void machine_prefer_huge_pages(void *allocated) {
    enum { HUGE_PAGE_BYTES = 2 << 20 };
    size_t bytes = malloc_usable_size(allocated);
    if (bytes < 2UL * HUGE_PAGE_BYTES)
        return;
    size_t skew = (uintptr_t)allocated % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)allocated - skew, skew + bytes, MADV_HUGEPAGE);
}
