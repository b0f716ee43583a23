#include "clients/arena/rating.h"

#include <math.h>

constexpr int HALVINGS = 48;

/* A 95% interval holds the scores whose misfit is under 1.96^2 / 2 (Wilks's theorem). */
static const double misfit_at_95_percent = 1.9207294103470613;

static double score_of_outcome(int outcome)
{
    return outcome / (CN_PAIR_OUTCOMES - 1.0);
}

static double score_of_elo(double elo)
{
    return 1 / (1 + pow(10, -elo / 400));
}

static double elo_of_score(double score)
{
    return 400 * log10(score / (1 - score));
}

/* The log-likelihood that is lost by insisting that the true mean is `score`, within (0, 1).
 * The likeliest odds with that mean are the observed ones, each divided by
 * 1 + tilt * (outcome - score), at the tilt that makes the sum below greatest. */
static double misfit(const struct cn_pairs *pairs, double score)
{
    double low = -1 / (1 - score), high = 1 / score, tilt = 0;
    for (int step = 0; step < HALVINGS; step++) {
        tilt = (low + high) / 2;
        double slope = 0;
        for (int i = 0; i < CN_PAIR_OUTCOMES; i++) {
            double gap = score_of_outcome(i) - score;
            if (pairs->count[i] > 0) slope += pairs->count[i] * gap / (1 + tilt * gap);
        }
        *(slope > 0 ? &low : &high) = tilt;
    }
    double sum = 0;
    for (int i = 0; i < CN_PAIR_OUTCOMES; i++)
        if (pairs->count[i] > 0)
            sum += pairs->count[i] * log1p(tilt * (score_of_outcome(i) - score));
    return sum;
}

/* The end of the interval that lies between the observed score and 0 or 1. */
static double interval_end(const struct cn_pairs *pairs, double inside, double outside)
{
    for (int step = 0; step < HALVINGS && inside != outside; step++) {
        double middle = (inside + outside) / 2;
        *(misfit(pairs, middle) < misfit_at_95_percent ? &inside : &outside) = middle;
    }
    return elo_of_score(inside);
}

struct cn_rating cn_rate(const struct cn_pairs *pairs)
{
    double games = 0, points = 0;
    for (int i = 0; i < CN_PAIR_OUTCOMES; i++) {
        games += 2 * pairs->count[i];
        points += 2 * pairs->count[i] * score_of_outcome(i);
    }
    if (games == 0) return (struct cn_rating){0, -INFINITY, INFINITY};
    return (struct cn_rating){
        .elo = elo_of_score(fmin(fmax(points, 0.25), games - 0.25) / games),
        .low = interval_end(pairs, points / games, 0),
        .high = interval_end(pairs, points / games, 1),
    };
}

double cn_sprt_llr(const struct cn_sprt *sprt, const struct cn_pairs *pairs)
{
    return misfit(pairs, score_of_elo(sprt->elo0)) - misfit(pairs, score_of_elo(sprt->elo1));
}

enum cn_verdict cn_sprt_verdict(double llr)
{
    if (llr >= CN_SPRT_BOUND) return CN_ACCEPT_H1;
    return llr <= -CN_SPRT_BOUND ? CN_ACCEPT_H0 : CN_UNDECIDED;
}
