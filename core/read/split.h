/* Finds where a row of CSV and its cells end.
 * A cell is quoted if its first byte, after any spaces, is a quote; elsewhere a quote is text.
 * A row ends at an LF, a CR or both, outside quotes. */
#ifndef LM_SPLIT_H
#define LM_SPLIT_H

#include "base/bytes.h"

typedef enum {
  LM_ROW_SOUND,
  LM_ROW_OPEN_QUOTE,
  LM_ROW_AFTER_QUOTE, /* Text follows a closing quote. */
  LM_ROW_WIDTH,       /* This and the next are the reader's to find. */
  LM_ROW_TOTALS,
} lm_row_flaw;

/* A row with a flawed quote ends with the line on which that quote opened. */
typedef struct {
  uint32_t size; /* Without its line end. */
  uint32_t seen; /* The last byte that the answer rests on. */
  uint32_t cells, lines;
  lm_row_flaw flaw;
  bool escapes; /* Whether some quoted cell holds a quote. */
} lm_row;

/* A splitter may write this many more ends than it is asked for. */
enum { LM_SPLIT_SLACK = 64 };

/* Describes the row at the start of `text`, and puts the offsets of its first `capacity` cells'
 * ends in `ends`. text[size] must be an LF, and have LM_SLACK after it. */
typedef void lm_splitter(const char *text, size_t size, char separator, uint32_t *ends,
                         size_t capacity, lm_row *row);

/* The quickest splitter for this CPU, or the one that runs on any. */
lm_splitter *lm_choose_splitter(bool portable);

/* Whether these bytes hold nothing but empty cells. */
bool lm_cells_are_empty(const char *text, size_t size, char separator);

static inline bool lm_is_line_end(char byte) {
  return byte == '\n' || byte == '\r';
}

static inline bool lm_is_padding(char byte) {
  return byte == ' ' || byte == '\t';
}

/* The first line end at or after `at`. There must be one. */
static inline const char *lm_line_end(const char *at) {
  while (!lm_is_line_end(*at))
    at++;
  return at;
}

#endif
