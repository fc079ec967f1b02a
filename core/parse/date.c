#include "parse/date.h"

#include "base/vector.h"
#include "value/calendar.h"
#include "value/scan.h"

static const char too_fine[] =
    "is finer than the microseconds that a time holds; to cut it, add drop_nanoseconds = true";

const char *lm_date_format_compile(lm_cell text, lm_date_format *out) {
  *out = (lm_date_format){.serial = lm_serial_find(text)};
  return out->serial ? NULL : lm_pattern_compile(text, &out->pattern);
}

void lm_date_reader_start(lm_date_reader *reader, const lm_date_reading *reading) {
  *reader = (lm_date_reader){.reading = reading, .longest_shape = LM_SHAPE_SIZE};
  reader->last = reader->shapes;
  for (size_t i = 0; i < reading->count; i++)
    if (reading->formats[i].pattern.has_digits)
      reader->longest_shape = 0;
}

/* A field of at most two digits; 0 if the text lacks it. */
static inline int pair(const lm_layout *layout, const char *text, lm_token_kind field) {
  uint32_t digits = lm_load32(text + layout->digits[field].at)
                    << (16 - 8 * layout->digits[field].width);
  return (int)((digits & 0x0F0F) * (10 << 8 | 1) >> 8 & 0xFF);
}

static inline const char *read_day(const lm_date_reading *reading, const lm_layout *layout,
                                   const char *text, int64_t *days) {
  const char *year = text + layout->digits[LM_YEAR].at;
  lm_civil date = {(year[0] & 15) * 10 + (year[1] & 15),
                   layout->month ? layout->month : pair(layout, text, LM_MONTH),
                   layout->digits[LM_DAY_OF_MONTH].width ? pair(layout, text, LM_DAY_OF_MONTH) : 1};
  if (layout->digits[LM_YEAR].width == 4)
    date.year = date.year * 100 + (year[2] & 15) * 10 + (year[3] & 15);
  else
    date.year += date.year < reading->pivot ? 2000 : 1900;
  if (!lm_civil_exists(date))
    return date.month > 12 ? reading->mismatch : "is a date that does not exist";
  *days = lm_days_from_civil(date);
  if (layout->weekday && layout->weekday != lm_weekday(*days))
    return "names a weekday on which that date does not fall";
  return NULL;
}

/* False when a digit past the microseconds is not 0. */
static bool read_fraction(const char *digits, size_t width, int64_t *micros) {
  for (size_t i = 0; i < 6; i++)
    *micros = *micros * 10 + (i < width ? digits[i] - '0' : 0);
  return width <= 6 || memcmp(digits + 6, "000", width - 6) == 0;
}

static inline const char *read_clock(const lm_layout *layout, const char *text,
                                     bool drop_nanoseconds, int64_t *clock) {
  static const char no_such_time[] = "has a time of day that does not exist";
  int hour = pair(layout, text, LM_HOUR), minute = pair(layout, text, LM_MINUTE),
      second = pair(layout, text, LM_SECONDS);
  if (layout->half_day) {
    bool afternoon = layout->half_day == 2;
    if (afternoon ? hour == 0 || hour > 23 : hour > 12)
      return no_such_time;
    hour = hour % 12 + 12 * afternoon;
  }
  int64_t micros = 0;
  size_t width = layout->digits[LM_FRACTION].width;
  if (width && !read_fraction(text + layout->digits[LM_FRACTION].at, width, &micros) &&
      !drop_nanoseconds)
    return too_fine;
  *clock = ((hour * 60 + minute) * 60 + second) * LM_SECOND + micros;
  /* 24:00 is the midnight that ends the day. */
  return minute > 59 || second > 59 || *clock > LM_DAY ? no_such_time : NULL;
}

static inline const char *give_time(int64_t time, lm_cell *out) {
  *out = lm_number(time);
  return lm_time_in_range(time) ? NULL : "falls outside the years 1 to 9999";
}

static inline const char *read_layout(lm_date_reader *reader, const lm_layout *layout,
                                      const char *text, lm_type type, lm_cell *out) {
  const lm_date_reading *reading = reader->reading;
  int64_t days = 0, clock = 0;
  const char *reason = read_day(reading, layout, text, &days);
  if (reason)
    return reason;
  reader->had_time = layout->digits[LM_HOUR].width;
  if (type == LM_DATE && !reader->had_time) {
    *out = lm_number(days);
    return NULL;
  }
  if ((reason = read_clock(layout, text, reading->drop_nanoseconds || type == LM_DATE, &clock)))
    return reason;
  int minutes = layout->offset_sign ? pair(layout, text, LM_OFFSET_MINUTES) : 0;
  int offset = layout->offset_sign ? pair(layout, text, LM_OFFSET_HOURS) * 60 + minutes : 0;
  if (minutes > 59 || offset > 18 * 60)
    return "has an offset that does not exist";
  if (type == LM_DATE) {
    *out = lm_number(days);
    return NULL;
  }
  clock += days * LM_DAY;
  return give_time(layout->offset_sign ? clock - LM_SECOND * 60 * offset * layout->offset_sign
                                       : lm_zone_time(reading->zone, clock),
                   out);
}

static const char *read_serial(lm_date_reader *reader, const lm_serial *serial, lm_cell text,
                               lm_type type, lm_cell *out) {
  const lm_date_reading *reading = reader->reading;
  int64_t micros;
  bool finer;
  if (!lm_serial_read(serial, text, &micros, &finer))
    return reading->mismatch;
  if (finer && !reading->drop_nanoseconds)
    return too_fine;
  reader->had_time = serial->has_time;
  if (type == LM_TIME)
    return give_time(serial->unit == LM_DAY ? lm_zone_time(reading->zone, micros) : micros, out);
  *out = lm_number(micros / LM_DAY);
  return NULL;
}

/* There are two attempts for each format: all as written, then all unpadded. */
static const lm_date_format *format_of(const lm_date_reading *reading, size_t attempt) {
  return &reading->formats[attempt < reading->count ? attempt : attempt - reading->count];
}

/* The first attempt from `attempt` on that may read the text, or the count of attempts. */
static size_t next_match(const lm_date_reading *reading, size_t attempt, lm_cell text,
                         lm_layout *layout) {
  *layout = (lm_layout){0};
  for (; attempt < 2 * reading->count; attempt++) {
    const lm_date_format *format = format_of(reading, attempt);
    if (format->serial ||
        lm_pattern_match(&format->pattern, text, attempt >= reading->count, layout))
      break;
  }
  return attempt;
}

/* Makes the attempts from `attempt` on. If all fail, the reason is that of the first match. */
static const char *read_slowly(lm_date_reader *reader, size_t attempt, lm_cell text, lm_type type,
                               lm_cell *out) {
  const lm_date_reading *reading = reader->reading;
  const char *first = reading->mismatch;
  lm_layout layout;
  for (; (attempt = next_match(reading, attempt, text, &layout)) < 2 * reading->count; attempt++) {
    const lm_serial *serial = format_of(reading, attempt)->serial;
    const char *reason = serial ? read_serial(reader, serial, text, type, out)
                                : read_layout(reader, &layout, text.text, type, out);
    if (!reason)
      return NULL;
    first = first == reading->mismatch ? reason : first;
  }
  *out = LM_NULL;
  return lm_scan_done(lm_scan_of(text)) ? NULL : first;
}

static inline lm_lanes load_lanes(const char *at) {
  return (lm_lanes)lm_load_vector(at);
}

static inline bool has_shape(const lm_date_shape *shape, lm_cell text) {
  lm_vector strays = ((load_lanes(text.text) ^ shape->bytes[0]) > shape->leeway[0]) |
                     ((load_lanes(text.text + 16) ^ shape->bytes[1]) > shape->leeway[1]);
  return text.size == shape->size && !lm_vector_bits(strays);
}

static lm_date_shape *find_shape(lm_date_reader *reader, lm_cell text) {
  lm_lanes bytes[2], leeway[2], lanes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  for (size_t half = 0; half < 2; half++, lanes += 16) {
    lm_lanes own = load_lanes(text.text + 16 * half), past = lanes >= (unsigned char)text.size;
    lm_lanes digits = (own ^ '0') <= 9;
    bytes[half] = own & ~(digits & 15) & ~past;
    leeway[half] = (digits & 9) | past;
  }
  uint64_t words[LM_SHAPE_SIZE / 8];
  memcpy(words, bytes, sizeof words);
  uint64_t hash = (words[0] + 3 * words[1] + 5 * words[2]) * UINT64_C(0x9E3779B97F4A7C15);
  lm_date_shape *shape = &reader->shapes[hash >> (64 - LM_SHAPE_BITS)];
  for (size_t left = LM_SHAPE_PROBES; !has_shape(shape, text); shape++) {
    if (!shape->size || !--left) {
      *shape = (lm_date_shape){{bytes[0], bytes[1]}, {leeway[0], leeway[1]}, .size = text.size};
      shape->attempt = next_match(reader->reading, 0, text, &shape->layout);
      break;
    }
  }
  return reader->last = shape;
}

static size_t find_rival(const lm_date_reading *reading, const lm_date_shape *shape, lm_cell text) {
  size_t attempt = shape->attempt;
  lm_layout layout;
  do
    attempt = next_match(reading, attempt + 1, text, &layout);
  while (attempt < 2 * reading->count && memcmp(&layout, &shape->layout, sizeof layout) == 0);
  return attempt;
}

static const char *read_text(lm_date_reader *reader, lm_cell text, lm_type type, lm_cell *out) {
  if (text.size > reader->longest_shape)
    return read_slowly(reader, 0, text, type, out);
  lm_date_shape *shape = find_shape(reader, text);
  if (!shape->layout.digits[LM_YEAR].width)
    return read_slowly(reader, shape->attempt, text, type, out);
  const char *reason = read_layout(reader, &shape->layout, text.text, type, out);
  if (!reason)
    return NULL;
  if (!shape->rival)
    shape->rival = find_rival(reader->reading, shape, text);
  if (shape->rival < 2 * reader->reading->count)
    return read_slowly(reader, shape->attempt, text, type, out);
  *out = LM_NULL;
  return reason;
}

const char *lm_date_read(lm_date_reader *reader, lm_cell text, lm_type type, lm_cell *out) {
  const char *reason = read_text(reader, text, type, out);
  char narrow[LM_MAX_DATE_TEXT + LM_SLACK];
  if (reason && text.size <= LM_MAX_DATE_TEXT && lm_narrow(&text, narrow))
    return read_text(reader, text, type, out);
  return reason;
}

bool lm_date_read_by_all(lm_date_reader *readers, size_t count, lm_cell text) {
  if (text.size > readers->longest_shape)
    return false;
  lm_date_shape *shape = has_shape(readers->last, text) ? readers->last : find_shape(readers, text);
  if (!shape->compared) {
    shape->compared = true;
    shape->shared = shape->layout.digits[LM_YEAR].width;
    for (size_t i = 1; i < count && shape->shared; i++)
      shape->shared =
          text.size <= readers[i].longest_shape &&
          !memcmp(&find_shape(&readers[i], text)->layout, &shape->layout, sizeof shape->layout);
  }
  lm_cell time;
  return shape->shared && !read_layout(readers, &shape->layout, text.text, LM_TIME, &time);
}

__attribute__((flatten)) size_t lm_date_read_alike(lm_date_reader *reader, const lm_cell *texts,
                                                   size_t count, lm_type type, lm_cell *out) {
  /* A copy, which the compiler knows that no write to `out` changes. */
  const lm_date_shape shape = *reader->last;
  size_t row = 0;
  for (; row < count && shape.layout.digits[LM_YEAR].width; row++) {
    if (!texts[row].size)
      out[row] = LM_NULL;
    else if (!has_shape(&shape, texts[row]) ||
             read_layout(reader, &shape.layout, texts[row].text, type, &out[row]))
      break;
  }
  return row;
}
