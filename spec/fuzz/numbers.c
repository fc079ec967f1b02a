/* The input is cells, one a line. What is read must be canonical, and must obey the laws of
 * arithmetic with the number before it; a running sum must agree with plain addition. */
#include "parse/number.h"
#include "value/arithmetic.h"
#include "value/sum.h"

#include <assert.h>

/* With no more, no result below has too many digits. */
enum { SAFE_DIGITS = 200 };

static lm_cell must(lm_decimal_operator *operation, lm_arena *arena, lm_cell a, lm_cell b) {
  lm_cell result;
  assert(!operation(arena, a, b, &result) && lm_same_text(result, lm_plain_number(result)));
  return result;
}

static void check_laws(lm_arena *arena, lm_cell a, lm_cell b) {
  assert(lm_same_text(a, must(lm_decimal_subtract, arena, must(lm_decimal_add, arena, a, b), b)));
  lm_cell gap = must(lm_decimal_subtract, arena, a, b), low, high;
  assert((lm_decimal_compare(a, b) < 0) == (gap.text[0] == '-'));
  assert(!lm_decimal_round(arena, a, (int)b.size - 4, LM_FLOOR, &low));
  assert(!lm_decimal_round(arena, a, (int)b.size - 4, LM_CEILING, &high));
  assert(lm_decimal_compare(low, a) <= 0 && lm_decimal_compare(a, high) <= 0);
  if (b.size == 1 && b.text[0] == '0')
    return;
  lm_cell times = must(lm_decimal_multiply, arena, must(lm_decimal_floor_divide, arena, a, b), b);
  assert(lm_same_text(a, must(lm_decimal_add, arena, times, must(lm_decimal_modulo, arena, a, b))));
  must(lm_decimal_divide, arena, a, b);
}

/* Short texts take a path of their own through lm_plain_number. Zeros after a fraction lead off it.
 */
static void check_plain(lm_arena *arena, lm_cell text) {
  enum { ZEROS = 16 };
  if (!text.size || text.text[text.size - 1] == '.')
    return;
  char *longer = lm_alloc(arena, 1, text.size + 1 + ZEROS),
       *end = mempcpy(longer, text.text, text.size);
  if (!memchr(text.text, '.', text.size))
    *end++ = '.';
  memset(end, '0', ZEROS);
  assert(lm_same_text(lm_plain_number(text), lm_plain_number(lm_text_until(longer, end + ZEROS))));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lm_arena arena = {0};
  const char *at = lm_arena_copy(&arena, (const char *)data, size), *end = at + size;
  lm_cell total = lm_text(lm_arena_copy(&arena, "0", 1), 1), last = total, number;
  lm_sum sum = {0};
  for (const char *stop; at < end; at = stop + 1) {
    stop = memchr(at, '\n', (size_t)(end - at));
    lm_cell text = lm_text_until(at, stop = stop ? stop : end);
    check_plain(&arena, text);
    if (!text.size || lm_number_read(&arena, text, ".,"[size % 2], &number) || !number.size)
      continue;
    assert(lm_same_text(number, lm_plain_number(number)));
    assert(lm_decimal_digits(number) <= LM_MAX_DIGITS);
    lm_cell ignored;
    if (number.size > SAFE_DIGITS) {
      lm_decimal_divide(&arena, last, number, &ignored);
      lm_decimal_multiply(&arena, number, number, &ignored);
      continue;
    }
    check_laws(&arena, last, number);
    total = must(lm_decimal_add, &arena, total, last = number);
    assert(!lm_sum_add(&sum, &arena, LM_NUMERIC, number));
  }
  assert(!lm_sum_total(&sum, &arena, &number) && lm_same_text(number, total));
  lm_arena_free(&arena);
  return 0;
}
