/* A step is one operation on a batch. All work on rows is a chain of steps.
 * Each kind is a struct that starts with an lm_step, filled in once and then only read, because
 * several threads run one step on different batches at once. */
#ifndef LM_STEP_H
#define LM_STEP_H

#include "table/batch.h"

typedef struct lm_step lm_step;
typedef lm_status lm_step_run(lm_step *step, lm_batch *batch, lm_error *err);

/* Which unspelled columns (batch.h) must be spelled before a step runs. */
typedef enum {
  LM_SPELL_ALL,
  LM_SPELL_NAMED,
  LM_SPELL_FIGURES, /* The named slots may hold units, but no figures. */
  LM_SPELL_NONE,
} lm_spelling;

struct lm_step {
  lm_shared shared;
  lm_step_run *run;
  size_t width;      /* A batch needs this many slots. */
  lm_slot_set named; /* The slots that it was given. */
  lm_spelling spelling;
  /* All it does is add one column, each cell of which depends on its row's named slots alone. It
   * may then be shown only one of the rows that are alike in those (coding.h). */
  bool is_cellwise;
  void *uses;                   /* An lm_shared that the step owns a reference to, or NULL. */
  void (*close)(lm_step *step); /* Releases anything else outside the arena. May be NULL. */
  atomic_llong *counts;         /* Totals over all batches, for the kinds that count something. */
  size_t count_size;
};

/* A list of slots. */
typedef struct {
  size_t count;
  size_t *at;
} lm_slots;

/* A cleared step of `size` bytes, or NULL. Release it with lm_release. */
lm_step *lm_step_new(size_t size, lm_step_run *run);

LM_MUST_CHECK lm_status lm_step_apply(lm_step *step, lm_batch *batch, lm_error *err);

static inline void lm_step_count(lm_step *step, size_t counter, size_t amount) {
  atomic_fetch_add_explicit(&step->counts[counter], (long long)amount, memory_order_relaxed);
}

/* The commonest kind adds one column, computed cell by cell from another. Null stays null.
 * `convert` returns NULL, or the reason why the cell is bad, which makes it a null and a fault. */
typedef struct lm_map lm_map;
typedef const char *lm_map_cell(const lm_map *map, lm_arena *arena, lm_type from, lm_cell cell,
                                lm_cell *out);
struct lm_map {
  lm_step step;
  size_t from;
  lm_type type;
  lm_map_cell *convert;
};

lm_step_run lm_map_run;

#endif
