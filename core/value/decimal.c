#include "value/decimal.h"

static const char *skip_digits(const char *at, const char *end) {
  while (at < end && lm_is_digit(*at))
    at++;
  return at;
}

lm_cell lm_plain_number(lm_cell text) {
  if (!text.size)
    return LM_NULL;
  const char *end = text.text + text.size, *digits = text.text + (text.text[0] == '-');
  const char *point = skip_digits(digits, end);
  if (point == digits || (*digits == '0' && point > digits + 1))
    return LM_NULL;
  if (point < end) {
    if (*point != '.' || point + 1 == end || skip_digits(point + 1, end) < end)
      return LM_NULL;
    while (end[-1] == '0')
      end--;
    end -= end[-1] == '.';
  }
  bool zero = *digits == '0' && end == digits + 1;
  return lm_text_until(zero ? digits : text.text, end);
}

int lm_decimal_compare(lm_cell a, lm_cell b) {
  bool negative = a.text[0] == '-';
  if (negative != (b.text[0] == '-'))
    return negative ? -1 : 1;
  size_t a_whole = lm_whole_digits(a), b_whole = lm_whole_digits(b);
  int order = (a_whole > b_whole) - (a_whole < b_whole);
  if (!order)
    order = lm_compare_bytes(a.text, a.size, b.text, b.size);
  return negative ? -order : order;
}

bool lm_decimal_to_bigint(lm_cell decimal, int64_t *out) {
  bool negative = decimal.text[0] == '-';
  int64_t value = 0;
  for (size_t at = negative; at < decimal.size; at++) {
    int digit = decimal.text[at] - '0';
    if (!lm_is_digit(decimal.text[at]) || __builtin_mul_overflow(value, 10, &value) ||
        __builtin_add_overflow(value, negative ? -digit : digit, &value))
      return false;
  }
  *out = value;
  return true;
}
