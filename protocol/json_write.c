#include "protocol/json_write.h"

#include <assert.h>
#include <cJSON.h>

void cn_json_put_digits(struct cn_buffer *out, int64_t number)
{
    char *at = cn_buffer_reserve(out, sizeof "-9223372036854775808");
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    if (number < 0) *at++ = '-';
    at++;
    for (uint64_t power = 10; rest >= power; power *= 10) at++;
    out->size = (size_t)(at - out->data);

    /* Two digits a step halves the chain of divisions. */
    for (; rest >= 100; rest /= 100) {
        unsigned pair = rest % 100;
        *--at = (char)('0' + pair % 10);
        *--at = (char)('0' + pair / 10);
    }
    *--at = (char)('0' + rest % 10);
    if (rest >= 10) *--at = (char)('0' + rest / 10);
}

void cn_json_put_string(struct cn_buffer *out, const char *text)
{
    /* An escape takes up to six bytes, and cJSON asks for five to spare. */
    size_t space = 6 * strlen(text) + sizeof "\"\"" + 5;
    char *at = cn_buffer_reserve(out, space);
    cJSON string = {.type = cJSON_String, .valuestring = (char *)text};
    bool printed = cJSON_PrintPreallocated(&string, at, (int)space, false);
    assert(printed);
    (void)printed;
    out->size += strlen(at);
}

void cn_json_put_seconds(struct cn_buffer *out, const char *key, uint32_t ms)
{
    cn_json_put_whole(out, key, ms / 1000);
    if (ms % 1000 == 0) return;
    cn_buffer_printf(out, ".%03u", (unsigned)(ms % 1000));
    while (out->data[out->size - 1] == '0') out->size--;
}
