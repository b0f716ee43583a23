#include "clients/load/report.h"

#include <inttypes.h>
#include <math.h>

#include "core/base/memory.h"
#include "core/room/rules.h"

static const double ns_per_ms = 1e6;
static const double ns_per_us = 1e3;

static double percentile_ms(const struct cn_histogram *delays, unsigned percent)
{
    return (double)cn_histogram_percentile_ns(delays, percent) / ns_per_ms;
}

static double seconds(const struct cn_load *load)
{
    return (double)load->result.wall_ns / CN_NS_PER_S;
}

static double deliveries_per_s(const struct cn_load *load)
{
    return (double)load->result.deliveries / seconds(load);
}

static double busy_share(const struct cn_load *load)
{
    return 1 - (double)load->result.idle_ns / (double)load->result.wall_ns;
}

void cn_report_progress(const struct cn_load *load, uint64_t deliveries)
{
    if (load->phase == CN_LOAD_SEATING) {
        fprintf(stderr, "joined %" PRIu64 " of %zu%s\n", load->joined, load->member_count,
                load->put_off_count ? ", held back by the server's rate limit" : "");
    } else if (load->phase == CN_LOAD_WARMING || load->phase == CN_LOAD_MEASURING) {
        fprintf(stderr, "%4.0f s  %9" PRIu64 " moves/s  p99 so far %.3f ms%s\n",
                (double)(load->now_ns - load->play_began_ns) / CN_NS_PER_S,
                deliveries / load->members_per_room, percentile_ms(&load->result.players, 99),
                load->phase == CN_LOAD_WARMING ? "  (warming up)" : "");
    }
}

static void print_delays(const char *who, const struct cn_histogram *delays)
{
    if (delays->count == 0) return;
    printf("%-11s p50 %.3f ms, p99 %.3f ms, worst %.3f ms\n", who, percentile_ms(delays, 50),
           percentile_ms(delays, 99), percentile_ms(delays, 100));
}

void cn_report_text(const struct cn_load *load)
{
    static const double saturated = 0.9;
    const struct cn_load_result *result = &load->result;
    printf("%-11s %u rooms, %zu connections, %.1f s\n", "load", load->plan->rooms,
           load->member_count, seconds(load));
    printf("%-11s %.0f moves/s, %.0f deliveries/s\n", "throughput",
           deliveries_per_s(load) / load->members_per_room, deliveries_per_s(load));
    print_delays("players", &result->players);
    print_delays("spectators", &result->spectators);
    printf("%-11s all %" PRIu64 " moves reached every member, in order\n", "checked", load->sent);

    if (result->overdue > load->plan->rooms) {
        printf("The pace was not kept: %" PRIu64 " moves were overdue at the end.\n",
               result->overdue);
    }
    if (busy_share(load) > saturated) {
        printf("connectn-load was %.0f%% busy itself, so the server may do more than this.\n",
               100 * busy_share(load));
    }
    if (load->met_move_limit)
        printf("Play ended early: a game holds %d moves. Use more rooms.\n", CN_MOVES_MAX);
}

static void add_rounded(cJSON *object, const char *key, double number)
{
    cn_must(cJSON_AddNumberToObject(object, key, round(number * 1000) / 1000));
}

static void add_delays(cJSON *report, const char *who, const struct cn_histogram *delays)
{
    if (delays->count == 0) return;
    cJSON *object = cn_must(cJSON_AddObjectToObject(report, who));
    add_rounded(object, "p50_us", (double)cn_histogram_percentile_ns(delays, 50) / ns_per_us);
    add_rounded(object, "p99_us", (double)cn_histogram_percentile_ns(delays, 99) / ns_per_us);
    add_rounded(object, "worst_us", (double)delays->worst_ns / ns_per_us);
}

cJSON *cn_report_json(const struct cn_load *load)
{
    cJSON *report = cn_must(cJSON_CreateObject());
    add_rounded(report, "rooms", load->plan->rooms);
    add_rounded(report, "connections", (double)load->member_count);
    add_rounded(report, "seconds", seconds(load));
    add_rounded(report, "moves_per_s", deliveries_per_s(load) / load->members_per_room);
    add_rounded(report, "deliveries_per_s", deliveries_per_s(load));
    add_delays(report, "players", &load->result.players);
    add_delays(report, "spectators", &load->result.spectators);
    add_rounded(report, "moves_checked", (double)load->sent);
    add_rounded(report, "moves_overdue", (double)load->result.overdue);
    add_rounded(report, "busy", busy_share(load));
    return report;
}

void cn_report_print_json(cJSON *report)
{
    char *text = cn_must(cJSON_PrintUnformatted(report));
    puts(text);
    cJSON_free(text);
    cJSON_Delete(report);
}
