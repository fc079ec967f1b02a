#include "value/convert.h"

#include "value/calendar.h"
#include "value/decimal.h"
#include "value/print.h"
#include "value/scan.h"

#include <strings.h>

/* Takes exactly `count` digits that make at most `limit`. */
static bool take_number(lm_scan *text, int count, int limit, int *out) {
  for (*out = 0; count--; text->at++) {
    if (text->at == text->end || !lm_is_digit(*text->at))
      return false;
    *out = *out * 10 + *text->at - '0';
  }
  return *out <= limit;
}

static bool take_date(lm_scan *text, int64_t *days) {
  lm_civil date;
  if (!take_number(text, 4, 9999, &date.year) || !lm_take(text, '-') ||
      !take_number(text, 2, 12, &date.month) || !lm_take(text, '-') ||
      !take_number(text, 2, 31, &date.day) || !lm_civil_exists(date))
    return false;
  *days = lm_days_from_civil(date);
  return true;
}

static bool take_clock(lm_scan *text, int64_t *micros) {
  int hour, minute, second = 0, digit;
  if (!take_number(text, 2, 23, &hour) || !lm_take(text, ':') ||
      !take_number(text, 2, 59, &minute) ||
      (lm_take(text, ':') && !take_number(text, 2, 59, &second)))
    return false;
  *micros = ((hour * 60 + minute) * 60 + second) * LM_SECOND;
  if (!lm_take(text, '.'))
    return true;
  int64_t unit = LM_SECOND;
  while (unit > 1 && take_number(text, 1, 9, &digit))
    *micros += digit * (unit /= 10);
  return unit < LM_SECOND;
}

static bool take_offset(lm_scan *text, int64_t *micros) {
  int hours = 0, minutes = 0, sign = lm_take(text, '-') ? -1 : lm_take(text, '+');
  if (sign ? !take_number(text, 2, 18, &hours) : !lm_take(text, 'Z'))
    return false;
  if (sign && (lm_take(text, ':') || text->at < text->end) && !take_number(text, 2, 59, &minutes))
    return false;
  *micros = (int64_t)sign * (hours * 60 + minutes) * 60 * LM_SECOND;
  return true;
}

static bool read_time(lm_scan text, const lm_zone *zone, int64_t *time) {
  int64_t days, clock = 0, offset;
  if (!take_date(&text, &days) ||
      (text.at < text.end &&
       !((lm_take(&text, 'T') || lm_take(&text, ' ')) && take_clock(&text, &clock))))
    return false;
  clock += days * LM_DAY;
  if (text.at == text.end)
    *time = lm_zone_time(zone, clock);
  else if (take_offset(&text, &offset))
    *time = clock - offset;
  else
    return false;
  return text.at == text.end && lm_time_in_range(*time);
}

static bool spells(lm_cell text, const char *word) {
  return text.size == strlen(word) && strncasecmp(text.text, word, text.size) == 0;
}

static const char *read_text(const lm_zone *zone, lm_cell text, lm_type to, lm_cell *out) {
  lm_scan rest = lm_scan_of(text);
  *out = lm_number(0);
  switch (to) {
  case LM_NUMERIC:
    *out = lm_plain_number(text);
    if (out->size > LM_MAX_DIGITS && lm_decimal_digits(*out) > LM_MAX_DIGITS)
      return lm_too_many_digits;
    return out->size ? NULL : "is not a number such as 1500.25";
  case LM_BIGINT:
    text = lm_plain_number(text);
    return text.size && lm_decimal_to_bigint(text, &out->number)
               ? NULL
               : "is not a whole number of at most 18 digits, such as 10";
  case LM_DATE:
    return take_date(&rest, &out->number) && rest.at == rest.end
               ? NULL
               : "is not a date such as 2026-07-04";
  case LM_TIME:
    return read_time(rest, zone, &out->number) ? NULL
                                               : "is not a time such as 2026-07-01T14:30:00Z";
  case LM_BOOLEAN:
    out->number = spells(text, "true");
    return out->number || spells(text, "false") ? NULL : "is not true or false";
  default:
    *out = text;
    return to < LM_CONFLICTS ? NULL : "is not a list";
  }
}

const char *lm_convert(lm_arena *arena, const lm_zone *zone, lm_type from, lm_cell cell, lm_type to,
                       lm_cell *out) {
  if (from == to) {
    *out = cell;
    return NULL;
  }
  if (from == LM_DATE && to == LM_TIME) {
    *out = lm_number(lm_zone_time(zone, cell.number * LM_DAY));
    return lm_time_in_range(out->number) ? NULL : "starts before the year 1";
  }
  if (from == LM_TIME && to == LM_DATE) {
    *out = lm_number(lm_zone_day(zone, cell.number));
    return lm_day_in_range(out->number) ? NULL : "falls outside the years 1 to 9999";
  }
  lm_cell text;
  return lm_printed(arena, from, cell, &text) ? read_text(zone, text, to, out) : lm_out_of_memory;
}

lm_type lm_common_type(lm_type a, lm_type b) {
  unsigned both = 1U << a | 1U << b;
  if (both == (1U << LM_BIGINT | 1U << LM_NUMERIC))
    return LM_NUMERIC;
  if (both == (1U << LM_DATE | 1U << LM_TIME))
    return LM_TIME;
  return a == b ? a : LM_TEXT;
}
