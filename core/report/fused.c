#include "report/fused.h"

#include "value/list.h"

lm_status lm_list_members_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_list_members *list = (const lm_list_members *)step;
  lm_buffer ids = {.arena = lm_batch_arena(batch)}, rows = ids;
  for (uint32_t row = 0; row < batch->rows; row++) {
    lm_cell members = batch->columns[list->members].cells[row], id;
    while (members.size) {
      uint32_t source;
      const char *item = lm_get_varint(members.text, &source), *end = members.text + members.size;
      members = item < end ? lm_text_until(item, end) : LM_NULL;
      if (!lm_list_next(&members, LM_BYTES, &id))
        return lm_fail(err, LM_EIO, "the store is damaged: a row's list of members is cut short");
      if (source == list->source) {
        lm_append(&ids, &id, sizeof id);
        lm_append(&rows, &row, sizeof row);
      }
    }
  }
  if (ids.failed || rows.failed)
    return lm_no_memory(err);
  const lm_column *columns = lm_batch_restart(batch, ids.size / sizeof(lm_cell));
  LM_TRY(lm_batch_share(batch, (lm_column){LM_BYTES, (lm_cell *)(void *)ids.bytes}, err));
  return lm_batch_gather(batch, columns[list->id], (uint32_t *)(void *)rows.bytes, err);
}

lm_status lm_failed_lookups_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_failed_lookups *lookups = (const lm_failed_lookups *)step;
  lm_cell *failed = lm_batch_add(batch, LM_BOOLEAN);
  if (!failed)
    return lm_no_memory(err);
  for (size_t row = 0; row < batch->rows; row++) {
    bool any = false;
    for (size_t i = 0; i < lookups->matches.count; i++) {
      lm_cell matches = batch->columns[lookups->matches.at[i]].cells[row];
      any |= matches.size && !matches.number;
    }
    for (size_t i = 0; i < lookups->listings.count; i++)
      any |= batch->columns[lookups->listings.at[i]].cells[row].size > 0;
    failed[row] = any ? lm_number(1) : LM_NULL;
  }
  return LM_OK;
}
