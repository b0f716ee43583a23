#include "core/room/error.h"

static const struct {
    const char *code, *message;
} errors[CN_ERROR_COUNT] = {[CN_OK] = {"ok", "done"},
#define X(name, code, message) [CN_ERR_##name] = {code, message},
                            CN_ERRORS(X)
#undef X
};

const char *cn_error_code(enum cn_error error)
{
    return errors[error].code;
}

const char *cn_error_message(enum cn_error error)
{
    return errors[error].message;
}
