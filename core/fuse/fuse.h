/* Fusion: one row for each key, with every disagreement kept. */
#ifndef LM_FUSE_H
#define LM_FUSE_H

#include "table/step.h"
#include "value/loosen.h"
#include "value/zone.h"

typedef enum {
  LM_PICK_FIRST,
  LM_PICK_MAJORITY,
  LM_PICK_LONGEST,
  LM_PICK_MIN,
  LM_PICK_MAX,
  LM_PICK_NEWEST,  /* By the column `other`. */
  LM_PICK_FOLLOW,  /* From the row that won the column `other`. */
  LM_PICK_ADVISED, /* Ask the advisor. */
} lm_pick;

typedef struct {
  lm_cell name;
  bool is_key;        /* A match column, which is never a conflict. */
  bool one_spelling;  /* Refuse a source that spells one key in two ways... */
  lm_looseness loose; /* ...but for these differences. */
  bool by_day;        /* Times agree when they fall on one day. */

  bool is_ruled;    /* Some of what follows is set. */
  bool is_followed; /* Its winning row matters even where its values are equal. */
  bool is_quiet;    /* Never a conflict. */
  bool asks_same;   /* Ask the advisor whether values agree. */
  lm_looseness ignored;
  lm_cell tolerance; /* A decimal, or null. */
  lm_cell preferred; /* A source's name, or null. */
  lm_pick pick;
  size_t other;
} lm_fused_column;

/* The slots of a batch before fusion. Rows with one key stand together, in the order in which
 * they win. Sources count from 1. A row may stand for several of its source's (members.h). */
enum { LM_FUSE_KEY, LM_FUSE_SOURCE, LM_FUSE_MEMBERS, LM_FUSE_COLUMNS };

/* Replaces such a batch by:
 * - the keys and the fused columns;
 * - if there are rules or decisions, the choices: for each column whose value is not its first, the
 *   column's number and that of the member who gave it, as varints that count from 1;
 * - the conflicts;
 * - the members: for each row that was fused, its source's number as a varint and then its id. */
typedef struct {
  lm_step step;
  lm_cell entity;
  const lm_cell *sources;
  size_t source_count, column_count;
  lm_fused_column *columns;
  const lm_zone *zone;
  lm_slots order; /* All columns, the ruled ones first and each after any that it follows. */
  size_t ruled_count;
  bool has_followers;
  lm_batch *decisions; /* As decisions.h says, or NULL. */
} lm_fuse;
lm_step_run lm_fuse_run;

/* The rows of such a batch that have one key. */
typedef struct {
  const lm_fuse *fuse;
  const lm_column *in;
  uint32_t first, end;
} lm_group;

static inline lm_column lm_group_column(lm_group group, size_t column) {
  return group.in[LM_FUSE_COLUMNS + column];
}

static inline lm_cell lm_group_source(lm_group group, size_t row) {
  return group.fuse->sources[group.in[LM_FUSE_SOURCE].cells[row].number - 1];
}

/* Some rows of a group, in order. */
typedef struct {
  uint32_t *at;
  size_t count;
} lm_rows;

typedef enum {
  LM_ASK_SAME, /* 1 if the values agree, else 0. */
  LM_ASK_PICK, /* The position of the one that wins, from 0. */
} lm_question;

/* Answers for the rules that are users' functions. */
typedef struct lm_advisor lm_advisor;
struct lm_advisor {
  lm_status (*ask)(lm_advisor *advisor, lm_question question, lm_group group, size_t column,
                   lm_rows rows, size_t *answer);
};

/* What the step does, for an entity that needs an advisor. If that fails, `err` is not filled. */
LM_MUST_CHECK lm_status lm_fuse_batch(const lm_fuse *fuse, lm_advisor *advisor, lm_batch *batch,
                                      lm_error *err);

#endif
