/* The columns that hold pieces, in a hash table with chaining.
 *
 * Moves are taken back newest first, so the column that empties is always the one added last. The
 * columns are therefore a stack with no holes, and the one to remove heads its chain.
 *
 * A link in a chain is one word. Its low bits are a column's index, and the bits left over are a
 * Bloom filter of that column and all after it. So a search for a column that is absent, as nearly
 * every search on a sparse board is, seldom looks at any column. The link 0 ends a chain. */
#ifndef CN_CORE_BOARD_COLUMNS_H
#define CN_CORE_BOARD_COLUMNS_H
#include <stddef.h>
#include <stdint.h>

#include "core/board/cell.h"

struct cn_column {
    int64_t col;
    uint32_t next; /* A link. */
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
    uint32_t *chains; /* The first link of each. */
    uint64_t key;
    size_t bytes;
    uint32_t count, capacity;
    size_t chain_count; /* 2^chain_bits, or 0 at first; at least twice `count`. */
    size_t index_mask;  /* Of a link. */
    uint8_t chain_bits;
    uint8_t cell_words;
};

void cn_columns_init(struct cn_columns *columns, unsigned cell_words, uint64_t seed);
void cn_columns_finish(struct cn_columns *columns);

/* Adds an empty column with room for one cell, and may move the others. Null if memory ran out. */
struct cn_column *cn_columns_push(struct cn_columns *columns, int64_t col);
void cn_columns_pop(struct cn_columns *columns);

/* Makes room for more cells, but no more than `rows` unless that is 0. False if memory ran out. */
[[nodiscard]] bool cn_columns_grow(struct cn_columns *columns, struct cn_column *column,
                                   uint32_t rows);

struct cn_column_hash {
    uint32_t *chain;
    uint32_t filter_bit;
};

/* The number line is cut into blocks as long as the table, and each block is laid on the table at a
 * secret offset. So columns near each other share a cache line and never a chain, and others
 * collide only by chance. The block around 0, where most games are played, needs no offset. */
static inline struct cn_column_hash cn_columns_hash(const struct cn_columns *columns, int64_t col)
{
    const uint32_t top_bit = UINT32_C(1) << 31;
    uint64_t position = (uint64_t)col + columns->index_mask;
    if (__builtin_expect(position < columns->chain_count, true))
        return (struct cn_column_hash){&columns->chains[position], top_bit};

    uint64_t mixed = (position >> columns->chain_bits) * columns->key;
    mixed = (mixed ^ mixed >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    unsigned filter_bits = 33 - columns->chain_bits;
    return (struct cn_column_hash){
        &columns->chains[(position + (mixed >> 32)) & (columns->chain_count - 1)],
        top_bit >> ((uint32_t)mixed * (uint64_t)filter_bits >> 32)};
}

/* Null if the column holds no piece. */
static inline struct cn_column *cn_columns_find(const struct cn_columns *columns, int64_t col)
{
    if (columns->chain_count == 0) return nullptr;
    struct cn_column_hash hash = cn_columns_hash(columns, col);
    for (uint32_t link = *hash.chain; link & hash.filter_bit;) {
        struct cn_column *column = &columns->items[link & columns->index_mask];
        if (__builtin_expect(column->col == col, true)) return column;
        link = column->next;
    }
    return nullptr;
}

static inline uint32_t *cn_columns_cell(const struct cn_columns *columns, struct cn_column *column,
                                        uint32_t row)
{
    uint32_t *cells = column->capacity > 1 ? column->cells : column->only_cell;
    return cells + (size_t)row * columns->cell_words;
}
#endif
