/* Which parts of a board a view shows. */
#ifndef CN_CORE_ENGINE_PATCHES_H
#define CN_CORE_ENGINE_PATCHES_H
#include "core/engine/foci.h"
#include "core/engine/tactics.h"

constexpr int CN_PATCHES_MAX = 3;
constexpr int CN_PATCH_COLS_MAX = 32; /* For the first patch. The others share as many again. */

/* CN_VIEW_ROWS rows, or as many as are left, of some columns. */
struct cn_patch {
    struct cn_col_span span;
    uint32_t first_row;
    int first_col; /* In the view. */
};

/* Frames the open column, and then the foci that lie outside. Returns how many patches
 * it made. They share no column, and the first has a cell that can be played. */
int cn_patches_choose(const struct cn_board *board, const struct cn_foci *foci,
                      struct cn_patch *patches);

static inline int cn_patch_cols(const struct cn_patch *patch)
{
    return (int)(patch->span.last - patch->span.first) + 1;
}
#endif
