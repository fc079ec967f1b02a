/* Sources whose cells each have a type of their own: JSON, spreadsheets, SQLite. A column's type,
 * and even its existence, is known only after the last row. So a reader first gives every value as
 * text, noting which types it met, and lm_typing later gives each column the type that holds all.
 */
#ifndef LM_LOOSE_H
#define LM_LOOSE_H

#include "table/step.h"
#include "value/zone.h"

enum { LM_MAX_COLUMNS = 16384 };

/* The type of a column that has held no value yet. */
#define LM_UNTYPED LM_TYPE_COUNT

/* A loose batch starts with these slots; its columns follow. */
enum { LM_LOOSE_LINE, LM_LOOSE_RAW, LM_LOOSE_FIRST };

typedef struct {
  lm_cell name; /* Null for a column that turned out not to be one. */
  lm_type type;
  unsigned met; /* Bit t: it holds a value of type t. */
  bool grouped; /* Whether it holds text that lm_may_be_grouped. */
  lm_cell *cells;
} lm_loose_column;

/* The payload of a loose batch. */
typedef struct {
  lm_batch *batch;
  lm_cell *lines, *raws;
  lm_buffer columns; /* Of lm_loose_column. */
} lm_loose;

/* Makes a batch that has no columns loose, with nulls in its first slots; or gives NULL. */
lm_loose *lm_loose_start(lm_batch *batch);

/* Adds a column of nulls. False without memory. */
bool lm_loose_add(lm_loose *loose, lm_cell name);

static inline size_t lm_loose_width(const lm_loose *loose) {
  return loose->columns.size / sizeof(lm_loose_column);
}

/* Valid until a column is added. */
static inline lm_loose_column *lm_loose_at(const lm_loose *loose, size_t column) {
  return (lm_loose_column *)(void *)loose->columns.bytes + column;
}

/* Notes that the column holds this value, which is not null. */
void lm_loose_meet(lm_loose_column *column, lm_type type, lm_cell text);

/* Replaces the first `count` slots, which hold unchecked text, by columns of the given types.
 * Besides what lm_convert reads, a number may have an exponent and a boolean may be t, f, 1 or 0.
 * A cell or row that is a fault already becomes null. */
typedef struct {
  lm_step step;
  size_t count;
  lm_type *types;
  const lm_zone **zones;
  bool is_normal; /* The text has been checked after all, and is in NFC. */
} lm_typing;
lm_step_run lm_typing_run;

#endif
