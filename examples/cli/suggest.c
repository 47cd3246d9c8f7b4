/* Guessing at a mistyped word, by the edits that lead to a known one: putting in, leaving out or
 * changing a letter, or swapping two neighbours. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "frame.h"

enum { LONGEST_WORD = 40, LETTERS_PER_EDIT = 3 };

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            edits[i][j] = i + j;
            if (i == 0 || j == 0)
                continue;
            const bool differ = tolower((unsigned char)a[i - 1]) != b[j - 1];
            edits[i][j] =
                least(edits[i - 1][j - 1] + differ, 1 + least(edits[i - 1][j], edits[i][j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                edits[i][j] = least(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[a_length][b_length];
}

void cli_guess_consider(cli_guess *guess, const char *candidate)
{
    const size_t length = strlen(candidate), shorter = least(length, guess->length);
    if (length > LONGEST_WORD || guess->length > LONGEST_WORD)
        return;

    const size_t distance = edit_distance(guess->word, guess->length, candidate, length);
    /* "confidence" and "proto" are far from "conf" and "protocol", yet plainly meant. */
    const bool same_start =
        shorter >= LETTERS_PER_EDIT && strncasecmp(guess->word, candidate, shorter) == 0;
    const bool near = same_start || distance <= guess->length / LETTERS_PER_EDIT;
    if (near && (!guess->best || distance < guess->distance)) {
        guess->best = candidate;
        guess->distance = distance;
    }
}
