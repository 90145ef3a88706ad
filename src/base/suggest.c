#include "base/suggest.h"

#include <ctype.h>
#include <string.h>

#include "base/numbers.h"

enum { LONGEST_WORD = 40 };

static int same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* The restricted Damerau-Levenshtein distance: the insertions, deletions, changes and swaps of neighbours
 * that turn a into b. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)MAX(i, j);
            if (i && j) {
                best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

const char *nearest_word(const char *word, const char *const *choices, size_t count)
{
    size_t length = strlen(word), least = length / 3 + 2;
    const char *nearest = NULL;
    for (size_t i = 0; i < count && length <= LONGEST_WORD; i++) {
        size_t choice_length = strlen(choices[i]);
        if (choice_length > LONGEST_WORD)
            continue;
        size_t distance = edit_distance(word, length, choices[i], choice_length);
        if (distance < least && distance < MAX(length, choice_length)) {
            least = distance;
            nearest = choices[i];
        }
    }
    return nearest;
}
