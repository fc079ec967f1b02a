/* The pairs of rows that have one key. */
#ifndef LM_EXACT_H
#define LM_EXACT_H

#include "resolve/groups.h"

/* How many candidates a row is given and shown, at most, when many rows tie. */
enum { LM_LISTED = 10 };

/* Appends the pairs between two sources that could still be joined. False without memory. */
bool lm_exact_pairs(const lm_groups *groups, const lm_rule *rule, const lm_party *left,
                    const lm_party *right, lm_buffer *pairs);

#endif
