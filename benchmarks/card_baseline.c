/* The worth of solitaire Yahtzee with the free joker, by plain scalar backward induction. */
#include <stdio.h>
#include <string.h>

enum { KEEPS = 462, THROWS = 252, BOXES = 13, YAHTZEE = 11, BONUS_AT = 63 };

static int counts[KEEPS][6], kept, first_throw;
static int points[THROWS][BOXES], alike[THROWS];
static int results[KEEPS], result[KEEPS][THROWS], parts[THROWS], part[THROWS][32];
static double chance[KEEPS][THROWS], worth[1 << BOXES][2][BONUS_AT + 1];
static char occurs[64][BONUS_AT + 1]; /* by the open upper boxes */

static void list_keeps(int *some, int face, int left) {
    if (face == 5) {
        some[5] = left;
        memcpy(counts[kept++], some, sizeof counts[0]);
        return;
    }
    for (some[face] = 0; some[face] <= left; some[face]++) list_keeps(some, face + 1, left - some[face]);
}

static void list_results(void) {
    static const int factorial[] = {1, 1, 2, 6, 24, 120};
    for (int k = 0; k < KEEPS; k++)
        for (int t = 0; t < THROWS; t++) {
            double p = 1;
            int rolled = 0;
            for (int f = 0; f < 6 && p; f++) {
                int more = counts[first_throw + t][f] - counts[k][f];
                p = more < 0 ? 0 : p / factorial[more];
                for (; more > 0; more--) p = p * ++rolled / 6;
            }
            if (!p) continue;
            chance[k][results[k]] = p;
            result[k][results[k]++] = t;
            part[t][parts[t]++] = k;
        }
}

static void list_points(void) {
    for (int t = 0; t < THROWS; t++) {
        int *own = counts[first_throw + t], sum = 0, most = 0, pair = 0, run = 0, longest = 0;
        for (int f = 0; f < 6; f++) {
            sum += points[t][f] = own[f] * (f + 1);
            if (own[f] > most) most = own[f];
            if (own[f] == 5) alike[t] = f + 1;
            pair |= own[f] == 2;
            run = own[f] ? run + 1 : 0;
            if (run > longest) longest = run;
        }
        int lower[] = {sum * (most >= 3), sum * (most >= 4), 25 * (most == 3 && pair),
                       30 * (longest >= 4), 40 * (longest == 5), 50 * (most == 5), sum};
        memcpy(points[t] + 6, lower, sizeof lower);
    }
}

static double best_box(int open, int earns, int upper, int t) {
    static const int as_joker[BOXES] = {[8] = 25, 30, 40};
    int is_joker = alike[t] && !(open >> YAHTZEE & 1) && !(open >> (alike[t] - 1) & 1);
    double best = 0;
    for (int box = 0; box < BOXES; box++) {
        if (!(open >> box & 1)) continue;
        int got = is_joker && as_joker[box] ? as_joker[box] : points[t][box];
        int after = box < 6 ? upper + got : upper;
        if (after > BONUS_AT) after = BONUS_AT;
        double value = got + 35 * (upper < after && after == BONUS_AT) + 100 * (earns && alike[t]) +
                       worth[open ^ 1 << box][earns || (box == YAHTZEE && got)][after];
        if (value > best) best = value;
    }
    return best;
}

static double mean_after(int k, const double *value) {
    double mean = 0;
    for (int at = 0; at < results[k]; at++) mean += chance[k][at] * value[result[k][at]];
    return mean;
}

static double turn(int open, int earns, int upper) {
    double value[THROWS], mean[KEEPS];
    for (int t = 0; t < THROWS; t++) value[t] = best_box(open, earns, upper, t);
    for (int roll = 0; roll < 2; roll++) {
        for (int k = 0; k < KEEPS; k++) mean[k] = mean_after(k, value);
        for (int t = 0; t < THROWS; t++) {
            double best = 0;
            for (int at = 0; at < parts[t]; at++) best = mean[part[t][at]] > best ? mean[part[t][at]] : best;
            value[t] = best;
        }
    }
    return mean_after(0, value);
}

int main(void) {
    int some[6];
    for (int dice = 0; dice <= 5; dice++) first_throw = kept, list_keeps(some, 0, dice);
    list_results();
    list_points();
    occurs[63][0] = 1;
    for (int open = 63; open; open--)
        for (int upper = 0; upper <= BONUS_AT; upper++)
            for (int face = 1; face <= 6 && occurs[open][upper]; face++)
                for (int count = 0; count <= 5 && open >> (face - 1) & 1; count++) {
                    int after = upper + count * face;
                    occurs[open ^ 1 << (face - 1)][after > BONUS_AT ? BONUS_AT : after] = 1;
                }
    for (int open = 1; open < 1 << BOXES; open++)
        for (int earns = 0; earns <= !(open >> YAHTZEE & 1); earns++)
            for (int upper = 0; upper <= BONUS_AT; upper++)
                if (occurs[open & 63][upper]) worth[open][earns][upper] = turn(open, earns, upper);
    printf("%.9f\n", worth[(1 << BOXES) - 1][0][0]);
}
