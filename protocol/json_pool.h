/* A free list for cJSON's small blocks. A move's request takes six, and from malloc() they cost
 * as much as parsing it. */
#ifndef CN_PROTOCOL_JSON_POOL_H
#define CN_PROTOCOL_JSON_POOL_H

/* For a program that uses cJSON on one thread only. Call it before any other use. */
void cn_json_use_pool();
#endif
