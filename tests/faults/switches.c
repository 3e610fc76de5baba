// The faults of gridlensd-faulty that need no GPU. The linker puts each __wrap_ function in place of the real
// one, and a test throws the switches in the file that FAULT_SWITCHES names.
#include "base/pipeline.h"
#include "engine/backends.h"
#include "supervisor.h"

#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// In the order of tests/api/faults.py.
static struct {
    _Atomic int64_t allocations_left; // the one that takes it from 1 to 0 fails
    _Atomic int64_t gpu_faults;       // once
    _Atomic int64_t opening_waits, opening_fails, claims_gpu;
    _Atomic int64_t spawning_waits; // once the thread runs; it then goes from 1 to 2
} * switches;

void *__real_malloc(size_t bytes);
void *__real_calloc(size_t count, size_t bytes);
void *__real_realloc(void *memory, size_t bytes);
bool __real_backends_open(const device_list *devices, int contexts);
bool __real_backends_have_faulted(void);
void __real_supervisor_tell(supervisor_report report);
bool __real_pipeline_spawn(pipeline *line, task *work);

static bool fails(void) {
    return switches && switches->allocations_left > 0 && switches->allocations_left-- == 1;
}

void *__wrap_malloc(size_t bytes) {
    return fails() ? NULL : __real_malloc(bytes);
}

void *__wrap_calloc(size_t count, size_t bytes) {
    return fails() ? NULL : __real_calloc(count, bytes);
}

void *__wrap_realloc(void *memory, size_t bytes) {
    return fails() ? NULL : __real_realloc(memory, bytes);
}

bool __wrap_backends_open(const device_list *devices, int contexts) {
    while (switches->opening_waits)
        poll(NULL, 0, 1);
    return !switches->opening_fails && __real_backends_open(devices, contexts);
}

bool __wrap_backends_have_faulted(void) {
    return atomic_exchange(&switches->gpu_faults, 0) || __real_backends_have_faulted();
}

void __wrap_supervisor_tell(supervisor_report report) {
    __real_supervisor_tell(report == REPORT_READY && switches->claims_gpu ? REPORT_READY_WITH_GPU : report);
}

bool __wrap_pipeline_spawn(pipeline *line, task *work) {
    bool ok = __real_pipeline_spawn(line, work);
    atomic_compare_exchange_strong(&switches->spawning_waits, &(int64_t){1}, 2);
    while (switches->spawning_waits)
        poll(NULL, 0, 1);
    return ok;
}

__attribute__((constructor)) static void find_switches(void) {
    const char *path = getenv("FAULT_SWITCHES");
    int file = path ? open(path, O_RDWR) : -1;
    void *mapped = mmap(NULL, sizeof *switches, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (mapped == MAP_FAILED)
        err(EXIT_FAILURE, "FAULT_SWITCHES");
    close(file);
    switches = mapped;
}
