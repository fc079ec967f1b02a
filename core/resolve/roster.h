/* The rows of a resolution's sources, numbered source by source in the order of their identities.
 * All that follows works on these numbers, so nothing depends on the order in which rows came. */
#ifndef LM_ROSTER_H
#define LM_ROSTER_H

#include "resolve/lexicon.h"
#include "table/batch.h"
#include "value/list.h"

enum { LM_MAX_PARTIES = 32, LM_MAX_SIMILAR = 64 };

/* Starts a function that only asks for memory ahead of its use. GCC would drop a call of one. */
#define LM_FETCHES __attribute__((always_inline)) static inline

/* A source. Its rows are those from `first` up to `end`. */
typedef struct {
  lm_cell name, identity; /* Of the table, and of the column. */
  uint32_t first, end;
  uint32_t added; /* The next of its rows to come. */
} lm_party;

/* An exact rule has one column, of keys. A similar one has columns of words (words.h). */
typedef struct {
  lm_cell id;
  lm_cell columns; /* Their names, as the ledger keeps them. Null for an exact rule. */
  double link, review;
  size_t width;
  lm_lexicon *lexicons; /* One for each column. */
  uint32_t *values;     /* By row and column: numbers in those. */
} lm_rule;

typedef struct {
  lm_cell entity;
  size_t party_count, rule_count, rows;
  lm_party *parties;
  lm_rule *rules;
  const char **identities; /* By row, two list items: the key, and the text. */
  uint32_t *row_at;        /* By the source's `first` plus a position in its table. */
  lm_arena memory;
} lm_roster;

/* Makes room for the rows, once the parties and the rules are described. */
LM_MUST_CHECK lm_status lm_roster_prepare(lm_roster *roster, lm_error *err);

/* The slots of a batch to add. Every rule's columns follow in turn. */
enum { LM_ROSTER_KEY, LM_ROSTER_IDENTITY, LM_ROSTER_POSITION, LM_ROSTER_VALUES };

/* Adds a source's next rows by key. Rows with one key share a batch, and are refused. */
LM_MUST_CHECK lm_status lm_roster_add(lm_roster *roster, lm_party *party, const lm_batch *batch,
                                      lm_error *err);

void lm_roster_free(lm_roster *roster);

static inline lm_cell lm_roster_key(const lm_roster *roster, uint32_t row) {
  lm_cell key;
  lm_get_item(roster->identities[row], false, &key);
  return key;
}

static inline lm_cell lm_roster_identity(const lm_roster *roster, uint32_t row) {
  lm_cell text = lm_roster_key(roster, row);
  lm_get_item(text.text + text.size, false, &text);
  return text;
}

static inline const lm_party *lm_party_of(const lm_roster *roster, uint32_t row) {
  const lm_party *party = roster->parties;
  while (row >= party->end)
    party++;
  return party;
}

/* The source's row with that key, or LM_NO_ROW. Keys are asked for in rising order: `*from` starts
 * as the source's `first`, and moves along. */
uint32_t lm_roster_find(const lm_roster *roster, const lm_party *party, lm_cell key,
                        uint32_t *from);

#endif
