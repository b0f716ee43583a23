/* The wire formats of the servers that ConnectN is measured against. Each trusts its server. */
#ifndef CN_TESTS_BENCH_NET_PEERS_H
#define CN_TESTS_BENCH_NET_PEERS_H
#include "clients/load/dialect.h"

extern const struct cn_dialect redis_dialect, durable_redis_dialect, nats_dialect;
extern const struct cn_dialect colyseus_dialect, boardgameio_dialect;
#endif
