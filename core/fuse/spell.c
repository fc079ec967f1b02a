#include "fuse/spell.h"

#include "value/print.h"
#include "value/text.h"

enum { PLACES = 4 };

static char *pad_places(char *to, lm_cell decimal) {
  const char *point = memchr(decimal.text, '.', decimal.size);
  size_t places = point ? (size_t)(decimal.text + decimal.size - point) - 1 : 0;
  to = lm_copy(to, decimal.text, decimal.size);
  if (!point)
    *to++ = '.';
  for (; places < PLACES; places++)
    *to++ = '0';
  return to;
}

const char *lm_spell_as_text(const lm_map *map, lm_arena *arena, lm_type from, lm_cell cell,
                             lm_cell *out) {
  (void)map;
  if (from != LM_TIME && from != LM_NUMERIC)
    return lm_printed(arena, from, cell, out) ? NULL : lm_out_of_memory;
  char *start = lm_reserve(arena, cell.size + LM_FIXED_PRINT);
  if (!start)
    return lm_out_of_memory;
  char *end = from == LM_TIME ? lm_print_spaced_time(start, cell.number) : pad_places(start, cell);
  lm_commit(arena, end);
  *out = lm_text_until(start, end);
  return NULL;
}
