#include "value/conflicts.h"

#include "value/print.h"

void lm_conflict_append(lm_buffer *conflicts, lm_type type, lm_conflict entry) {
  char spelled[LM_FIXED_PRINT + LM_SLACK];
  lm_cell value = entry.value;
  if (value.size && type == LM_TIME)
    value = lm_text_until(spelled, lm_print_spaced_time(spelled, value.number));
  else if (value.size && lm_is_fixed(type))
    value = lm_text_until(spelled, lm_print_fixed(spelled, type, value.number));
  else if (value.size && type >= LM_LIST)
    conflicts->failed |= !lm_printed(conflicts->arena, type, entry.value, &value);
  lm_list_append(conflicts, LM_TEXT, entry.column);
  lm_list_append(conflicts, LM_TEXT, entry.source);
  lm_list_append(conflicts, LM_TEXT, value);
}

lm_cell lm_conflict_next_column(lm_cell *conflicts, lm_cell *name) {
  lm_cell all = *conflicts, rest = all;
  lm_conflict entry;
  *name = LM_NULL;
  while (lm_conflict_next(&rest, &entry) && (!name->size || lm_same_text(entry.column, *name))) {
    *name = entry.column;
    *conflicts = rest;
  }
  if (!name->size)
    *conflicts = LM_NULL;
  return lm_text(all.text, all.size - conflicts->size);
}
