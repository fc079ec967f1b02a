#include "value/decimal.h"

#include "base/vector.h"
#include "value/text.h"

const char lm_too_many_digits[] = "has more digits than the 1000 that a number may have";

static char *put_zeros(char *to, int64_t count) {
  return count > 0 ? (char *)memset(to, '0', (size_t)count) + count : to;
}

const char *lm_decimal_spell(lm_arena *arena, bool negative, lm_cell digits, int64_t scale,
                             lm_cell *out) {
  const char *first = digits.text, *end = first + digits.size;
  while (first < end && *first == '0')
    first++;
  for (; first < end && end[-1] == '0'; end--)
    scale--;
  int64_t whole = first == end ? 1 : end - first - scale,
          places = first < end && scale > 0 ? scale : 0;
  int64_t count = (whole > 0 ? whole : 1) + places;
  if (count > LM_MAX_DIGITS)
    return lm_too_many_digits;
  char *start = lm_reserve(arena, (size_t)count + 2), *to = start;
  if (!start)
    return lm_out_of_memory;
  if (negative && first < end)
    *to++ = '-';
  size_t before = whole > 0 ? lm_min((size_t)whole, (size_t)(end - first)) : 0;
  to = put_zeros(mempcpy(to, first, before), whole > 0 ? whole - (int64_t)before : 1);
  if (places) {
    *to++ = '.';
    to = mempcpy(put_zeros(to, -whole), first + before, (size_t)(end - first) - before);
  }
  lm_commit(arena, to);
  *out = lm_text_until(start, to);
  return NULL;
}

static const char *skip_digits(const char *at, const char *end) {
  while (at < end && lm_is_digit(*at))
    at++;
  return at;
}

/* The same as lm_plain_number for up to 16 bytes, with no branch on where the point is. */
static lm_cell short_plain_number(lm_cell text) {
  lm_vector bytes = lm_load_vector(text.text);
  uint32_t first = 1U << (text.text[0] == '-'), past = 1U << text.size, body = past - first;
  uint32_t others = body & ~lm_vector_bits((bytes >= '0') & (bytes <= '9'));
  uint32_t zeros = lm_vector_bits(bytes == '0'), point = others & lm_vector_bits(bytes == '.');
  uint32_t whole = body & (point - 1);
  if (!whole || others != point || (point & (point - 1)) || point << 1 == past ||
      ((zeros & first) && whole != first))
    return LM_NULL;
  uint32_t kept = whole | (body & ~zeros & ~point);
  if (kept == (zeros & first))
    return lm_text(text.text + first - 1, 1);
  return lm_text(text.text, (size_t)(32 - __builtin_clz(kept)));
}

lm_cell lm_plain_number(lm_cell text) {
  if (text.size <= sizeof(lm_vector))
    return text.size ? short_plain_number(text) : LM_NULL;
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
