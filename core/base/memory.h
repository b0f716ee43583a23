/* Allocation for everything but the installed library, which reports failure to its caller.
 * The server keeps below a memory limit and loses nothing by a restart, so here it is fatal. */
#ifndef CN_CORE_BASE_MEMORY_H
#define CN_CORE_BASE_MEMORY_H
#include <stddef.h>

#define CN_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CN_CONTAINER_OF(pointer, type, field) ((type *)((char *)(pointer) - offsetof(type, field)))
#define CN_MIN(a, b) ((a) < (b) ? (a) : (b))
#define CN_MAX(a, b) ((a) > (b) ? (a) : (b))

[[noreturn]] void cn_out_of_memory();

/* Returns what another library allocated, unless that is null. */
static inline void *cn_must(void *allocated)
{
    if (!allocated) cn_out_of_memory();
    return allocated;
}

void *cn_alloc(size_t size); /* Zeroed. */
void *cn_resize(void *block, size_t size);
void *cn_clone(const void *block, size_t size); /* Null when `size` is 0. */
char *cn_clone_text(const char *text);          /* Null for null. */

/* Starts to bring a structure into the cache, so that its misses overlap with other work. */
#define CN_PREFETCH(pointer) cn_prefetch(pointer, sizeof *(pointer))
static inline void cn_prefetch(const void *block, size_t size)
{
    constexpr size_t CACHE_LINE_BYTES = 64;
    for (size_t offset = 0; offset < size; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)block + offset);
    __builtin_prefetch((const char *)block + size - 1);
}

/* A new structure on the heap, with these initialisers. */
#define CN_NEW(type, ...) ((type *)cn_clone(&(type){__VA_ARGS__}, sizeof(type)))
#endif
