#include "clients/flags.h"

#include <inttypes.h>

#include "protocol/text.h"

int64_t cn_flag_whole(const struct argp_state *state, const char *flag, const char *text,
                      int64_t min, int64_t max)
{
    int64_t number;
    if (!cn_text_to_whole(text, min, max, &number))
        argp_error(state, "%s must be a whole number from %" PRId64 " to %" PRId64 ", not %s", flag,
                   min, max, cn_text_quote(text).text);
    return number;
}
