/* A room as it stands, for one person: who is playing, and what to type next. */
#ifndef CN_PROTOCOL_TYPED_SCENE_H
#define CN_PROTOCOL_TYPED_SCENE_H
#include "core/room/room.h"
#include "protocol/typed/screen.h"

struct cn_scene {
    const struct cn_room *room;
    int64_t now_ms;
    uint32_t viewer;   /* 0 for a spectator. */
    bool is_elsewhere; /* The viewer's commands go to another room. */
    bool is_parting;   /* The viewer will type no more. */
};

/* Such as "(O) bob", or "(X) You". `name` may be null, if it is no longer known. */
struct cn_phrase cn_scene_name(const struct cn_scene *scene, uint32_t player, const char *name);

/* The same, for whoever had that seat at event `seq`. */
struct cn_phrase cn_scene_player(const struct cn_scene *scene, uint32_t player, uint64_t seq);

/* A sentence, such as "(O) bob wins on time." */
struct cn_phrase cn_scene_result(const struct cn_scene *scene, uint32_t winner,
                                 enum cn_reason reason, uint64_t seq);

/* Marks, names and clocks, in at most `lines_max` lines. Those who matter most come first. */
void cn_scene_list_players(const struct cn_scene *scene, struct cn_screen *screen,
                           size_t lines_max);

void cn_scene_prompt(const struct cn_scene *scene, struct cn_screen *screen);

/* For a viewer who hangs up: how to come back, if the seat will be held. */
void cn_scene_part(const struct cn_scene *scene, const char *token, struct cn_screen *screen);

void cn_explain_inviting(struct cn_screen *screen, const struct cn_charter *charter);
void cn_explain_resuming(struct cn_screen *screen, const struct cn_charter *charter,
                         const char *token);
#endif
