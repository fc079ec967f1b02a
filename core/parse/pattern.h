/* Java-style date patterns. Matching one against a text tells where the text's fields lie; what
 * they add up to is the business of date.h. */
#ifndef LM_PATTERN_H
#define LM_PATTERN_H

#include "value/cell.h"

enum { LM_MAX_PATTERN = 200, LM_MAX_DATE_TEXT = 255 };

/* The fields that are written in digits come first. */
typedef enum {
  LM_YEAR,
  LM_MONTH,
  LM_DAY_OF_MONTH,
  LM_HOUR,
  LM_MINUTE,
  LM_SECONDS,
  LM_FRACTION,
  LM_OFFSET_HOURS,
  LM_OFFSET_MINUTES,
  LM_DIGIT_FIELDS,
  LM_MONTH_NAME = LM_DIGIT_FIELDS,
  LM_WEEKDAY,
  LM_HALF_DAY,
  LM_OFFSET,
  LM_LITERAL,
  LM_BLANKS,
  LM_OPTIONAL,
} lm_token_kind;

typedef struct {
  uint8_t kind;
  uint8_t least, most; /* How many digits. */
  bool packed;         /* It touches another number, so only its width tells them apart. */
  char byte;           /* Of a literal. */
  uint8_t length;      /* Of an optional section: how many of the next tokens it holds. */
} lm_token;

typedef struct {
  lm_token tokens[LM_MAX_PATTERN];
  size_t count;
  bool has_time;
  bool has_digits; /* Among its literals. Without any, no match depends on which digit is where. */
} lm_pattern;

/* What a match found. A field that the text lacks is all zeros. */
typedef struct {
  struct {
    uint8_t at, width;
  } digits[LM_DIGIT_FIELDS];
  uint8_t month;    /* If it is named. */
  uint8_t weekday;  /* 1 is Monday. */
  uint8_t half_day; /* 1 is AM, 2 is PM. */
  int8_t offset_sign;
} lm_layout;

/* Returns NULL, or what is wrong with `text`, as the end of a sentence that starts with it. */
const char *lm_pattern_compile(lm_cell text, lm_pattern *out);

/* Whether the pattern covers all of `text`, but for blanks around it. With `unpadded`, a month,
 * day or hour may lack its leading zero. */
bool lm_pattern_match(const lm_pattern *pattern, lm_cell text, bool unpadded, lm_layout *out);

#endif
