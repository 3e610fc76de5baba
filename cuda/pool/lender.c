#include "pool/lender.h"

// Each has a condition of its own, because waking them all costs more than a piece of work does.
typedef struct borrower {
    pthread_cond_t served;
    pool_context *context;
    STAILQ_ENTRY(borrower) next;
} borrower;

void lender_init(lender *self) {
    *self = (lender){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (int lane = 0; lane < POOL_LANES; lane++)
        STAILQ_INIT(&self->lanes[lane].waiting);
}

void lender_destroy(lender *self) {
    pthread_mutex_destroy(&self->lock);
}

void lender_stock(lender *self, pool_context *context) {
    context->next = self->lanes[context->lane].idle;
    self->lanes[context->lane].idle = context;
}

static pool_context *pop(struct lender_lane *lane) {
    pool_context *context = lane->idle;
    if (context)
        lane->idle = context->next;
    return context;
}

pool_context *lender_take(lender *self, pool_lane lane) {
    pthread_mutex_lock(&self->lock);
    borrower own = {PTHREAD_COND_INITIALIZER, .context = pop(&self->lanes[lane])};
    if (!own.context && lane == POOL_URGENT)
        own.context = pop(&self->lanes[POOL_PIECES]);
    if (own.context)
        self->lent++;
    else
        STAILQ_INSERT_TAIL(&self->lanes[lane].waiting, &own, next);
    while (!own.context)
        pthread_cond_wait(&own.served, &self->lock);
    pthread_mutex_unlock(&self->lock);
    pthread_cond_destroy(&own.served);
    return own.context;
}

// The context goes straight to a borrower, or a long job would take back each one that it returns.
void lender_return(lender *self, pool_context *context) {
    pthread_mutex_lock(&self->lock);
    bool is_urgent = context->lane == POOL_PIECES && !STAILQ_EMPTY(&self->lanes[POOL_URGENT].waiting);
    struct lender_lane *lane = &self->lanes[is_urgent ? POOL_URGENT : context->lane];
    borrower *first = STAILQ_FIRST(&lane->waiting);
    if (first) {
        STAILQ_REMOVE_HEAD(&lane->waiting, next);
        first->context = context;
        pthread_cond_signal(&first->served);
    } else {
        lender_stock(self, context);
        self->lent--;
    }
    pthread_mutex_unlock(&self->lock);
}
