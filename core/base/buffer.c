#include "core/base/buffer.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"

/* A server holds small buffers by the thousand, so they grow in steps and only large
 * ones double. */
constexpr size_t STEP_BYTES = 64;
constexpr size_t SMALL_BYTES_MAX = 256;

void cn_buffer_finish(struct cn_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct cn_buffer){};
}

void cn_buffer_grow(struct cn_buffer *buffer, size_t extra)
{
    size_t step = buffer->capacity < SMALL_BYTES_MAX ? STEP_BYTES : buffer->capacity;
    buffer->capacity = CN_MAX(buffer->size + extra, buffer->capacity + step);
    buffer->data = cn_resize(buffer->data, buffer->capacity);
}

void cn_buffer_printf(struct cn_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments);
    size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments);
    va_end(arguments);

    va_start(arguments);
    vsnprintf(cn_buffer_reserve(buffer, size + 1), size + 1, format, arguments);
    va_end(arguments);
    buffer->size += size;
}

char *cn_buffer_text(struct cn_buffer *buffer)
{
    *cn_buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}

void cn_buffer_drop_front(struct cn_buffer *buffer, size_t size)
{
    assert(size <= buffer->size);
    if (size == 0) return;
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size);
}
