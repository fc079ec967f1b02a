/* Numbers texts from 1, in the order in which they first come. Null is 0. */
#ifndef LM_LEXICON_H
#define LM_LEXICON_H

#include "base/buffer.h"
#include "value/cell.h"

typedef struct lm_lexicon_slot lm_lexicon_slot;

/* All zeros is an empty lexicon. */
typedef struct {
  lm_arena texts, table;
  lm_lexicon_slot *slots;
  size_t capacity, count;
} lm_lexicon;

/* Makes room for `count` texts in all. False without memory, as below. */
bool lm_lexicon_expect(lm_lexicon *lexicon, size_t count);

/* Writes the number of each text to every `stride`th place of `numbers`. */
bool lm_lexicon_add(lm_lexicon *lexicon, const lm_cell *texts, size_t count, uint32_t *numbers,
                    size_t stride);

/* The texts by their numbers, which last as long as the lexicon; or NULL. */
lm_cell *lm_lexicon_texts(const lm_lexicon *lexicon, lm_arena *arena);

/* Releases the texts, and keeps their count. */
void lm_lexicon_free(lm_lexicon *lexicon);

#endif
