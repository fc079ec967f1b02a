#include "report/report.h"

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
