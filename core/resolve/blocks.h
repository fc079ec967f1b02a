/* One source's rows filed under their signs (signs.h), to find those most like a given row in a
 * time that does not grow with their number. */
#ifndef LM_BLOCKS_H
#define LM_BLOCKS_H

#include "resolve/signs.h"

enum { LM_MAX_NEIGHBOURS = 32 };

typedef struct {
  uint32_t sign, place;
} lm_filing;

/* Rows are known here by their places in `rows`. */
typedef struct {
  const uint32_t *rows;
  size_t count;
  lm_arena memory;

  uint32_t *signs;
  size_t *first_signs; /* By place, and for the end. */
  uint32_t *next_twin; /* By place: the next with the same values, or 0. Only the first is filed. */
  size_t bucket_count;
  uint32_t *buckets; /* Where each starts in `filings`, and the end. */
  lm_filing *filings;
} lm_blocks;

/* Files `blocks->rows`. `all_rows` is the count of both sources. False without memory. */
bool lm_blocks_build(lm_blocks *blocks, const lm_profile *profile, size_t all_rows);

/* A thread's working memory for searches, cleared before the first. */
enum { LM_BALLOT_SLOTS = 8192 };
typedef struct {
  uint32_t places[LM_BALLOT_SLOTS], votes[LM_BALLOT_SLOTS];
  uint16_t used[LM_MAX_SIGNS * LM_CROWD];
} lm_ballot;

/* Asks for the memory that a search will read: first its buckets, and a while later its filings. */
void lm_blocks_fetch(const lm_blocks *among, const lm_blocks *own, size_t place, bool filings);

/* Writes the rows of `among` that share the most with the one at `place` in `own`: about `wanted`,
 * at most LM_MAX_NEIGHBOURS, and never one of several twins alone. Returns their count. */
size_t lm_blocks_search(const lm_blocks *among, const lm_blocks *own, size_t place, size_t wanted,
                        lm_ballot *ballot, uint32_t *rows);

#endif
