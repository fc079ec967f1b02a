/* Tells a pair that is one thing from a pair that is not: Fellegi and Sunter's model, learnt by
 * expectation maximisation, with more kinds of pair than their two.
 *
 * Strangers agree only by chance. In any other kind of pair each column is tied at some level, or
 * is left to chance. One kind is the matches. The rest are lookalikes, such as neighbours,
 * relatives and sizes of one product, whose columns agree together far more often than chance
 * explains. Those are learnt from pairs within each source, which are known not to be matches. */
#ifndef LM_MODEL_H
#define LM_MODEL_H

#include "resolve/compare.h"

/* Two rows, and how they agree. */
typedef struct {
  size_t count;
  uint32_t (*rows)[2];
  lm_agreement *agreements; /* By pair and column. */
} lm_comparisons;

/* The matches; lookalikes of a kind that was never seen; then those that were. */
enum { LM_MATCHES, LM_UNSEEN, LM_SEEN, LM_KINDS = 16 };

/* Lookalikes mostly share commoner words than matches do, so evidence is also counted by band. */
enum { LM_BANDS = 5 };

/* What is known of one column, by level, band and kind. LM_APART stands for being left to chance.
 */
typedef struct {
  double counts[LM_LEVELS][LM_BANDS][LM_KINDS];
  double within[LM_LEVELS][LM_KINDS];           /* The chances of the levels within a source... */
  double across[LM_LEVELS][LM_BANDS][LM_KINDS]; /* ...and between two, which spell apart. */
  unsigned bands;                               /* A bit for each that its agreements fall in. */
  bool is_coarse; /* Its values are equal or apart and seldom between, as categories are. */
} lm_ties;

typedef struct {
  size_t width;
  double rows;            /* Of the larger source. */
  double rates[LM_KINDS]; /* Of each kind, for one pair of strangers. */
  double examined;        /* How many pairs the lookalikes were sought among. */
  lm_ties *columns;
  double by_chance[UINT8_MAX + 1]; /* By half bits, as is the next. */
  uint8_t bands[UINT8_MAX + 1];
} lm_model;

/* Starts from what is usual for records of any sort. False without memory, as below. */
bool lm_model_start(lm_model *model, size_t width, size_t rows, lm_arena *arena);

/* Notes how each column can agree at all. Expecting of many columns what they never do would make
 * even a perfect match look unlikely. */
void lm_model_learn_columns(lm_model *model, const lm_comparisons *pairs);

/* `pairs` are the most alike among `examined` pairs within the sources. */
bool lm_model_learn_lookalikes(lm_model *model, const lm_comparisons *pairs, double examined,
                               lm_arena *arena);

/* Sets the odds before rows are compared. One pair that is left over may be a lookalike of a kind
 * never seen, which is what keeps small sources from linking neighbours. */
void lm_model_expect(lm_model *model, double matches, double unmatched_pairs);

/* Learns from each pair as far as it is likely to be a match. Doubtful pairs count for less than
 * their chance, or a mass of lookalikes could teach it that they are matches. */
void lm_model_learn_matches(lm_model *model, const lm_comparisons *pairs, const double *chances);

/* The odds that two rows are a match, if neither has another. */
double lm_model_odds(const lm_model *model, const lm_agreement *agreements);

/* What one column says for a match and against strangers, in bits. */
double lm_model_share(const lm_model *model, size_t column, lm_agreement agreement);

#endif
