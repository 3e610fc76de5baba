#include "pool/partition.h"

#include <cudaTypedefs.h>
#include <stdbool.h>

enum { SHARE_LEFT_OUT = 16 }; // one multiprocessor in so many, rounded up as the device requires

// The driver is not linked, so that the program starts without one.
static struct {
    PFN_cuDeviceGetDevResource_v12040 cuDeviceGetDevResource;
    PFN_cuDevSmResourceSplitByCount_v12040 cuDevSmResourceSplitByCount;
    PFN_cuDevResourceGenerateDesc_v12040 cuDevResourceGenerateDesc;
    PFN_cuGreenCtxCreate_v12040 cuGreenCtxCreate;
    PFN_cuGreenCtxDestroy_v12040 cuGreenCtxDestroy;
    PFN_cuGreenCtxStreamCreate_v12050 cuGreenCtxStreamCreate;
} driver;

static bool find(const char *name, void **entry) {
    if (cudaGetDriverEntryPointByVersion(name, entry, 12050, cudaEnableDefault, NULL) == cudaSuccess)
        return *entry != NULL;
    cudaGetLastError();
    return false;
}

#define FIND(name) find(#name, (void **)&driver.name)

void partition_open(partition *self, int ordinal) {
    CUdevResource all = {0}, left_out = {0}, kept = {0};
    CUdevResourceDesc description = NULL;
    CUgreenCtx context = NULL;
    unsigned groups = 1;
    if (FIND(cuDeviceGetDevResource) && FIND(cuDevSmResourceSplitByCount) && FIND(cuDevResourceGenerateDesc) &&
        FIND(cuGreenCtxCreate) && FIND(cuGreenCtxDestroy) && FIND(cuGreenCtxStreamCreate) &&
        !driver.cuDeviceGetDevResource(ordinal, &all, CU_DEV_RESOURCE_TYPE_SM) &&
        !driver.cuDevSmResourceSplitByCount(&left_out, &groups, &all, &kept, 0,
                                            all.sm.smCount / SHARE_LEFT_OUT) &&
        groups == 1 && kept.sm.smCount > left_out.sm.smCount &&
        !driver.cuDevResourceGenerateDesc(&description, &kept, 1) &&
        !driver.cuGreenCtxCreate(&context, description, ordinal, CU_GREEN_CTX_DEFAULT_STREAM))
        *self = (partition){context, (int)kept.sm.smCount};
}

void partition_close(partition *self) {
    if (self->context)
        driver.cuGreenCtxDestroy(self->context);
}

// The driver and the runtime number their errors alike.
cudaError_t partition_create_stream(const partition *self, cudaStream_t *stream) {
    return (cudaError_t)driver.cuGreenCtxStreamCreate(stream, self->context, CU_STREAM_NON_BLOCKING, 0);
}
