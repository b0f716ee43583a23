/* Lets commands name ConnectN's programs, whether they are installed or only built. */
#ifndef CN_CLIENTS_ARENA_SEARCH_PATH_H
#define CN_CLIENTS_ARENA_SEARCH_PATH_H

/* Each returns "PATH=...", which the caller frees. */

/* The server that came with this arena is found first. */
char *cn_search_path_for_server();

/* An installed arena's folder comes last, since it may also hold, say, another python3. */
char *cn_search_path_for_bots();
#endif
