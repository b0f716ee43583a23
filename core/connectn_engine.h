/* libconnectn's opponent: a search that plays on any board, against any number of players. */
#ifndef CONNECTN_ENGINE_H
#define CONNECTN_ENGINE_H
#include "connectn.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A search with no level plays as normal. */
enum cn_level { CN_LEVEL_NONE, CN_LEVEL_EASY, CN_LEVEL_NORMAL, CN_LEVEL_HARD };

struct cn_search {
    enum cn_level level;
    const uint32_t *players; /* Those still in the game, in turn order, the mover first. */
    uint32_t player_count;   /* At least 2. */
    uint64_t seed;           /* The same seed, position and budget give the same move. */
    /* The work allowed, counted in positions so that it repeats: about what one core of a current
     * machine does in this many milliseconds. */
    uint32_t budget_ms;
    /* Optional, and asked at least once a millisecond. True ends the search with the best move so
     * far, which is how a caller keeps a deadline on a slow or busy machine. */
    bool (*should_stop)(void *context);
    void *context;
};

/* A search's working memory. One serves any number of games, on one thread at a time. */
struct cn_engine;

CN_API struct cn_engine *cn_engine_create(void);         /* Returns NULL when out of memory. */
CN_API void cn_engine_destroy(struct cn_engine *engine); /* Accepts NULL. */

/* Picks a column for `search->players[0]`. It tries moves on `board`, and leaves it as it was.
 * Returns false if there is no legal move, or fewer than two players. */
CN_API bool cn_engine_choose(struct cn_engine *engine, struct cn_board *board,
                             const struct cn_search *search, int64_t *col);

#ifdef __cplusplus
}
#endif
#endif
