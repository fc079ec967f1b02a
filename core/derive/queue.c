#include "derive/queue.h"

void lm_queue_tidy(lm_queue *queue) {
  size_t count = queue->entries.size / sizeof(lm_queued) - queue->left;
  if (!count)
    lm_queue_clear(queue);
  if (queue->left <= count)
    return;
  lm_queued *entries =
      memmove(queue->entries.bytes, lm_queue_front(queue), count * sizeof *entries);
  queue->entries.size = count * sizeof *entries;
  queue->left = 0;
  if (queue->is_fixed)
    return;
  int64_t start = entries[0].value;
  queue->text.size -= (size_t)start;
  memmove(queue->text.bytes, queue->text.bytes + start, queue->text.size);
  for (size_t i = 0; i < count; i++)
    entries[i].value -= start;
}
