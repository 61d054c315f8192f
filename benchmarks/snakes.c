/* Chutes and Ladders for four, as one would write it for speed. Prints the mean spins. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    static const int jumps[][2] = {
        {1, 38},  {4, 14},  {9, 31},  {21, 42}, {28, 84}, {36, 44}, {51, 67},
        {71, 91}, {80, 100}, {16, 6}, {48, 26}, {49, 11}, {56, 53}, {62, 19},
        {64, 60}, {87, 24}, {93, 73}, {95, 75}, {98, 78}};
    int leads_to[101];
    for (int square = 0; square <= 100; square++) leads_to[square] = square;
    for (int i = 0; i < 19; i++) leads_to[jumps[i][0]] = jumps[i][1];

    long trials = atol(argv[argc - 1]), spins = 0;
    uint64_t state = 1;
    for (long trial = 0; trial < trials; trial++) {
        int squares[4] = {0};
        for (int seat = 0;; seat = (seat + 1) % 4) {
            state = state * 6364136223846793005u + 1442695040888963407u;
            int to = squares[seat] + 1 + (int)((state >> 32) * 6 >> 32);
            spins++;
            if (to <= 100 && (squares[seat] = leads_to[to]) == 100) break;
        }
    }
    printf("%f\n", (double)spins / trials);
}
