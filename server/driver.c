#include "server/driver.h"

#include <malloc.h>
#include <signal.h>

#include "core/base/memory.h"
#include "server/base/log.h"

constexpr size_t TRIM_BYTES_MIN = 4 << 20;
constexpr int TRIM_DELAY_MS = 500;
constexpr size_t CONNECTION_BYTES = 1024;
constexpr size_t CLOSED_ROOM_BYTES = 512;

int64_t driver_read_clock_us()
{
    return (int64_t)(uv_hrtime() / 1000);
}

static size_t memory_in_use(const struct context *context)
{
    return context->usage.memory_bytes + context->usage.connections * CONNECTION_BYTES +
           context->rooms_to_archive * CLOSED_ROOM_BYTES;
}

static void trim_heap(struct timer *timer)
{
    struct driver *driver = CN_CONTAINER_OF(timer, struct driver, trim);
    driver->memory_peak_bytes = memory_in_use(driver->hub->context);
    malloc_trim(0);
}

/* glibc keeps what is freed. Once a crowd has gone, the machine should have its memory back. */
static void watch_memory(struct driver *driver)
{
    struct context *context = driver->hub->context;
    size_t bytes = memory_in_use(context);
    driver->memory_peak_bytes = CN_MAX(driver->memory_peak_bytes, bytes);
    if (driver->memory_peak_bytes > 2 * bytes + TRIM_BYTES_MIN)
        timer_set(&context->timers, &driver->trim, context->now_ms + TRIM_DELAY_MS);
}

/* The time since the last turn that was not spent waiting: how long input could have
 * lain unread. */
static void measure_delay(struct driver *driver)
{
    int64_t now_us = driver_read_clock_us();
    int64_t idle_us = (int64_t)(uv_metrics_idle_time(driver->turn.loop) / 1000);
    histogram_add(&driver->hub->context->metrics.loop_delay,
                  CN_MAX(now_us - driver->last_turn_us - (idle_us - driver->last_idle_us), 0));
    driver->last_turn_us = now_us;
    driver->last_idle_us = idle_us;
}

static void stop(struct driver *driver)
{
    timer_clear(&driver->hub->context->timers, &driver->trim);
    uv_close((uv_handle_t *)&driver->turn, nullptr);
    uv_close((uv_handle_t *)&driver->wakeup, nullptr);
    for (size_t i = 0; i < CN_COUNT_OF(driver->signals); i++)
        uv_unref((uv_handle_t *)&driver->signals[i]);
    driver->drained(driver->owner);
}

static void on_wakeup(uv_timer_t *)
{
    /* The turn that follows does the work. */
}

static void on_turn(uv_prepare_t *turn)
{
    struct driver *driver = CN_CONTAINER_OF(turn, struct driver, turn);
    measure_delay(driver);
    watch_memory(driver);
    int64_t wait_ms = hub_turn(driver->hub);
    if (hub_is_drained(driver->hub))
        stop(driver);
    else if (wait_ms < 0)
        uv_timer_stop(&driver->wakeup);
    else
        uv_timer_start(&driver->wakeup, on_wakeup, (uint64_t)wait_ms, 0);
}

static void on_signal(uv_signal_t *handle, int number)
{
    struct driver *driver = handle->data;
    if (driver->hub->is_draining) return;
    log_note("shutting down on SIG%s", sigabbrev_np(number));
    hub_drain(driver->hub);
    driver->draining(driver->owner);
}

void driver_start(struct driver *driver, uv_loop_t *loop)
{
    static const int stop_signals[CN_COUNT_OF(driver->signals)] = {SIGTERM, SIGINT};
    uv_loop_configure(loop, UV_METRICS_IDLE_TIME);
    driver->last_turn_us = driver_read_clock_us();
    driver->trim.fire = trim_heap;
    uv_timer_init(loop, &driver->wakeup);
    uv_prepare_init(loop, &driver->turn);
    uv_prepare_start(&driver->turn, on_turn);
    for (size_t i = 0; i < CN_COUNT_OF(stop_signals); i++) {
        uv_signal_init(loop, &driver->signals[i]);
        driver->signals[i].data = driver;
        uv_signal_start(&driver->signals[i], on_signal, stop_signals[i]);
    }
}
