#include "parse/number.h"

#include "value/decimal.h"
#include "value/scan.h"
#include "value/text.h"

#include <utf8proc.h>

const char lm_not_a_number[] = "is not a number";

/* Room for the most digits that a number may have, however they are grouped. */
enum { LONGEST = 4 * LM_MAX_DIGITS };

/* Currencies written in letters, each followed by a space. Units such as KGS are left out on
 * purpose: dropping one could change what the number means. */
static const char currencies[] =
    "AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KES "
    "KRW MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR "
    "US$ AU$ CA$ HK$ MX$ NZ$ A$ C$ R$ S$ Fr. kr. kr zł Kč Ft lei ";

/* What stands around the digits. */
typedef struct {
  bool has_sign, negative, has_currency, open;
} dress;

static bool take_currency(lm_scan *text) {
  size_t left = (size_t)(text->end - text->at);
  utf8proc_int32_t sign;
  utf8proc_ssize_t width =
      utf8proc_iterate((const utf8proc_uint8_t *)text->at, (utf8proc_ssize_t)left, &sign);
  /* Cents are not the unit of the amounts around them. */
  if (width > 0 && utf8proc_category(sign) == UTF8PROC_CATEGORY_SC && sign != 0xA2) {
    text->at += width;
    return true;
  }
  if (sign < 'A')
    return false;
  for (const char *name = currencies, *end; (end = strchr(name, ' ')); name = end + 1) {
    size_t size = (size_t)(end - name);
    if (size <= left && memcmp(name, text->at, size) == 0) {
      text->at += size;
      return true;
    }
  }
  return false;
}

static bool take_minus(lm_scan *text) {
  return lm_take(text, '-') || lm_take_string(text, "\u2212") || lm_take_string(text, "\u2013");
}

/* Takes signs, brackets and currencies on one side of the digits, each at most once a number. */
static void take_dress(lm_scan *text, bool before, dress *d) {
  for (lm_take_blanks(text); text->at < text->end; lm_take_blanks(text)) {
    if (lm_is_digit(*text->at))
      return;
    if (!d->has_sign && take_minus(text))
      d->has_sign = d->negative = true;
    else if (!d->has_sign && before && lm_take(text, '+'))
      d->has_sign = true;
    else if (!d->has_sign && before && lm_take(text, '('))
      d->has_sign = d->negative = d->open = true;
    else if (d->open && !before && lm_take(text, ')'))
      d->open = false;
    else if (!d->has_currency && take_currency(text))
      d->has_currency = true;
    else
      return;
  }
}

static char *copy_digits(lm_scan *text, char *to) {
  while (text->at < text->end && lm_is_digit(*text->at))
    *to++ = *text->at++;
  return to;
}

/* Takes a mark that may group digits, and tells its kind; or 0. */
static char take_group_mark(lm_scan *text, char separator) {
  char other = separator == '.' ? ',' : '.';
  if (lm_take(text, other))
    return other;
  if (lm_take_space(text))
    return ' ';
  return lm_take(text, '\'') || lm_take_string(text, "\u2019") ? '\'' : 0;
}

/* Copies the groups of three digits that come next, which must all have the same mark. */
static char *copy_groups(lm_scan *text, char separator, char *to) {
  for (char first = 0;;) {
    lm_scan next = *text;
    char mark = take_group_mark(&next, separator);
    if (!mark || (first && mark != first) || lm_digits_ahead(next) != 3)
      return to;
    first = mark;
    *text = next;
    to = copy_digits(text, to);
  }
}

/* Takes an exponent if one comes next. One too large for any number is cut to another such. */
static int64_t take_exponent(lm_scan *text) {
  lm_scan next = *text;
  if (!lm_take(&next, 'e') && !lm_take(&next, 'E'))
    return 0;
  bool negative = !lm_take(&next, '+') && take_minus(&next);
  int64_t exponent = 0;
  for (size_t left = lm_digits_ahead(next); left--; *text = next)
    exponent = (int64_t)lm_min((size_t)(exponent * 10 + (*next.at++ - '0')), INT32_MAX);
  return negative ? -exponent : exponent;
}

static const char *read_dressed(lm_arena *arena, lm_scan rest, char separator, lm_cell *out) {
  char digits[LONGEST];
  dress d = {0};
  take_dress(&rest, true, &d);
  char *first_group = copy_digits(&rest, digits), *point = first_group;
  if (point > digits && point <= digits + 3 && *digits != '0')
    point = copy_groups(&rest, separator, point);
  bool has_point = lm_take(&rest, separator);
  char *end = has_point ? copy_digits(&rest, point) : point;
  /* In a price such as 12,- or 12.-- the dashes stand for no cents. */
  if (has_point && end == point && take_minus(&rest))
    take_minus(&rest);
  int64_t exponent = point == first_group ? take_exponent(&rest) : 0;
  take_dress(&rest, false, &d);
  if (end == digits || d.open || rest.at < rest.end)
    return lm_not_a_number;
  return lm_decimal_spell(arena, d.negative, lm_text_until(digits, end), end - point - exponent,
                          out);
}

const char *lm_number_read(lm_arena *arena, lm_cell text, char separator, lm_cell *out) {
  *out = lm_plain_number(text);
  if (out->size && text.size <= LM_MAX_DIGITS &&
      (separator == '.' || !memchr(text.text, '.', text.size)))
    return NULL;
  *out = LM_NULL;
  lm_scan rest = lm_scan_of(text);
  if (lm_scan_done(rest))
    return NULL;
  if (text.size > LONGEST)
    return lm_digits_ahead(rest) > LM_MAX_DIGITS ? lm_too_many_digits : lm_not_a_number;
  const char *reason = read_dressed(arena, rest, separator, out);
  char narrow[LONGEST];
  return reason && lm_narrow(&text, narrow) ? read_dressed(arena, lm_scan_of(text), separator, out)
                                            : reason;
}

bool lm_has_plain_mantissa(lm_cell text) {
  size_t mark = 0;
  while (mark < text.size && (text.text[mark] | 32) != 'e')
    mark++;
  return mark && lm_plain_number(lm_text(text.text, mark)).size;
}

bool lm_may_be_grouped(lm_cell text) {
  const char *point = text.size ? memchr(text.text, '.', text.size) : NULL;
  return point &&
         lm_digits_ahead(lm_scan_of(lm_text_until(point + 1, text.text + text.size))) == 3 &&
         !memchr(text.text, ',', text.size);
}
