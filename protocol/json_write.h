/* Compact JSON, appended to a buffer. cJSON writes the text. Numbers are written as digits, since
 * cJSON rounds the large ones and is 50 times slower.
 *
 * `key` is a literal, or null inside a list. */
#ifndef CN_PROTOCOL_JSON_WRITE_H
#define CN_PROTOCOL_JSON_WRITE_H
#include <stdint.h>

#include "core/base/buffer.h"

/* Forced, so that the lengths of literal keys are known when compiling. */
#define CN_INLINE [[gnu::always_inline]] static inline

constexpr size_t CN_DIGITS_MAX = sizeof "-9223372036854775808";

/* These three write to space that is already reserved, and return the end of what they wrote. */
char *cn_write_long_digits(char *at, uint64_t number);

CN_INLINE char *cn_write_digits(char *at, int64_t number)
{
    uint64_t size = number < 0 ? -(uint64_t)number : (uint64_t)number;
    *at = '-';
    at += number < 0;
    if (size >= 10) return cn_write_long_digits(at, size);
    *at = (char)('0' + size);
    return at + 1;
}

CN_INLINE char *cn_write_text(char *at, const char *text)
{
    return mempcpy(at, text, strlen(text));
}

CN_INLINE void cn_json_put_digits(struct cn_buffer *out, int64_t number)
{
    out->size =
        (size_t)(cn_write_digits(cn_buffer_reserve(out, CN_DIGITS_MAX), number) - out->data);
}

void cn_json_put_string(struct cn_buffer *out, const char *text);
void cn_json_put_seconds(struct cn_buffer *out, const char *key, uint32_t ms);

/* Begins a member or an item, after a comma if it is not the first. */
CN_INLINE void cn_json_put_key(struct cn_buffer *out, const char *key)
{
    size_t length = key ? strlen(key) : 0;
    char *at = cn_buffer_reserve(out, length + 4);
    if (at[-1] != '{' && at[-1] != '[') *at++ = ',';
    if (key) {
        *at++ = '"';
        at = __builtin_mempcpy(at, key, length);
        *at++ = '"';
        *at++ = ':';
    }
    out->size = (size_t)(at - out->data);
}

/* `json` is already JSON, or an opening bracket. */
CN_INLINE void cn_json_put_raw(struct cn_buffer *out, const char *key, const char *json)
{
    cn_json_put_key(out, key);
    cn_buffer_add(out, json, strlen(json));
}

CN_INLINE void cn_json_put_whole(struct cn_buffer *out, const char *key, int64_t number)
{
    cn_json_put_key(out, key);
    cn_json_put_digits(out, number);
}

CN_INLINE void cn_json_put_flag(struct cn_buffer *out, const char *key, bool flag)
{
    cn_json_put_key(out, key);
    if (flag)
        cn_buffer_add_text(out, "true");
    else
        cn_buffer_add_text(out, "false");
}

CN_INLINE void cn_json_put_text(struct cn_buffer *out, const char *key, const char *text)
{
    cn_json_put_key(out, key);
    cn_json_put_string(out, text);
}

/* For keywords and room names, whose alphabet has nothing to escape. */
CN_INLINE void cn_json_put_word(struct cn_buffer *out, const char *key, const char *word)
{
    cn_json_put_raw(out, key, "\"");
    cn_buffer_add_text(out, word);
    cn_buffer_add_text(out, "\"");
}

/* Opens an object with its `type`. */
CN_INLINE void cn_json_begin(struct cn_buffer *out, const char *type)
{
    cn_buffer_add_text(out, "{");
    cn_json_put_word(out, "type", type);
}
#endif
