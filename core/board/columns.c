#include "core/board/columns.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "core/board/growth.h"

constexpr int CHAIN_BITS_MIN = 4;

/* The finaliser of SplitMix64, so that a seed such as 1 or an address makes a good multiplier. */
static uint64_t scramble(uint64_t seed)
{
    seed = (seed ^ seed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    seed = (seed ^ seed >> 27) * UINT64_C(0x94d049bb133111eb);
    return seed ^ seed >> 31;
}

void cn_columns_init(struct cn_columns *columns, unsigned cell_words, uint64_t seed)
{
    *columns = (struct cn_columns){.key = scramble(seed) | 1, .cell_words = (uint8_t)cell_words};
}

static size_t cell_bytes(const struct cn_columns *columns)
{
    return columns->cell_words * sizeof(uint32_t);
}

static void free_cells(struct cn_columns *columns, struct cn_column *column)
{
    if (column->capacity == 1) return;
    columns->bytes -= column->capacity * cell_bytes(columns);
    free(column->cells);
}

void cn_columns_finish(struct cn_columns *columns)
{
    for (uint32_t i = 0; i < columns->count; i++) free_cells(columns, &columns->items[i]);
    free(columns->items);
    free(columns->chains);
}

static void link_column(struct cn_columns *columns, uint32_t index)
{
    struct cn_column *column = &columns->items[index];
    struct cn_column_hash hash = cn_columns_hash(columns, column->col);
    column->next = *hash.chain;
    *hash.chain = (column->next & ~(uint32_t)columns->index_mask) | hash.filter_bit | index;
}

static bool grow_chains(struct cn_columns *columns)
{
    uint8_t bits = columns->chains ? columns->chain_bits + 1 : CHAIN_BITS_MIN;
    size_t count = (size_t)1 << bits; /* No overflow: the table is smaller than its columns. */
    uint32_t *chains = realloc(columns->chains, count * sizeof *chains);
    if (!chains) return false;

    memset(chains, 0, count * sizeof *chains);
    columns->bytes += (count - columns->chain_count) * sizeof *chains;
    columns->chains = chains;
    columns->chain_bits = bits;
    columns->chain_count = count;
    columns->index_mask = count / 2 - 1;
    /* Oldest first, which keeps the newest column at the head of its chain. */
    for (uint32_t i = 0; i < columns->count; i++) link_column(columns, i);
    return true;
}

static bool grow_items(struct cn_columns *columns)
{
    uint32_t capacity = cn_grown_capacity(columns->capacity);
    struct cn_column *items = cn_resize_array(columns->items, capacity, sizeof *items);
    if (!items) return false;

    columns->bytes += (capacity - columns->capacity) * sizeof *items;
    columns->items = items;
    columns->capacity = capacity;
    return true;
}

struct cn_column *cn_columns_push(struct cn_columns *columns, int64_t col)
{
    if (columns->count == columns->capacity && !grow_items(columns)) return nullptr;
    if (columns->count == columns->chain_count / 2 && !grow_chains(columns)) return nullptr;

    uint32_t index = columns->count++;
    columns->items[index] = (struct cn_column){.col = col, .capacity = 1};
    link_column(columns, index);
    return &columns->items[index];
}

void cn_columns_pop(struct cn_columns *columns)
{
    struct cn_column *column = &columns->items[--columns->count];
    uint32_t *chain = cn_columns_hash(columns, column->col).chain;
    assert(column->height == 0 && (*chain & columns->index_mask) == columns->count);
    *chain = column->next;
    free_cells(columns, column);
}

bool cn_columns_grow(struct cn_columns *columns, struct cn_column *column, uint32_t rows)
{
    uint32_t capacity = cn_grown_capacity(column->capacity);
    if (rows && capacity > rows) capacity = rows;
    bool allocated = column->capacity > 1;
    uint32_t *cells =
        cn_resize_array(allocated ? column->cells : nullptr, capacity, cell_bytes(columns));
    if (!cells) return false;

    if (!allocated) memcpy(cells, column->only_cell, cell_bytes(columns));
    columns->bytes += (capacity - (allocated ? column->capacity : 0)) * cell_bytes(columns);
    column->cells = cells;
    column->capacity = capacity;
    return true;
}
