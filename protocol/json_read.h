/* Strict reading of JSON: cJSON parses, and this closes the gaps that it leaves. */
#ifndef CN_PROTOCOL_JSON_READ_H
#define CN_PROTOCOL_JSON_READ_H
#include <cJSON.h>

#include "protocol/framer.h"
#include "protocol/refusal.h"
#include "protocol/words.h"

/* Parses a line that holds one JSON value. The caller deletes `*tree`, which may be set even on a
 * refusal: a string with \u0000 is valid JSON, but cJSON cuts it short. */
[[nodiscard]] bool cn_json_parse(struct cn_span line, cJSON **tree, struct cn_refusal *refusal);

/* Sorts an object's members by key into `values`, which has a zeroed place for each of `keys`.
 * Nulls are left out. It refuses a repeated key, and one whose bit is not in `allowed`; `owner`
 * names the object in those messages. */
[[nodiscard]] bool cn_json_members(const cJSON *object, const char *owner,
                                   const struct cn_words *keys, unsigned allowed, cJSON **values,
                                   struct cn_refusal *refusal);

bool cn_json_is_whole(const cJSON *value);

/* These read a member of an object, and name its key if they refuse it. */
[[nodiscard]] bool cn_json_whole(const cJSON *value, int64_t min, int64_t max, int64_t *number,
                                 struct cn_refusal *refusal);
[[nodiscard]] bool cn_json_count(const cJSON *value, uint32_t min, uint32_t max, uint32_t *number,
                                 struct cn_refusal *refusal);
[[nodiscard]] bool cn_json_seconds(const cJSON *value, uint32_t min_ms, uint32_t *ms,
                                   struct cn_refusal *refusal);
[[nodiscard]] bool cn_json_flag(const cJSON *value, bool *flag, struct cn_refusal *refusal);
[[nodiscard]] bool cn_json_choice(const cJSON *value, const struct cn_words *words, int *index,
                                  struct cn_refusal *refusal);
#endif
