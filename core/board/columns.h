/* The columns that hold pieces, in a hash table with chaining.
 *
 * Moves are taken back newest first, so the column that empties is always the one added last. The
 * columns are therefore a stack with no holes, and the one to remove heads its chain. */
#ifndef CN_CORE_BOARD_COLUMNS_H
#define CN_CORE_BOARD_COLUMNS_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/board/cell.h"

struct cn_column {
    int64_t col;
    uint32_t next; /* In its chain: an index plus 1, or 0 at the end. */
    uint32_t height;
    /* A column's first piece needs no allocation, since on a sparse board it is the only one. */
    union {
        uint32_t *cells; /* When `capacity` is above 1. */
        struct {
            uint32_t only_cell[CN_CELL_WORDS_MAX];
            uint32_t capacity;
        };
    };
};

struct cn_columns {
    struct cn_column *items;
    uint32_t *chains; /* 2^chain_bits of them, at least twice `count`; each is like `next`. */
    uint64_t key;
    size_t bytes;
    uint32_t count, capacity;
    uint8_t chain_bits;
    uint8_t cell_words;
};

void cn_columns_init(struct cn_columns *columns, unsigned cell_words, uint64_t seed);
void cn_columns_finish(struct cn_columns *columns);

/* Adds an empty column with room for one cell, and may move the others. NULL if memory ran out. */
struct cn_column *cn_columns_push(struct cn_columns *columns, int64_t col);
void cn_columns_pop(struct cn_columns *columns);

/* Makes room for more cells, but no more than `rows` unless that is 0. False if memory ran out. */
bool cn_columns_grow(struct cn_columns *columns, struct cn_column *column, uint32_t rows);

/* The number line is cut into blocks as long as the table, one of them centred on 0, and each block
 * is laid on the table at a secret offset. So columns near each other share a cache line and never
 * a chain, and others collide only by chance. */
static inline uint32_t *cn_columns_chain(const struct cn_columns *columns, int64_t col)
{
    uint64_t mask = (UINT64_C(1) << columns->chain_bits) - 1;
    uint64_t mixed = (((uint64_t)col + mask / 2) >> columns->chain_bits) * columns->key;
    uint64_t offset = (mixed ^ mixed >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return &columns->chains[((uint64_t)col + offset) & mask];
}

/* NULL if the column holds no piece. */
static inline struct cn_column *cn_columns_find(const struct cn_columns *columns, int64_t col)
{
    if (!columns->chains) return NULL;
    for (uint32_t link = *cn_columns_chain(columns, col); link;) {
        struct cn_column *column = &columns->items[link - 1];
        if (column->col == col) return column;
        link = column->next;
    }
    return NULL;
}

static inline uint32_t *cn_columns_cell(const struct cn_columns *columns, struct cn_column *column,
                                        uint32_t row)
{
    uint32_t *cells = column->capacity > 1 ? column->cells : column->only_cell;
    return cells + (size_t)row * columns->cell_words;
}
#endif
