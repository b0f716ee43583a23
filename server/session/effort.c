#include "server/session/effort.h"

constexpr int SHARE_EFFORT = 2048;
constexpr int SHARE_US = 1000;
constexpr int EFFORT_PER_TIMING = 32;

bool effort_remains(struct effort *effort, const struct context *context)
{
    if (!effort->is_used_up && effort->spent >= effort->timed_at + EFFORT_PER_TIMING) {
        int64_t now_us = context->read_clock_us();
        if (!effort->ends_us) effort->ends_us = now_us + SHARE_US;
        effort->timed_at = effort->spent;
        effort->is_used_up = effort->spent >= SHARE_EFFORT || now_us >= effort->ends_us;
    }
    return !effort->is_used_up;
}
