/* An ordered map from text to structures that embed a node. A tree rather than a hash table: it
 * never pauses to grow, chosen keys cannot slow it, and it can be listed from any point. */
#ifndef SERVER_BASE_INDEX_H
#define SERVER_BASE_INDEX_H
#include <bsd/sys/tree.h>
#include <stddef.h>

struct index_node {
    RB_ENTRY(index_node) link;
    const char *key; /* Borrowed. Null while the node is in no index. */
};

/* A zeroed index is empty and ready. */
RB_HEAD(index, index_node);

void index_add(struct index *index, struct index_node *node, const char *new_key);
void index_remove(struct index *index, struct index_node *node); /* Even if it is not there. */

/* These return null if there is none. */
struct index_node *index_find(struct index *index, const char *key);
struct index_node *index_after(struct index *index, const char *key); /* "" for the first. */
struct index_node *index_next(struct index_node *node);
#endif
