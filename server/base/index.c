#include "server/base/index.h"

#include <assert.h>
#include <string.h>

static int compare(const struct index_node *a, const struct index_node *b)
{
    return strcmp(a->key, b->key);
}

RB_GENERATE_INTERNAL(index, index_node, link, compare, [[maybe_unused]] static)

void index_add(struct index *index, struct index_node *node, const char *new_key)
{
    node->key = new_key;
    [[maybe_unused]] struct index_node *twin = RB_INSERT(index, index, node);
    assert(!twin);
}

void index_remove(struct index *index, struct index_node *node)
{
    if (node->key) RB_REMOVE(index, index, node);
    node->key = nullptr;
}

struct index_node *index_find(struct index *index, const char *key)
{
    return RB_FIND(index, index, &(struct index_node){.key = key});
}

struct index_node *index_after(struct index *index, const char *key)
{
    struct index_node *node = RB_NFIND(index, index, &(struct index_node){.key = key});
    return node && strcmp(node->key, key) == 0 ? index_next(node) : node;
}

struct index_node *index_next(struct index_node *node)
{
    return RB_NEXT(index, nullptr, node);
}
