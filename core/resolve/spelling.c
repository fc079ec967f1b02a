#include "resolve/spelling.h"

/* The lengths from which a word may have one error, and a word of letters two. */
enum { ONE_ERROR = 4, TWO_ERRORS = 7, LONGEST_CONTRACTION = 4 };

/* The bytes that each kind of error takes from the two words. The last is a swap. */
static const size_t TAKEN[][2] = {{1, 1}, {1, 0}, {0, 1}, {2, 2}};
enum { KINDS = sizeof TAKEN / sizeof *TAKEN, SWAP = KINDS - 1 };

static lm_cell after(lm_cell text, size_t count) {
  return lm_text(text.text + count, text.size - count);
}

static void skip_shared_start(lm_cell *a, lm_cell *b) {
  size_t shared = lm_shared_prefix(a->text, b->text, lm_min(a->size, b->size));
  *a = after(*a, shared);
  *b = after(*b, shared);
}

static bool may_start_with(lm_cell a, lm_cell b, size_t kind) {
  return a.size >= TAKEN[kind][0] && b.size >= TAKEN[kind][1] &&
         (kind != SWAP || (a.text[0] == b.text[1] && a.text[1] == b.text[0]));
}

static bool one_apart(lm_cell a, lm_cell b) {
  skip_shared_start(&a, &b);
  for (size_t kind = 0; kind < KINDS; kind++)
    if (may_start_with(a, b, kind) &&
        lm_same_text(after(a, TAKEN[kind][0]), after(b, TAKEN[kind][1])))
      return true;
  return false;
}

static bool two_apart(lm_cell a, lm_cell b) {
  skip_shared_start(&a, &b);
  for (size_t kind = 0; kind < KINDS; kind++)
    if (may_start_with(a, b, kind) && one_apart(after(a, TAKEN[kind][0]), after(b, TAKEN[kind][1])))
      return true;
  return false;
}

unsigned lm_typing_errors(lm_cell a, lm_cell b) {
  size_t longer = lm_max(a.size, b.size), gap = longer - lm_min(a.size, b.size);
  if (longer < ONE_ERROR || gap > 2)
    return 0;
  if (gap < 2 && one_apart(a, b))
    return 1;
  return longer >= TWO_ERRORS && !lm_is_digit(a.text[0]) && two_apart(a, b) ? 2 : 0;
}

bool lm_abbreviates(lm_cell brief, lm_cell full) {
  if (brief.size >= full.size || brief.text[0] != full.text[0] || lm_is_digit(brief.text[0]))
    return false;
  size_t found = lm_shared_prefix(brief.text, full.text, brief.size);
  for (size_t at = found; brief.size <= LONGEST_CONTRACTION && found < brief.size && at < full.size;
       at++)
    found += full.text[at] == brief.text[found];
  return found == brief.size;
}
