/* The pairs of rows that are alike, by a model learnt from the two sources themselves. */
#ifndef LM_SIMILAR_H
#define LM_SIMILAR_H

#include "resolve/groups.h"

/* Appends the pairs between two sources that are likely enough for a link or for review. */
LM_MUST_CHECK lm_status lm_similar_pairs(const lm_groups *groups, const lm_rule *rule,
                                         const lm_party *left, const lm_party *right,
                                         lm_buffer *pairs, lm_error *err);

#endif
