/* How the board's arrays grow. */
#ifndef CN_CORE_BOARD_GROWTH_H
#define CN_CORE_BOARD_GROWTH_H
#include <stdckdint.h>
#include <stdint.h>
#include <stdlib.h>

/* A quarter more: copying stays O(1) an item, and little lies unused. `capacity` is below 2^31. */
static inline uint32_t cn_grown_capacity(uint32_t capacity)
{
    return capacity + capacity / 4 + 8;
}

/* realloc() for an array, safe where size_t has 32 bits. */
static inline void *cn_resize_array(void *items, uint32_t count, size_t item_bytes)
{
    size_t bytes;
    return ckd_mul(&bytes, count, item_bytes) ? nullptr : realloc(items, bytes);
}
#endif
