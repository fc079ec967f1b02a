/* A list is its items one after another: a varint size, then that many bytes (8 for a number,
 * none for null). */
#ifndef LM_LIST_H
#define LM_LIST_H

#include "base/buffer.h"
#include "value/cell.h"

/* Writes one item and returns its end. `to` needs LM_VARINT_MAX + item.size + LM_SLACK bytes. */
static inline char *lm_put_item(char *to, bool fixed, lm_cell item) {
  to = lm_put_varint(to, (uint32_t)item.size);
  if (fixed) {
    lm_store64(to, (uint64_t)item.number);
    return to + item.size;
  }
  return lm_copy(to, lm_readable(item), item.size);
}

/* Reads one item that this process wrote, and returns its end. */
static inline const char *lm_get_item(const char *from, bool fixed, lm_cell *item) {
  uint32_t size;
  from = lm_get_varint(from, &size);
  if (fixed)
    item->number = (int64_t)lm_load64(from);
  else
    item->text = from;
  item->size = size;
  return from + size;
}

static inline void lm_list_append(lm_buffer *list, lm_type item_type, lm_cell item) {
  char *room = lm_buffer_room(list, LM_VARINT_MAX + item.size);
  if (room)
    lm_buffer_keep(list, lm_put_item(room, lm_is_fixed(item_type), item));
}

/* Takes the first item off `*list`. False at its end, or where a stored list is malformed. */
static inline bool lm_list_next(lm_cell *list, lm_type item_type, lm_cell *item) {
  if (!list->size)
    return false;
  uint32_t size;
  size_t used = (size_t)(lm_get_varint(list->text, &size) - list->text) + size;
  if (used > list->size)
    return false;
  *list = lm_text(lm_get_item(list->text, lm_is_fixed(item_type), item), list->size - used);
  return true;
}

/* What was appended from `start` on. A buffer that grows leaves its earlier bytes where they were.
 */
static inline lm_cell lm_text_since(const lm_buffer *text, size_t start) {
  return text->size > start ? lm_text(text->bytes + start, text->size - start) : LM_NULL;
}

static inline lm_type lm_item_type(lm_type list_type) {
  return (lm_type)(list_type - LM_LIST);
}

#endif
