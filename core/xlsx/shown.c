#include "xlsx/shown.h"

#include "parse/number.h"
#include "read/floats.h"
#include "value/calendar.h"
#include "value/decimal.h"
#include "value/print.h"
#include "value/text.h"

#include <math.h>
#include <stdio.h>

enum { SHOWN_DIGITS = 15, ROOM = 64, MILLISECOND = 1000 };

/* Spreadsheets count a 29 February 1900, so their zero is a day earlier for the dates after it. */
enum { ZERO_1900 = -25569, ZERO_1904 = -24107, FALSE_LEAP_DAY = 60, MAX_SERIAL = 3000000 };

static char *print_clock(char *to, int64_t micros) {
  int64_t size = micros < 0 ? -micros : micros, seconds = size / LM_SECOND;
  to += sprintf(to, "%s%02d:%02d:%02d", micros < 0 ? "-" : "", (int)(seconds / 3600),
                (int)(seconds / 60 % 60), (int)(seconds % 60));
  return size % LM_SECOND ? to + sprintf(to, ".%03d", (int)(size % LM_SECOND / MILLISECOND)) : to;
}

/* Gives the end, or NULL if there is no such day. A style never hides a part of the value. */
static char *print_serial(char *to, double serial, int style, bool from_1904, lm_type *type) {
  if (fabs(serial) > MAX_SERIAL)
    return NULL;
  int64_t micros = llround(serial * 86400 * 1000) * MILLISECOND;
  int64_t day = lm_floor_divide(micros, LM_DAY), clock = micros - day * LM_DAY;
  *type = LM_TEXT;
  if (style == LM_STYLE_ELAPSED || (style == LM_STYLE_CLOCK && micros <= LM_DAY))
    return print_clock(to, micros);
  if (from_1904 ? day < 0 : day < 1 || day == FALSE_LEAP_DAY)
    return NULL;
  day += from_1904 ? ZERO_1904 : ZERO_1900 + (day < FALSE_LEAP_DAY);
  if (!lm_day_in_range(day))
    return NULL;
  *type = style == LM_STYLE_DATE && !clock ? LM_DATE : LM_TIME;
  if (style == LM_STYLE_UTC)
    return lm_print_fixed(to, LM_TIME, day * LM_DAY + clock);
  to = lm_print_fixed(to, LM_DATE, day);
  *to = ' ';
  return *type == LM_DATE ? to : print_clock(to + 1, clock);
}

/* Digits for which the mask has no room stand in its first place. */
static char *fill_mask(char *to, lm_cell mask, int64_t whole) {
  size_t places = 0;
  for (size_t at = 0; at < mask.size; at++)
    places += mask.text[at] == LM_MASK_DIGIT;
  char digits[LM_FIXED_PRINT];
  size_t left = (size_t)(lm_print_fixed(digits, LM_BIGINT, whole) - digits) - (whole < 0);
  const char *next = digits + (whole < 0);
  *to = '-';
  to += whole < 0;
  for (size_t at = 0; at < mask.size; at++) {
    bool is_place = mask.text[at] == LM_MASK_DIGIT;
    if (!is_place || left < places)
      *to++ = (char)(is_place ? '0' : mask.text[at]);
    for (; is_place && left >= places; left--)
      *to++ = *next++;
    places -= is_place;
  }
  return to;
}

/* A whole number that is written out in full keeps all its digits: it may be an identifier from a
 * program that has no floats. */
static bool is_exact(lm_cell text) {
  return lm_plain_number(text).size &&
         (text.size <= SHOWN_DIGITS || !memchr(text.text, '.', text.size));
}

const char *lm_show_number(lm_arena *arena, lm_style style, bool from_1904, lm_cell *text,
                           lm_type *type) {
  bool dated = style.kind != LM_STYLE_NUMBER && !style.mask.size, exact = !dated && is_exact(*text);
  double value = 0;
  if (!exact && !lm_read_float(text->text, text->size, &value))
    return "is stored as a number, but is none";
  char *room = lm_reserve(arena, ROOM + style.mask.size), *end = room;
  if (!room)
    return lm_out_of_memory;
  if (dated) {
    if (!(end = print_serial(room, value, style.kind, from_1904, type)))
      return "is formatted as a date, but there is no such day";
  } else {
    if (!exact)
      end = lm_print_float(room, value, SHOWN_DIGITS);
    *text = exact ? lm_plain_number(*text) : lm_text_until(room, end);
    int64_t whole;
    *type = lm_decimal_to_bigint(*text, &whole) ? LM_BIGINT : LM_NUMERIC;
    if (*type == LM_BIGINT && style.mask.size) {
      *type = LM_TEXT;
      end = fill_mask(room, style.mask, whole);
    }
  }
  if (end > room)
    *text = lm_text_until(room, end);
  lm_commit(arena, end);
  /* Among text it stays as it is spelled here. */
  bool has_exponent = *type == LM_NUMERIC && memchr(text->text, 'e', text->size);
  return has_exponent ? lm_number_read(arena, *text, '.', text) : NULL;
}
