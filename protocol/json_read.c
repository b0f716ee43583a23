#include "protocol/json_read.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>

#include "core/room/rules.h"
#include "protocol/scan.h"
#include "protocol/text.h"

/* False for a line that needs a closer look, which most do not. */
static bool is_plain_ascii(struct cn_span line)
{
    if (line.size < sizeof(uint64_t)) return false;
    size_t last = line.size - sizeof(uint64_t);
    for (size_t i = 0;; i += sizeof(uint64_t)) {
        uint64_t word = cn_scan_load(line.data + CN_MIN(i, last));
        if (cn_scan_has_unprintable(word) || cn_scan_has_byte(word, '\\')) return false;
        if (i >= last) return true;
    }
}

static bool is_hex4(const char *text, size_t size)
{
    for (size_t i = 0; i < 4; i++)
        if (i >= size || !isxdigit((unsigned char)text[i])) return false;
    return true;
}

/* Finds what cJSON would let through or silently cut. */
static bool check_bytes(struct cn_span line, bool *has_nul, struct cn_refusal *refusal)
{
    if (!cn_text_is_utf8(line.data, line.size))
        return cn_refuse_saying(refusal, CN_ERR_BAD_JSON, "the line is not UTF-8: send it as that");
    for (size_t i = 0; i < line.size; i++) {
        char byte = line.data[i];
        if (byte == '\0')
            return cn_refuse_saying(refusal, CN_ERR_BAD_JSON,
                                    "the line holds a zero byte, as UTF-16 does: send UTF-8");
        if ((uint8_t)byte < ' ' && byte != '\t' && byte != '\r' && byte != '\n') {
            return cn_refuse_saying(refusal, CN_ERR_BAD_JSON,
                                    "the line holds the control character 0x%02x: take it out, or "
                                    "type help",
                                    byte);
        }
        if (byte != '\\') continue;
        i++;
        if (i == line.size || line.data[i] != 'u') continue;
        if (!is_hex4(line.data + i + 1, line.size - i - 1))
            return cn_refuse_saying(refusal, CN_ERR_BAD_JSON, "\\u needs four hex digits after it");
        *has_nul |= memcmp(line.data + i + 1, "0000", 4) == 0;
    }
    return true;
}

bool cn_json_parse(struct cn_span line, cJSON **tree, struct cn_refusal *refusal)
{
    *tree = nullptr;
    bool has_nul = false;
    if (!is_plain_ascii(line) && !check_bytes(line, &has_nul, refusal)) return false;

    const char *rest = line.data, *end = line.data + line.size;
    cJSON *parsed = cJSON_ParseWithLengthOpts(line.data, line.size, &rest, false);
    if (!parsed) {
        return cn_refuse_saying(refusal, CN_ERR_BAD_JSON,
                                "the line is not JSON, from about byte %td: send one JSON object a "
                                "line, or type help",
                                rest - line.data + 1);
    }
    while (rest < end && (uint8_t)*rest <= ' ') rest++;
    if (rest < end) {
        cJSON_Delete(parsed);
        return cn_refuse_saying(
            refusal, CN_ERR_BAD_JSON,
            "more follows the JSON value, from byte %td: send one object a line",
            rest - line.data + 1);
    }
    *tree = parsed;
    return !has_nul ||
           cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "no string may hold \\u0000: take it out");
}

static bool refuse_key(const char *key, const char *owner, const struct cn_words *keys,
                       unsigned allowed, struct cn_refusal *refusal)
{
    struct cn_buffer known = {};
    cn_words_join(&known, keys, allowed);
    cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "unknown key %s in %s: use %s",
                     cn_text_quote(key).text, owner, cn_buffer_text(&known));
    cn_buffer_finish(&known);
    return false;
}

bool cn_json_members(const cJSON *object, const char *owner, const struct cn_words *keys,
                     unsigned allowed, cJSON **values, struct cn_refusal *refusal)
{
    if (!cJSON_IsObject(object))
        return cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "%s must be a JSON object", owner);
    unsigned seen = 0;
    for (cJSON *member = object->child; member; member = member->next) {
        int key = cn_words_find(keys, member->string);
        if (key < 0 || !(allowed & 1U << key))
            return refuse_key(member->string, owner, keys, allowed, refusal);
        if (seen & 1U << key) {
            return cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST,
                                    "the key '%s' is repeated in %s: give it once", keys->list[key],
                                    owner);
        }
        seen |= 1U << key;
        if (!cJSON_IsNull(member)) values[key] = member;
    }
    return true;
}

bool cn_json_is_whole(const cJSON *value)
{
    return cJSON_IsNumber(value) && value->valuedouble == trunc(value->valuedouble);
}

bool cn_json_whole(const cJSON *value, int64_t min, int64_t max, int64_t *number,
                   struct cn_refusal *refusal)
{
    if (!cn_json_is_whole(value) || value->valuedouble < (double)min ||
        value->valuedouble > (double)max) {
        return cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST,
                                "%s must be a whole number from %" PRId64 " to %" PRId64,
                                value->string, min, max);
    }
    *number = (int64_t)value->valuedouble;
    return true;
}

bool cn_json_count(const cJSON *value, uint32_t min, uint32_t max, uint32_t *number,
                   struct cn_refusal *refusal)
{
    int64_t whole = 0;
    if (!cn_json_whole(value, min, max, &whole, refusal)) return false;
    *number = (uint32_t)whole;
    return true;
}

bool cn_json_seconds(const cJSON *value, uint32_t min_ms, uint32_t *ms, struct cn_refusal *refusal)
{
    double rounded_ms = round(value->valuedouble * 1000);
    if (!cJSON_IsNumber(value) || value->valuedouble < 0 || rounded_ms < min_ms ||
        rounded_ms > CN_WEEK_MS) {
        return cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST,
                                "%s must be a number of seconds from %g to %d (a week)",
                                value->string, min_ms / 1000.0, CN_WEEK_MS / 1000);
    }
    *ms = (uint32_t)rounded_ms;
    return true;
}

bool cn_json_flag(const cJSON *value, bool *flag, struct cn_refusal *refusal)
{
    *flag = cJSON_IsTrue(value);
    return cJSON_IsBool(value) ||
           cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "%s must be true or false", value->string);
}

bool cn_json_choice(const cJSON *value, const struct cn_words *words, int *index,
                    struct cn_refusal *refusal)
{
    *index = cJSON_IsString(value) ? cn_words_find(words, value->valuestring) : -1;
    if (*index >= 0) return true;

    struct cn_buffer known = {};
    cn_words_join(&known, words, ~0U);
    cn_refuse_saying(refusal, CN_ERR_BAD_REQUEST, "%s must be %s", value->string,
                     cn_buffer_text(&known));
    cn_buffer_finish(&known);
    return false;
}
