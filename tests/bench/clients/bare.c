/* The floor: the same moves as library.c, with no JSON parser, board or reconnection. */
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long number_after(const char *line, const char *key)
{
    const char *found = strstr(line, key);
    return found ? strtol(found + strlen(key), nullptr, 10) : 0;
}

int main(int argc, char **argv)
{
    const char *port = getenv("CONNECTN_PORT"), *room = getenv("CONNECTN_ROOM");
    if (argc != 2 || !port || !room) return EXIT_FAILURE;
    struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)strtoul(port, nullptr, 10)),
        .sin_addr.s_addr = htonl(INADDR_LOOPBACK),
    };
    int server = socket(AF_INET, SOCK_STREAM, 0);
    if (server < 0 || connect(server, (struct sockaddr *)&address, sizeof address) != 0)
        return EXIT_FAILURE;
    setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    dprintf(server, "{\"type\":\"join\",\"room\":\"%s\"}\n", room);

    FILE *input = fdopen(server, "r");
    if (!input) return EXIT_FAILURE;
    long games = strtol(argv[1], nullptr, 10), me = -1;
    for (char line[1024]; fgets(line, sizeof line, input);) {
        if (me < 0 && strstr(line, "\"token\"")) me = number_after(line, "\"player\":");
        if (number_after(line, "\"next\":") == me) {
            dprintf(server, "{\"type\":\"insert\",\"col\":%ld}\n",
                    number_after(line, "\"ply\":") % 7);
        } else if (strstr(line, "\"type\":\"end\"")) {
            if (--games == 0) break;
            dprintf(server, "{\"type\":\"offer\",\"what\":\"rematch\"}\n");
        }
    }
    fclose(input);
    return games == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
