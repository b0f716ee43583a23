/* What the arena tells people: progress on stderr, and results on stdout. */
#ifndef CN_CLIENTS_ARENA_REPORT_H
#define CN_CLIENTS_ARENA_REPORT_H
#include "clients/arena/tournament.h"

/* Zeroed, nothing has been shown. */
struct cn_progress {
    double shown_at_seconds;
    uint64_t shown_tenths;
    bool is_on_screen;
};

void cn_report_plan(const struct cn_tournament *tournament);

/* A terminal gets a bar that is redrawn. Anything else gets a line at each tenth of the way. */
void cn_report_progress(struct cn_progress *progress, const struct cn_tournament *tournament,
                        double seconds);
void cn_report_erase_progress(struct cn_progress *progress);

/* Explains a game that has just been scored, if it is the first that its loser lost that way. */
void cn_report_mishap(struct cn_progress *progress, const struct cn_tournament *tournament,
                      const struct cn_game *game);

void cn_report_results(const struct cn_tournament *tournament, double seconds);

/* Appends how a process ended: "exit status 1", or "signal 11 (Segmentation fault)". */
void cn_describe_exit(struct cn_buffer *out, int wait_status);
#endif
