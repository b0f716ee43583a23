/* Elo, its error bars and the sequential test.
 *
 * The two games of an opening are not independent, so the unit is the pair, which scores 0, 1/4,
 * 1/2, 3/4 or 1 (the "pentanomial" model). The interval and the test both come from the exact
 * likelihood of those five counts, so they hold at scores of 0% and 100% too. */
#ifndef CN_CLIENTS_ARENA_RATING_H
#define CN_CLIENTS_ARENA_RATING_H

constexpr int CN_PAIR_OUTCOMES = 5;

/* How many pairs brought 0 to 4 half points. A game without its partner counts as half a pair. */
struct cn_pairs {
    double count[CN_PAIR_OUTCOMES];
};

struct cn_rating {
    double elo;       /* Always finite: a perfect score counts as a quarter point less. */
    double low, high; /* The 95% interval. An end that the games cannot bound is infinite. */
};

struct cn_rating cn_rate(const struct cn_pairs *pairs);

/* Is the first bot stronger by `elo1`, or only by `elo0`? Each error has a chance of 5%. */
struct cn_sprt {
    double elo0, elo1;
};

enum cn_verdict { CN_UNDECIDED, CN_ACCEPT_H0, CN_ACCEPT_H1 };

/* The log-likelihood ratio decides once it is this far from 0: ln(0.95 / 0.05). */
constexpr double CN_SPRT_BOUND = 2.9444389791664403;

double cn_sprt_llr(const struct cn_sprt *sprt, const struct cn_pairs *pairs);
enum cn_verdict cn_sprt_verdict(double llr);
#endif
