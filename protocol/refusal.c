#include "protocol/refusal.h"

#include <stdarg.h>
#include <stdio.h>

bool cn_refuse(struct cn_refusal *refusal, enum cn_error error)
{
    return cn_refuse_saying(refusal, error, "%s", cn_error_message(error));
}

bool cn_refuse_for_now(struct cn_refusal *refusal, int64_t retry_ms)
{
    cn_refuse(refusal, CN_ERR_RATE_LIMITED);
    refusal->retry_ms = retry_ms;
    return false;
}

bool cn_refuse_saying(struct cn_refusal *refusal, enum cn_error error, const char *format, ...)
{
    refusal->error = error;
    refusal->retry_ms = 0;
    va_list arguments;
    va_start(arguments);
    vsnprintf(refusal->message, sizeof refusal->message, format, arguments);
    va_end(arguments);
    return false;
}
