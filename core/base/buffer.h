/* A growing run of bytes. A zeroed one is empty and ready. */
#ifndef CN_CORE_BASE_BUFFER_H
#define CN_CORE_BASE_BUFFER_H
#include <stddef.h>
#include <string.h>

struct cn_buffer {
    char *data;
    size_t size, capacity;
};

void cn_buffer_finish(struct cn_buffer *buffer); /* Frees it, and leaves it empty and ready. */
void cn_buffer_grow(struct cn_buffer *buffer, size_t extra);

/* Where `extra` more bytes may be written. The caller then adds what it wrote to `size`. */
static inline char *cn_buffer_reserve(struct cn_buffer *buffer, size_t extra)
{
    if (!buffer->data || buffer->capacity - buffer->size < extra) cn_buffer_grow(buffer, extra);
    return buffer->data + buffer->size;
}

static inline void cn_buffer_add(struct cn_buffer *buffer, const void *bytes, size_t size)
{
    if (size == 0) return;
    memcpy(cn_buffer_reserve(buffer, size), bytes, size);
    buffer->size += size;
}

static inline void cn_buffer_add_text(struct cn_buffer *buffer, const char *text)
{
    cn_buffer_add(buffer, text, strlen(text));
}

[[gnu::format(printf, 2, 3)]]
void cn_buffer_printf(struct cn_buffer *buffer, const char *format, ...);

/* The contents as a C string, valid until the next change. The NUL is not counted in `size`. */
char *cn_buffer_text(struct cn_buffer *buffer);

void cn_buffer_drop_front(struct cn_buffer *buffer, size_t size);
#endif
