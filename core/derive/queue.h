/* A queue of cells that outlast their batches: it keeps their text. Cells join at the back, and
 * leave at either end. Its memory is a small multiple of the most that it has held at once. */
#ifndef LM_QUEUE_H
#define LM_QUEUE_H

#include "base/buffer.h"
#include "value/cell.h"

typedef struct {
  int64_t value; /* The number, or where the text starts. */
  size_t size;
  int64_t mark; /* The caller's. */
} lm_queued;

typedef struct {
  lm_buffer entries, text;
  size_t left; /* How many of the entries have left at the front. */
  bool is_fixed;
} lm_queue;

/* An empty queue, which grows in `arena`. */
static inline lm_queue lm_queue_of(lm_arena *arena, lm_type type) {
  return (lm_queue){{.arena = arena}, {.arena = arena}, 0, lm_is_fixed(type)};
}

static inline size_t lm_queue_length(const lm_queue *queue) {
  return queue->entries.size / sizeof(lm_queued) - queue->left;
}

static inline bool lm_queue_is_empty(const lm_queue *queue) {
  return !lm_queue_length(queue);
}

/* These need a queue that is not empty. What they give lasts until the next push. */
static inline lm_queued *lm_queue_front(const lm_queue *queue) {
  return (lm_queued *)(void *)queue->entries.bytes + queue->left;
}

static inline lm_queued *lm_queue_back(const lm_queue *queue) {
  return (lm_queued *)(void *)(queue->entries.bytes + queue->entries.size) - 1;
}

static inline lm_cell lm_queue_cell(const lm_queue *queue, const lm_queued *entry) {
  if (!entry->size)
    return LM_NULL;
  return queue->is_fixed ? lm_number(entry->value)
                         : lm_text(queue->text.bytes + entry->value, entry->size);
}

static inline void lm_queue_drop_front(lm_queue *queue) {
  queue->left++;
}

static inline void lm_queue_drop_back(lm_queue *queue) {
  queue->text.size = queue->is_fixed ? 0 : (size_t)lm_queue_back(queue)->value;
  queue->entries.size -= sizeof(lm_queued);
}

static inline void lm_queue_clear(lm_queue *queue) {
  queue->entries.size = queue->text.size = queue->left = 0;
}

/* False without memory. The cell's text must not be the queue's own. */
static inline bool lm_queue_push(lm_queue *queue, lm_cell cell, int64_t mark) {
  lm_queued *entry = (lm_queued *)(void *)lm_buffer_room(&queue->entries, sizeof *entry);
  if (!entry)
    return false;
  *entry = (lm_queued){queue->is_fixed ? cell.number : (int64_t)queue->text.size, cell.size, mark};
  queue->entries.size += sizeof *entry;
  if (queue->is_fixed)
    return true;
  char *to = lm_buffer_room(&queue->text, cell.size);
  if (to)
    lm_buffer_keep(&queue->text, lm_copy(to, lm_readable(cell), cell.size));
  return to;
}

/* Frees the room of the cells that have left for others, if they are the greater part. */
void lm_queue_tidy(lm_queue *queue);

#endif
