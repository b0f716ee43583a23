/* Runs the hub on a libuv loop, until a signal has drained it. */
#ifndef SERVER_DRIVER_H
#define SERVER_DRIVER_H
#include <uv.h>

#include "server/session/hub.h"

/* Set the first four, and zero the rest. */
struct driver {
    struct hub *hub;
    void (*draining)(void *owner); /* Time to stop listening. */
    void (*drained)(void *owner);  /* Time to close all that would keep the loop running. */
    void *owner;

    uv_prepare_t turn;
    uv_timer_t wakeup;
    uv_signal_t signals[2];
    int64_t last_turn_us, last_idle_us;
    size_t memory_peak_bytes;
    struct timer trim;
};

int64_t driver_read_clock_us();
void driver_start(struct driver *driver, uv_loop_t *loop);
#endif
