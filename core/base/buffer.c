#include "core/base/buffer.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"

enum { CAPACITY_MIN = 64 };

void cn_buffer_finish(struct cn_buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct cn_buffer){0};
}

void cn_buffer_grow(struct cn_buffer *buffer, size_t extra)
{
    size_t needed = CN_MAX(buffer->size + extra, CAPACITY_MIN);
    buffer->capacity = CN_MAX(needed, 2 * buffer->capacity);
    buffer->data = cn_resize(buffer->data, buffer->capacity);
}

void cn_buffer_printf(struct cn_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    va_start(arguments, format);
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
