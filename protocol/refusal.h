/* An error, with a message that fits the case. */
#ifndef CN_PROTOCOL_REFUSAL_H
#define CN_PROTOCOL_REFUSAL_H
#include <stdint.h>

#include "core/room/error.h"

struct cn_refusal {
    enum cn_error error;
    int64_t retry_ms; /* With CN_ERR_RATE_LIMITED. */
    char message[400];
};

/* All return false, so that a check can end with `return cn_refuse(...)`. */
bool cn_refuse(struct cn_refusal *refusal, enum cn_error error);
bool cn_refuse_for_now(struct cn_refusal *refusal, int64_t retry_ms);
[[gnu::format(printf, 3, 4)]]
bool cn_refuse_saying(struct cn_refusal *refusal, enum cn_error error, const char *format, ...);
#endif
