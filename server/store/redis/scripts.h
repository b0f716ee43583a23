/* The scripts in lua/, built into the server. */
#ifndef SERVER_STORE_REDIS_SCRIPTS_H
#define SERVER_STORE_REDIS_SCRIPTS_H

enum redis_script {
    SCRIPT_COMMIT,
    SCRIPT_HEARTBEAT,
    SCRIPT_IMPORT,
    SCRIPT_LEAVE,
    SCRIPT_LIST,
    SCRIPT_MATCH,
    SCRIPT_READ,
    SCRIPT_COUNT,
};

extern const char *const redis_scripts[SCRIPT_COUNT]; /* Each begins with common.lua. */
#endif
