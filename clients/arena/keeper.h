/* A keeper is a small process that runs one command at a time for the arena, and sees to it that
 * nothing the command started outlives it, or the arena. It adopts the command's orphans, so that
 * even a daemon is found, and it has a session of its own, so that what kills the arena spares it.
 *
 * It talks over a packet socket:
 *   - A packet of strings, each with its NUL, is a command and then NAME=VALUE for its environment.
 *   - A packet of one byte stops the command, if it is still running.
 *   - Once the command and all that it started are gone, the keeper sends its wait status, an int.
 *   - When the socket closes, as it does however the arena ends, the keeper clears up and exits. */
#ifndef CN_CLIENTS_ARENA_KEEPER_H
#define CN_CLIENTS_ARENA_KEEPER_H

/* Becomes a keeper, in a child just forked. Commands get `stderr_fd`, and no input or output. */
[[noreturn]] void cn_keeper_main(int control_fd, int stderr_fd);
#endif
