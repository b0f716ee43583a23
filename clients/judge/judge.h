/* The judge as a state machine: bytes in, a verdict a move out. No I/O. */
#ifndef CN_CLIENTS_JUDGE_JUDGE_H
#define CN_CLIENTS_JUDGE_JUDGE_H
#include <stddef.h>
#include <stdint.h>

enum cn_judge_diagonals { CN_JUDGE_BY_HEADER, CN_JUDGE_DIAGONALS, CN_JUDGE_NO_DIAGONALS };

enum cn_judge_status { CN_JUDGE_HUNGRY, CN_JUDGE_DONE, CN_JUDGE_BAD_INPUT, CN_JUDGE_NO_MEMORY };

struct cn_verdicts {
    const char *text; /* Lines of "true" and "false", good until the next feed. */
    size_t bytes;
};

struct cn_judge;

/* `seed` is as for cn_board_create_shaped(). Returns null if memory ran out. */
struct cn_judge *cn_judge_create(enum cn_judge_diagonals diagonals, uint64_t seed);
void cn_judge_destroy(struct cn_judge *judge); /* Accepts null. */

/* Where to put more input, and how much fits. */
char *cn_judge_space(struct cn_judge *judge, size_t *bytes_max);

/* Judges every line that the bytes put there complete; 0 bytes is the end of the input. `verdicts`
 * covers the moves before any fault. Go on only after CN_JUDGE_HUNGRY. */
enum cn_judge_status cn_judge_feed(struct cn_judge *judge, size_t bytes,
                                   struct cn_verdicts *verdicts);

/* After a fault, its line and cause, in printable ASCII. */
const char *cn_judge_error(const struct cn_judge *judge);
#endif
