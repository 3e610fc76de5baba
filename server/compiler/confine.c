#include "compiler/confine.h"

#include "base/macros.h"
#include "compiler/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#if defined(__x86_64__)
#define ARGUMENT(machine, i) ((machine)->gregs[(const int[]){REG_RDI, REG_RSI, REG_RDX}[i]])
#define SET_RESULT(machine, value) ((machine)->gregs[REG_RAX] = (value))
#elif defined(__aarch64__)
#define ARGUMENT(machine, i) ((long long)(machine)->regs[i])
#define SET_RESULT(machine, value) ((machine)->regs[0] = (unsigned long long)(value))
#else
#error "The compiler can be confined only on x86-64 and AArch64."
#endif

enum { OPEN_FLAGS = O_RDONLY | O_NONBLOCK, MOST_OPEN_FILES = 64 };

// For the signal handler.
static const header_set *toolkit;
static int folders[HEADERS_MOST_FOLDERS];
static size_t readable_folders; // none without Landlock

static uint64_t mapped_bytes(void) {
    char pages[32] = "";
    int file = open("/proc/self/statm", O_RDONLY);
    if (file < 0)
        return 0;
    ssize_t length = read(file, pages, sizeof pages - 1);
    close(file);
    return length > 0 ? strtoul(pages, NULL, 10) * (unsigned)getpagesize() : 0;
}

static bool lower(unsigned resource, uint64_t soft, uint64_t hard) {
    struct rlimit now;
    return getrlimit(resource, &now) == 0 &&
           setrlimit(resource, &(struct rlimit){MIN(soft, now.rlim_max), MIN(hard, now.rlim_max)}) == 0;
}

bool confine_resources(const compile_request *request) {
    uint64_t bytes = mapped_bytes() + request->memory_bytes;
    // A core pattern that names a pipe ignores RLIMIT_CORE.
    return prctl(PR_SET_DUMPABLE, 0) == 0 && lower(RLIMIT_CORE, 0, 0) &&
           lower(RLIMIT_CPU, request->seconds, request->seconds + 1) && lower(RLIMIT_AS, bytes, bytes) &&
           lower(RLIMIT_NOFILE, MOST_OPEN_FILES, MOST_OPEN_FILES) &&
           lower(RLIMIT_FSIZE, SNAPSHOT_LARGEST_FILE, SNAPSHOT_LARGEST_FILE);
}

bool confine_has_landlock(void) {
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION) > 0;
}

static bool restrict_files(void) {
    // Every right of Landlock's first version. Seccomp refuses the calls that later ones cover.
    struct landlock_ruleset_attr handled = {.handled_access_fs = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1};
    int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (rules < 0)
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < toolkit->folder_count; i++) {
        folders[i] = open(toolkit->folders[i], O_PATH | O_DIRECTORY);
        struct landlock_path_beneath_attr rule = {LANDLOCK_ACCESS_FS_READ_FILE, folders[i]};
        ok = folders[i] < 0 || syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
    }
    ok = ok && syscall(SYS_landlock_restrict_self, rules, 0) == 0;
    close(rules);
    return ok;
}

// Resolves "." and ".." by spelling alone, so that the answer says nothing about folders on the way.
static bool tidy_path(const char *path, char tidy[PATH_MAX]) {
    if (*path != '/' || strlen(path) >= PATH_MAX)
        return false;
    char *end = tidy;
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && path[0] == '.' && path[1] == '.') {
            while (end > tidy && *--end != '/')
                continue;
        } else if (length != 1 || path[0] != '.') {
            *end++ = '/';
            end = mempcpy(end, path, length);
        }
    }
    *end = '\0';
    return true;
}

// Opens a path, or with `status` describes it. Gives what the system call would.
static long look_up(const char *asked, struct stat *status) {
    char path[PATH_MAX];
    if (!tidy_path(asked, path))
        return -ENOENT;
    if (!readable_folders)
        return status ? snapshot_stat(path, status) : snapshot_open(path);
    for (size_t i = 0; i < readable_folders; i++) {
        size_t length = strlen(toolkit->folders[i]);
        if (strncmp(path, toolkit->folders[i], length) != 0 || (path[length] && path[length] != '/'))
            continue;
        const char *rest = path + length + (path[length] == '/');
        long result = status ? syscall(SYS_newfstatat, folders[i], rest, status, AT_EMPTY_PATH)
                             : syscall(SYS_openat, folders[i], rest, OPEN_FLAGS);
        return result < 0 ? -ENOENT : result;
    }
    return -ENOENT;
}

static void *pointer_in(long long argument) {
    void *pointer;
    memcpy(&pointer, &argument, sizeof pointer);
    return pointer;
}

// Landlock keeps a file's contents private but not its existence: stat still works, open tells EACCES from
// ENOENT, and a path may pass through any folder. So calls that take a path are trapped and answered here.
static void answer_trapped_call(int signal_number, siginfo_t *call, void *context) {
    (void)signal_number;
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    int saved = errno, number = call->si_syscall;
    int first = number == SYS_openat || number == SYS_newfstatat;
    bool opens = number == SYS_openat || number == SCMP_SYS(open);
    const char *path = pointer_in(ARGUMENT(machine, first));
    struct stat *status = opens ? NULL : pointer_in(ARGUMENT(machine, first + 1));
    long result;
    if (number == SYS_newfstatat && !*path) // glibc's fstat
        result = syscall(SYS_fstat, (int)ARGUMENT(machine, 0), status) == 0 ? 0 : -errno;
    else
        result = look_up(path, status);
    SET_RESULT(machine, result);
    errno = saved;
}

static const int allowed_calls[] = {SCMP_SYS(read),         SCMP_SYS(write),        SCMP_SYS(close),
                                    SCMP_SYS(lseek),        SCMP_SYS(fstat),        SCMP_SYS(brk),
                                    SCMP_SYS(munmap),       SCMP_SYS(mremap),       SCMP_SYS(futex),
                                    SCMP_SYS(gettid),       SCMP_SYS(getcwd),       SCMP_SYS(clock_gettime),
                                    SCMP_SYS(gettimeofday), SCMP_SYS(rt_sigreturn), SCMP_SYS(rt_sigprocmask),
                                    SCMP_SYS(getrandom),    SCMP_SYS(exit_group)};
static const int trapped_calls[] = {SCMP_SYS(open), SCMP_SYS(stat), SCMP_SYS(lstat)};

static struct scmp_arg_cmp int_is(unsigned argument, int value) {
    return (struct scmp_arg_cmp){argument, SCMP_CMP_MASKED_EQ, UINT32_MAX, (uint32_t)value};
}

static bool add_rules(scmp_filter_ctx filter) {
    int failed = 0;
    for (size_t i = 0; i < COUNT_OF(allowed_calls); i++)
        failed |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed_calls[i], 0);
    for (size_t i = 0; i < COUNT_OF(trapped_calls); i++)
        failed |= seccomp_rule_add(filter, SCMP_ACT_TRAP, trapped_calls[i], 0);
    failed |= seccomp_rule_add(filter, SCMP_ACT_TRAP, SCMP_SYS(openat), 1, int_is(0, AT_FDCWD));
    // The symbols of an unnamed namespace hold the process ID, and must be the same in each compile.
    failed |= seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(getpid), 0);
    for (size_t i = 0; i < readable_folders; i++)
        failed |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(openat), 2, int_is(0, folders[i]),
                                   int_is(2, OPEN_FLAGS));
    if (readable_folders) {
        failed |= seccomp_rule_add(filter, SCMP_ACT_TRAP, SCMP_SYS(newfstatat), 1,
                                   SCMP_A3(SCMP_CMP_MASKED_EQ, AT_EMPTY_PATH, 0));
        failed |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(newfstatat), 1,
                                   SCMP_A3(SCMP_CMP_MASKED_EQ, AT_EMPTY_PATH, AT_EMPTY_PATH));
    } else {
        failed |= seccomp_rule_add(filter, SCMP_ACT_TRAP, SCMP_SYS(newfstatat), 0);
        failed |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(memfd_create), 0);
    }
    struct scmp_arg_cmp not_code = SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, 0);
    failed |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(mmap), 1, not_code);
    failed |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(mprotect), 1, not_code);
    // Reading its own limits, and not setting them.
    failed |= seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(prlimit64), 2, int_is(0, 0),
                               SCMP_A2(SCMP_CMP_EQ, 0, 0));
    return !failed;
}

bool confine_calls(const header_set *headers) {
    toolkit = headers;
    struct sigaction trap = {.sa_sigaction = answer_trapped_call, .sa_flags = SA_SIGINFO};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || sigaction(SIGSYS, &trap, NULL) != 0)
        return false;
    readable_folders = restrict_files() ? headers->folder_count : 0;
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    if (!filter)
        return false;
    bool ok = add_rules(filter) && seccomp_load(filter) == 0;
    seccomp_release(filter);
    return ok;
}
