/* One value of any type. A cell does not own its text, which is followed by LM_SLACK. */
#ifndef LM_CELL_H
#define LM_CELL_H

#include "base/bytes.h"

/* These numbers are written in stored chunks. */
typedef enum {
  LM_TEXT = 0,        /* text: UTF-8 in NFC. Empty text is null. */
  LM_NUMERIC = 1,     /* text: its canonical spelling (decimal.h) */
  LM_BYTES = 2,       /* text: any bytes; keys and row ids, never shown */
  LM_CONFLICTS = 3,   /* text: conflicts.h. Null prints as {}. */
  LM_BIGINT = 4,      /* number */
  LM_DATE = 5,        /* number: days since 1970-01-01 */
  LM_TIME = 6,        /* number: microseconds since 1970-01-01T00:00:00Z */
  LM_BOOLEAN = 7,     /* number: 0 or 1 */
  LM_LIST = 8,        /* text: list.h. Added to the type of the items. */
  LM_TYPE_COUNT = 16, /* The rest are never stored: the next, and those of units.h. */
  LM_FIGURES = 16,    /* text: figures.h */
} lm_type;

/* All zeros is null. */
typedef struct {
  union {
    const char *text;
    int64_t number;
  };
  size_t size; /* 0 for null; else the length of the text, or 8 for a number. */
} lm_cell;

/* The longest text a source may deliver in one cell. */
enum { LM_MAX_CELL = 64 << 20 };

#define LM_NULL ((lm_cell){.number = 0, .size = 0})

static inline lm_cell lm_text(const char *text, size_t size) {
  return (lm_cell){.text = text, .size = size};
}

static inline lm_cell lm_text_until(const char *text, const char *end) {
  return lm_text(text, (size_t)(end - text));
}

static inline lm_cell lm_number(int64_t number) {
  return (lm_cell){.number = number, .size = sizeof number};
}

/* A number or null, with no branch. */
static inline lm_cell lm_number_if(int64_t number, bool present) {
  return (lm_cell){.number = number & -(int64_t)present, .size = sizeof number * present};
}

/* A cell's number, or `other` for null, with no branch. */
static inline int64_t lm_number_or(lm_cell cell, int64_t other) {
  return other ^ ((other ^ cell.number) & -(int64_t)(cell.size != 0));
}

/* Whether cells of this type use `number` rather than `text`. */
static inline bool lm_is_fixed(lm_type type) {
  return (type & (LM_LIST | LM_BIGINT)) == LM_BIGINT;
}

/* A cell's text, or for null some readable bytes. Nulls come at random, so that a loop is quicker
 * copying nothing from here than branching around them. */
static inline const char *lm_readable(lm_cell cell) {
  static const char nothing[LM_SLACK];
  const char *choices[] = {nothing, cell.text};
  return choices[cell.size != 0];
}

static inline bool lm_same_text(lm_cell a, lm_cell b) {
  return (a.size == b.size) & (lm_shared_prefix(a.text, b.text, lm_min(a.size, b.size)) == a.size);
}

static inline void lm_fill(lm_cell *cells, size_t count, lm_cell value) {
  size_t filled = lm_min(count, 32);
  for (size_t i = 0; i < filled; i++)
    cells[i] = value;
  for (; filled < count; filled *= 2)
    memcpy(cells + filled, cells, lm_min(filled, count - filled) * sizeof *cells);
}

/* Whether these are one or more copies of one cell, as a constant's are. */
static inline bool lm_is_constant(const lm_cell *cells, size_t count) {
  return count && !memcmp(cells, cells + 1, (count - 1) * sizeof *cells);
}

/* Whether one text, key or id comes before another by its bytes. */
static inline bool lm_precedes(lm_cell a, lm_cell b) {
  return lm_compare_bytes(a.text, a.size, b.text, b.size) < 0;
}

/* Whether two cells of one type, neither null, hold the same value. */
static inline bool lm_same(lm_type type, lm_cell a, lm_cell b) {
  return lm_is_fixed(type) ? a.number == b.number : lm_same_text(a, b);
}

/* Orders two cells of one type, neither null: negative, zero or positive. */
int lm_compare(lm_type type, lm_cell a, lm_cell b);

/* The types' names in Lua, by number, ending in NULL. */
extern const char *const lm_type_names[];

#endif
