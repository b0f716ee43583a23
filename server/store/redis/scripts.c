#include "server/store/redis/scripts.h"

/* clang-format off */
const char *const redis_scripts[SCRIPT_COUNT] = {
    [SCRIPT_COMMIT] = (const char[]){
        #embed "lua/common.lua" suffix(,)
        #embed "lua/commit.lua" suffix(, '\0')
    },
    [SCRIPT_HEARTBEAT] = (const char[]){
        #embed "lua/common.lua" suffix(,)
        #embed "lua/heartbeat.lua" suffix(, '\0')
    },
    [SCRIPT_IMPORT] = (const char[]){
        #embed "lua/common.lua" suffix(,)
        #embed "lua/import.lua" suffix(, '\0')
    },
    [SCRIPT_LEAVE] = (const char[]){
        #embed "lua/common.lua" suffix(,)
        #embed "lua/leave.lua" suffix(, '\0')
    },
    [SCRIPT_LIST] = (const char[]){
        #embed "lua/common.lua" suffix(,)
        #embed "lua/list.lua" suffix(, '\0')
    },
    [SCRIPT_MATCH] = (const char[]){
        #embed "lua/common.lua" suffix(,)
        #embed "lua/match.lua" suffix(, '\0')
    },
    [SCRIPT_READ] = (const char[]){
        #embed "lua/common.lua" suffix(,)
        #embed "lua/read.lua" suffix(, '\0')
    },
};
/* clang-format on */
