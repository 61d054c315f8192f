/* The speed baseline: plain C, one trial at a time. Build with cc -O3 -march=native.

   usage:  scalar yahtzee SIDES DICE ROLLS TRIALS     (at most 256 sides)
           scalar bust HOLD_FIRST HOLD_SECOND TRIALS  (each player holds at that score)
           scalar craps TRIALS
   prints: the rate of Yahtzees or of the first player's wins, and millions of trials a second */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint64_t a = 0x9E3779B97F4A7C15, b = 0xBF58476D1CE4E5B9, c = 0x94D049BB133111EB, n = 1;

/* SFC64, one of the fastest generators of good quality. */
static inline uint64_t sfc64(void) {
    uint64_t out = a + b + n++;
    a = b ^ (b >> 11);
    b = c + (c << 3);
    c = ((c << 24) | (c >> 40)) + out;
    return out;
}

/* An unbiased face from 0 to sides - 1, by Lemire's method. */
static inline int face(uint32_t sides) {
    uint64_t m = (sfc64() >> 32) * sides;
    if ((uint32_t)m < sides)
        while ((uint32_t)m < -sides % sides) m = (sfc64() >> 32) * sides;
    return m >> 32;
}

static int yahtzee(int sides, int dice, int rolls) {
    uint8_t count[256];
    int held = 0, kept = 0;
    for (int r = 0; r < rolls && held < dice; r++) {
        memset(count, 0, sides);
        count[kept] = held;
        for (int i = dice - held; i > 0; i--) {
            int f = face(sides), k = ++count[f];
            kept = k > held ? f : kept;
            held = k > held ? k : held;
        }
    }
    return held == dice;
}

static int turn(int score, int hold) {
    do {
        int x = face(6) + 1, y = face(6) + 1, z = face(6) + 1;
        if (x == 2 || y == 2 || z == 2) return 0;
        score += x + y + z;
    } while (score < hold);
    return score;
}

static int bust(int hold_first, int hold_second) {
    int first = 0, second = 0;
    while (first <= 18 && second <= 18) {
        first = turn(first, hold_first);
        second = turn(second, hold_second);
    }
    return first > second;
}

static int craps(void) {
    int point = face(6) + face(6) + 2;
    if (point == 7 || point == 11) return 1;
    if (point == 2 || point == 3 || point == 12) return 0;
    for (;;) {
        int total = face(6) + face(6) + 2;
        if (total == point) return 1;
        if (total == 7) return 0;
    }
}

int main(int argc, char **argv) {
    char game = argc > 1 ? argv[1][0] : 0;
    if (argc != (game == 'y' ? 6 : game == 'b' ? 5 : 3)) {
        fputs("usage: scalar (yahtzee SIDES DICE ROLLS | bust HOLD HOLD | craps) TRIALS\n", stderr);
        return 2;
    }
    long trials = atof(argv[argc - 1]), hits = 0;
    int x = atoi(argv[2]), y = argc > 3 ? atoi(argv[3]) : 0, z = argc > 4 ? atoi(argv[4]) : 0;
    clock_t start = clock();
    if (game == 'y')
        for (long t = 0; t < trials; t++) hits += yahtzee(x, y, z);
    else if (game == 'c')
        for (long t = 0; t < trials; t++) hits += craps();
    else
        for (long t = 0; t < trials; t++) hits += bust(x, y);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    printf("%.6f %.4f\n", (double)hits / trials, trials * 1e-6 / seconds);
}
