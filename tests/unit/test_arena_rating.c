/* The worked values are those of fastchess (github.com/Disservin/fastchess), in elo_test.cpp and
 * sprt_test.cpp under app/tests. It counts a win and a loss apart from two draws; here they add. */
#include <math.h>
#include <stdlib.h>

#include "clients/arena/rating.h"
#include "core/base/memory.h"
#include "tests/unit/unit.h"

static const struct {
    struct cn_pairs pairs;
    double elo, error;
} worked_ratings[] = {
    {{{34, 54, 31 + 32, 64, 75}}, 55.58, 27.65},
    {{{332, 433, 457 + 41, 333, 334}}, -8.64, 10.33},
    {{{7895, 8757, 5485 + 200, 568, 9999}}, -21.04, 2.95},
};

START_TEST(elo_agrees_with_fastchess)
{
    struct cn_rating rating = cn_rate(&worked_ratings[_i].pairs);
    double error = worked_ratings[_i].error;
    ck_assert_double_eq_tol(rating.elo, worked_ratings[_i].elo, 0.01);
    ck_assert_double_eq_tol((rating.high - rating.low) / 2, error, error / 100);
}
END_TEST

static const struct {
    struct cn_pairs pairs;
    struct cn_sprt sprt;
    double llr;
} worked_tests[] = {
    {{{223, 9863, 20279 + 1000, 10037, 246}}, {0.5, 2.5}, -3.07},
    {{{871, 26175, 55003 + 980, 26678, 821}}, {0, 2}, -4.98},
    /* Its cases for single games, which are samples of three of the five outcomes. */
    {{{21184, 0, 40708, 0, 21404}}, {0.5, 2.5}, -1.57},
    {{{57030, 0, 106593, 0, 57433}}, {0, 2}, -2.59},
};

START_TEST(sprt_agrees_with_fastchess)
{
    double llr = cn_sprt_llr(&worked_tests[_i].sprt, &worked_tests[_i].pairs);
    ck_assert_double_eq_tol(llr, worked_tests[_i].llr, 0.01);
}
END_TEST

START_TEST(a_perfect_score_is_bounded_on_one_side)
{
    struct cn_rating won = cn_rate(&(struct cn_pairs){{0, 0, 0, 0, 10}});
    struct cn_rating lost = cn_rate(&(struct cn_pairs){{10, 0, 0, 0, 0}});
    struct cn_rating nearly = cn_rate(&(struct cn_pairs){{0, 0, 0, 1, 9}});
    double lowest_score = exp(-1.959964 * 1.959964 / 2 / 10);
    ck_assert_double_eq_tol(won.low, 400 * log10(lowest_score / (1 - lowest_score)), 0.01);
    ck_assert(isfinite(won.elo) && won.elo > nearly.elo && won.low > nearly.low);
    ck_assert(won.high == INFINITY && lost.low == -INFINITY && isfinite(nearly.high));
    ck_assert_double_eq_tol(lost.elo, -won.elo, 1e-6);
    ck_assert_double_eq_tol(lost.high, -won.low, 1e-6);
}
END_TEST

START_TEST(few_games_prove_little)
{
    struct cn_rating none = cn_rate(&(struct cn_pairs){{}});
    ck_assert(none.elo == 0 && none.low == -INFINITY && none.high == INFINITY);
    ck_assert_double_lt(cn_rate(&(struct cn_pairs){{0, 0, 0, 0, 1}}).low, 0);
    ck_assert_double_gt(cn_rate(&(struct cn_pairs){{0, 0, 5, 0, 0}}).high, 100);
    ck_assert_double_eq(cn_sprt_llr(&(struct cn_sprt){0, 20}, &(struct cn_pairs){{}}), 0);
}
END_TEST

START_TEST(sprt_decides_scores_that_never_vary)
{
    const struct cn_sprt sprt = {0, 20};
    /* Each pair won is worth ln(0.52875 / 0.5), so 53 of them pass ln(19). */
    ck_assert_int_eq(cn_sprt_verdict(cn_sprt_llr(&sprt, &(struct cn_pairs){{0, 0, 0, 0, 52}})),
                     CN_UNDECIDED);
    ck_assert_int_eq(cn_sprt_verdict(cn_sprt_llr(&sprt, &(struct cn_pairs){{0, 0, 0, 0, 53}})),
                     CN_ACCEPT_H1);
    ck_assert_int_eq(cn_sprt_verdict(cn_sprt_llr(&sprt, &(struct cn_pairs){{53, 0, 0, 0, 0}})),
                     CN_ACCEPT_H0);
    ck_assert_int_eq(cn_sprt_verdict(cn_sprt_llr(&sprt, &(struct cn_pairs){{0, 0, 53, 0, 0}})),
                     CN_ACCEPT_H0);
}
END_TEST

/* Two games in which the opening favours one side by 30 points in a hundred. */
static void play_pair(struct cn_pairs *pairs, double elo, unsigned short dice[3])
{
    double score = 1 / (1 + pow(10, -elo / 400));
    int wins = (erand48(dice) < score + 0.3) + (erand48(dice) < score - 0.3);
    pairs->count[2 * wins]++;
}

START_TEST(the_interval_holds_the_truth_19_times_in_20)
{
    unsigned short dice[3] = {1, 2, 3};
    int held = 0;
    for (int trial = 0; trial < 2000; trial++) {
        struct cn_pairs pairs = {};
        for (int i = 0; i < 50; i++) play_pair(&pairs, 60, dice);
        struct cn_rating rating = cn_rate(&pairs);
        held += rating.low <= 60 && 60 <= rating.high;
    }
    ck_assert_double_eq_tol(held / 2000.0, 0.95, 0.02);
}
END_TEST

START_TEST(sprt_errs_about_once_in_20)
{
    const struct cn_sprt sprt = {0, 50};
    unsigned short dice[3] = {4, 5, 6};
    int wrong = 0;
    for (int trial = 0; trial < 600; trial++) {
        struct cn_pairs pairs = {};
        enum cn_verdict verdict;
        while (!(verdict = cn_sprt_verdict(cn_sprt_llr(&sprt, &pairs))))
            play_pair(&pairs, _i ? sprt.elo1 : sprt.elo0, dice);
        wrong += verdict != (_i ? CN_ACCEPT_H1 : CN_ACCEPT_H0);
    }
    ck_assert_double_eq_tol(wrong / 600.0, 0.045, 0.025);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, elo_agrees_with_fastchess, 0, CN_COUNT_OF(worked_ratings));
    tcase_add_loop_test(tests, sprt_agrees_with_fastchess, 0, CN_COUNT_OF(worked_tests));
    tcase_add_test(tests, a_perfect_score_is_bounded_on_one_side);
    tcase_add_test(tests, few_games_prove_little);
    tcase_add_test(tests, sprt_decides_scores_that_never_vary);
    tcase_add_test(tests, the_interval_holds_the_truth_19_times_in_20);
    tcase_add_loop_test(tests, sprt_errs_about_once_in_20, 0, 2);
}
