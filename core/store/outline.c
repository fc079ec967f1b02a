#include "store/outline.h"

#include "key/fold.h"
#include "value/units.h"

/* A longer key is cut. No number's is. */
enum { KEY_SIZE = 25, SAMPLES = 6 };

_Static_assert(2 * (KEY_SIZE + 2) + 2 <= LM_OUTLINE_SIZE, "a column's items fit");

/* Text in no order spans nearly all values in every chunk, so its bounds are not worth finding. */
static bool seems_ordered(const lm_cell *texts, size_t count) {
  bool rises = true, falls = true;
  lm_cell before = LM_NULL;
  for (size_t i = 0; count && i < SAMPLES; i++) {
    lm_cell text = texts[i * (count - 1) / (SAMPLES - 1)];
    rises &= !before.size || !text.size || !lm_precedes(text, before);
    falls &= !before.size || !text.size || !lm_precedes(before, text);
    before = text.size ? text : before;
  }
  return rises || falls;
}

static void find_bounds(const lm_cell *texts, size_t count, lm_cell bounds[2]) {
  bounds[0] = bounds[1] = LM_NULL;
  for (const lm_cell *text = texts; text < texts + count; text++) {
    if (text->size && !bounds[0].size)
      bounds[0] = bounds[1] = *text;
    else if (text->size && lm_precedes(bounds[1], *text))
      bounds[1] = *text;
    else if (text->size && lm_precedes(*text, bounds[0]))
      bounds[0] = *text;
  }
}

static char *put_bound(char *to, lm_type type, lm_cell cell, bool is_high) {
  if (!cell.size) { /* There is no value, so the least is above all, and the greatest below. */
    *to++ = 1;
    *to++ = is_high ? 0 : (char)0xFF;
    return to;
  }
  char key[KEY_SIZE + 2 * LM_SLACK];
  cell.size = lm_min(cell.size, KEY_SIZE);
  size_t size = (size_t)(lm_fold_rising(key, type, cell) - key);
  key[KEY_SIZE] = (char)0xFF;
  size = size > KEY_SIZE ? (size_t)KEY_SIZE + is_high : size;
  *to++ = (char)size;
  return lm_copy(to, key, size);
}

char *lm_outline_put(char *to, const lm_encoding *plan, lm_arena *arena) {
  lm_type type = plan->column.type;
  lm_cell bounds[] = {plan->least, plan->most};
  bool is_known = lm_is_fixed(type), has_nulls = is_known ? plan->has_nulls : !plan->packing.base;
  if (lm_is_unspelled(type) && !lm_units_spell(arena, bounds, lm_scale_of(type), 2, bounds))
    return NULL;
  if ((type == LM_TEXT && (plan->codes || seems_ordered(plan->texts, plan->text_count))) ||
      (type == LM_NUMERIC && plan->text_count == 1 && plan->texts->size <= LM_SHORT_DECIMAL)) {
    find_bounds(plan->texts, plan->text_count, bounds);
    is_known = true;
  }
  for (size_t i = 0; i < 2; i++) {
    *to = 0;
    to = is_known ? put_bound(to, lm_spelled_type(type), bounds[i], i) : to + 1;
  }
  to[0] = to[1] = (char)!has_nulls;
  return to + 1 + !has_nulls;
}

lm_cell lm_outline_item(lm_cell outline, size_t place) {
  size_t at = 0;
  for (; place && at < outline.size; place--)
    at += 1 + (size_t)(uint8_t)outline.text[at];
  size_t size = at < outline.size ? (uint8_t)outline.text[at] : 0;
  return size && at + size < outline.size ? lm_text(outline.text + at + 1, size) : LM_NULL;
}

/* All texts between two have the bytes that those share, and then one between their next. */
bool lm_outline_may_start(lm_cell least, lm_cell most, lm_cell start) {
  if (most.size && !most.text[0]) /* It has no value at all. */
    return false;
  for (size_t i = 0, at = LM_RISING_TEXT_HEAD; i < start.size && at < most.size; i++, at++) {
    int low = at < least.size ? (uint8_t)least.text[at] : 0, high = (uint8_t)most.text[at];
    int own = (uint8_t)start.text[i], other = (unsigned)((own | 32) - 'a') < 26 ? own ^ 32 : own;
    if ((own < low || own > high) && (other < low || other > high))
      return false;
    if (low != high)
      break;
  }
  return true;
}
