#include "parse/serial.h"

#include "value/calendar.h"
#include "value/scaled.h"
#include "value/scan.h"

/* Spreadsheets count a 29 February 1900, so their zero is a day earlier for the dates after it. */
enum { ZERO_1900 = -25569, ZERO_1904 = -24107, FALSE_LEAP_DAY = 60, MOST_DIGITS = 18 };

static const lm_serial serials[] = {{"excel_date", LM_DAY, ZERO_1900, false},
                                    {"excel_time", LM_DAY, ZERO_1900, true},
                                    {"excel_date_1904", LM_DAY, ZERO_1904, false},
                                    {"excel_time_1904", LM_DAY, ZERO_1904, true},
                                    {"epoch_seconds", LM_SECOND, 0, true},
                                    {"epoch_milliseconds", 1000, 0, true},
                                    {"epoch_microseconds", 1, 0, true}};

const lm_serial *lm_serial_find(lm_cell name) {
  for (size_t i = 0; i < sizeof serials / sizeof *serials; i++)
    if (name.size == strlen(serials[i].name) && memcmp(name.text, serials[i].name, name.size) == 0)
      return &serials[i];
  return NULL;
}

/* Takes up to MOST_DIGITS digits, and returns 10 to the power of how many it took. */
static int64_t take_number(lm_scan *text, int64_t *out) {
  int64_t scale = 1;
  *out = 0;
  for (size_t left = lm_min(lm_digits_ahead(*text), MOST_DIGITS); left--; scale *= 10)
    *out = *out * 10 + (*text->at++ - '0');
  return scale;
}

/* Few times are a decimal fraction of a day, so a serial is itself rounded. This gives the minute
 * or the second that it was rounded from, and failing those the nearest millisecond. */
static int64_t clock_of(int64_t fraction, int64_t scale) {
  static const int64_t units[] = {60 * LM_SECOND, LM_SECOND, 1000};
  lm_wide scaled = (lm_wide)fraction * LM_DAY, nearest = 0;
  for (size_t i = 0; i < 3; i++) {
    lm_wide step = (lm_wide)units[i] * scale;
    nearest = (scaled + step / 2) / step * step;
    if (nearest - scaled <= LM_DAY / 2 && scaled - nearest <= LM_DAY / 2)
      break;
  }
  return (int64_t)(nearest / scale);
}

bool lm_serial_read(const lm_serial *serial, lm_cell text, int64_t *out, bool *finer) {
  lm_scan rest = lm_scan_of(text);
  lm_take_blanks(&rest);
  bool days = serial->unit == LM_DAY, negative = !days && lm_take(&rest, '-');
  int64_t whole, fraction = 0, scale = 1;
  if (take_number(&rest, &whole) == 1)
    return false;
  if (lm_take(&rest, '.') || lm_take(&rest, ','))
    scale = take_number(&rest, &fraction);
  if (!lm_scan_done(rest) || (fraction && !serial->has_time))
    return false;
  if (serial->zero_day == ZERO_1900) {
    if (whole == 0 || whole == FALSE_LEAP_DAY)
      return false;
    whole += whole < FALSE_LEAP_DAY;
  }
  lm_wide part = (lm_wide)fraction * serial->unit;
  lm_wide micros =
      (lm_wide)whole * serial->unit + (days ? clock_of(fraction, scale) : part / scale);
  *finer = !days && part % scale;
  if (micros > INT64_MAX / 2)
    return false;
  *out = (int64_t)(negative ? -micros : micros) + serial->zero_day * LM_DAY;
  return lm_time_in_range(*out);
}
