/* Cuts an input into JSON records, which lm_members (members.h) then reads on all threads. */
#ifndef LM_RECORDS_H
#define LM_RECORDS_H

#include "read/input.h"
#include "read/loose.h"

#include <yajl/yajl_parse.h>

/* How deep objects and arrays may lie inside each other. */
enum { LM_MAX_NESTING = 100 };

typedef struct lm_records lm_records;
struct lm_records {
  lm_shared shared;
  /* Gives the next record, which starts on `line` and lasts until the next call; null at the end.
   */
  lm_status (*next)(lm_records *records, lm_cell *record, lm_error *err);
  lm_input *input;
  const char *name;
  char *bytes; /* What was read. The part from `start` to `size` is still needed. */
  size_t start, size, capacity;
  int64_t line;    /* Counted from 1. */
  int64_t skipped; /* Blank lines. */
  bool begun, ended;
  yajl_handle parser; /* Of the kinds that need one. */
};

/* The constructors set *out, which the caller releases whatever the status. */

/* One record a line. */
LM_MUST_CHECK lm_status lm_records_of_lines(lm_input *input, const char *name, lm_records **out,
                                            lm_error *err);

/* The items of the array that `path`, `count` member names, leads to from the top of a document. */
LM_MUST_CHECK lm_status lm_records_of_array(lm_input *input, const char *name, const lm_cell *path,
                                            size_t count, lm_records **out, lm_error *err);

/* Fills the first slots of a loose batch with at most as many records as it has rows, and about
 * `bytes` bytes. No rows: the end. */
LM_MUST_CHECK lm_status lm_records_read(lm_records *records, lm_batch *batch, size_t bytes,
                                        lm_error *err);

/* For the kinds: a reader of `size` bytes, or NULL. */
void *lm_records_new(size_t size, lm_input *input, const char *name);

/* For the kinds: moves what is still needed to the front, and reads more after it. */
LM_MUST_CHECK lm_status lm_records_refill(lm_records *records, lm_error *err);

/* Why `parser` failed on the bytes it was last given, in a few words. */
void lm_json_mistake(yajl_handle parser, lm_cell given, char *to, size_t capacity);

/* How many line ends a text holds. */
int64_t lm_json_lines(lm_cell text);

/* Fails at the first mistake in the syntax of an item that starts on `line`. */
LM_MUST_CHECK lm_status lm_json_check(lm_cell item, const char *name, long long line,
                                      lm_error *err);

static inline bool lm_json_is_space(char byte) {
  return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

#endif
