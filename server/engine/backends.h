// The server's backends, and the choice among them.
#ifndef GRIDLENS_ENGINE_BACKENDS_H
#define GRIDLENS_ENGINE_BACKENDS_H

#include "engine/backend.h"

enum { BACKENDS_MOST_GPUS = 64, BACKENDS_WIDEST_WINDOW = 16 };

typedef enum { BACKEND_AUTO, BACKEND_GPU, BACKEND_CPU } backend_choice;
extern const char *const backend_choice_names[];

typedef struct {
    bool all; // every GPU that works, and no complaint if there is none
    int ordinals[BACKENDS_MOST_GPUS];
    size_t count;
} device_list;

// Call once at start-up, after the workers have started. Logs why if it fails.
bool backends_open(const device_list *devices, int contexts);
void backends_close(void);

// Whether a GPU has had an error after which only a new process can use it.
bool backends_have_faulted(void);

// Calls pool_tidy for each GPU.
void backends_tidy(void);

backend *backends_cpu(void);
size_t backends_gpu_count(void);
backend *backends_gpu(size_t number);

// Why there is no GPU, if there is none.
const char *backends_without_gpu(void);

// Picks the backend for work that would take one core about `cpu_us` microseconds. NULL on a fault.
backend *backends_choose(backend_choice choice, double cpu_us, problem *fault);

#endif
