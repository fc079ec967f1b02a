/* Two columns of one type, for a step that takes or compares the cells of both. */
#ifndef LM_PAIR_H
#define LM_PAIR_H

#include "table/batch.h"

/* Gives two slots in `out`. Decimals come unspelled in one unit if they can, and else spelled. */
LM_MUST_CHECK lm_status lm_batch_pair(lm_batch *batch, size_t first, size_t second,
                                      lm_column out[2], lm_error *err);

#endif
