/* Reads dates and times by a list of formats. */
#ifndef LM_PARSE_DATE_H
#define LM_PARSE_DATE_H

#include "parse/pattern.h"
#include "parse/serial.h"
#include "value/zone.h"

typedef struct {
  const lm_serial *serial; /* If NULL, it is the pattern. */
  lm_pattern pattern;
} lm_date_format;

/* Returns NULL, or what is wrong with `text` (pattern.h). */
const char *lm_date_format_compile(lm_cell text, lm_date_format *out);

static inline bool lm_date_format_has_time(const lm_date_format *format) {
  return format->serial ? format->serial->has_time : format->pattern.has_time;
}

/* One way to read a column. The formats are tried in order as written, then again unpadded. */
typedef struct {
  const lm_date_format *formats;
  size_t count;
  const lm_zone *zone; /* Of times without an offset. */
  int pivot;           /* A year of two digits is 19xx from here up, and 20xx below. */
  bool drop_nanoseconds;
  const char *mismatch; /* The reason given for a text that no format matches. */
} lm_date_reading;

/* A text's shape is the text with each digit made a 0. Texts of one shape match one pattern in
 * one way, so a reader matches once for each shape and remembers the layout. */
enum { LM_SHAPE_SIZE = 32, LM_SHAPE_BITS = 8, LM_SHAPE_PROBES = 4 };

typedef unsigned char lm_lanes __attribute__((vector_size(16)));

typedef struct {
  lm_lanes bytes[2];
  lm_lanes leeway[2]; /* The most that each byte of such a text, xor the shape's, can be. */
  size_t size;
  size_t attempt; /* The first that matches. */
  size_t rival;   /* The next that matches in another way; 0 until a bad cell asks for it. */
  lm_layout layout;
  bool compared, shared; /* Whether the other readers of lm_date_read_by_all have that layout. */
} lm_date_shape;

/* For one thread. */
typedef struct {
  const lm_date_reading *reading;
  size_t longest_shape;
  bool had_time; /* Whether the last text read had a time of day. */
  lm_date_shape *last;
  lm_date_shape shapes[(1 << LM_SHAPE_BITS) + LM_SHAPE_PROBES];
} lm_date_reader;

void lm_date_reader_start(lm_date_reader *reader, const lm_date_reading *reading);

/* Reads a text that is not null as an LM_DATE or an LM_TIME. Blanks alone are null. Returns NULL,
 * or the reason why the cell is bad. */
const char *lm_date_read(lm_date_reader *reader, lm_cell text, lm_type type, lm_cell *out);

/* True only if `count` readers, whose readings differ in their formats alone, all make one time of
 * the text. It costs one reading, and sets the first one's `had_time`. */
bool lm_date_read_by_all(lm_date_reader *readers, size_t count, lm_cell text);

/* Reads cells, null or not, for as long as they are good and have the shape of the last one read.
 * Returns how many that was. */
size_t lm_date_read_alike(lm_date_reader *reader, const lm_cell *texts, size_t count, lm_type type,
                          lm_cell *out);

#endif
