// Who gets which of a device's contexts. It calls no CUDA, and any thread may use it.
#ifndef GRIDLENS_POOL_LENDER_H
#define GRIDLENS_POOL_LENDER_H

#include "pool/pool.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/queue.h>

typedef struct {
    pthread_mutex_t lock;
    atomic_int lent;
    struct lender_lane {
        pool_context *idle;
        STAILQ_HEAD(, borrower) waiting;
    } lanes[POOL_LANES];
} lender;

void lender_init(lender *self);
void lender_destroy(lender *self);

// Adds a context to its lane. Call it before any is lent.
void lender_stock(lender *self, pool_context *context);

// First come, first served in each lane. Urgent work also takes the pieces' contexts, ahead of the pieces.
pool_context *lender_take(lender *self, pool_lane lane);
void lender_return(lender *self, pool_context *context);

#endif
