/* --import: copies a single server's games into Redis. */
#ifndef SERVER_STORE_REDIS_IMPORT_H
#define SERVER_STORE_REDIS_IMPORT_H
#include <stdint.h>

/* Copies every room in the SQLite file at `path`, live or closed, that Redis lacks, and prints a
 * count. Returns whether all are now there. The rest is as for redis_store_create(). */
bool redis_import(const char *path, const char *url, bool accepts_risk, int64_t keep_ms);
#endif
