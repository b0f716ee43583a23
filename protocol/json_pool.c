#include "protocol/json_pool.h"

#include <cJSON.h>
#include <stdint.h>
#include <stdlib.h>

#include "core/base/memory.h"

static union block {
    union block *next_free;
    cJSON node;
} blocks[256], *first_free;

static void *allocate(size_t size)
{
    union block *block = first_free;
    if (!block || size > sizeof *block) return cn_resize(nullptr, size);
    first_free = block->next_free;
    return block;
}

static void add_free(union block *block)
{
    block->next_free = first_free;
    first_free = block;
}

static void release(void *pointer)
{
    if ((uintptr_t)pointer - (uintptr_t)blocks < sizeof blocks)
        add_free(pointer);
    else
        free(pointer);
}

void cn_json_use_pool()
{
    for (size_t i = 0; i < CN_COUNT_OF(blocks); i++) add_free(&blocks[i]);
    cJSON_InitHooks(&(cJSON_Hooks){allocate, release});
}
