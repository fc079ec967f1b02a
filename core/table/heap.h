/* Rows kept whole, each as one record, for work that visits them out of order: a row then costs a
 * cache miss or two rather than some for every column. Sorters and indexes stand on this.
 *
 * Rows may come from several sources, each with some of the heap's columns. A record is its size
 * (uint32_t), its key as a list item (list.h), its source's number as a varint, and that source's
 * cells as list items. Records travel in blocks: their count, where each starts and where the last
 * ends (all uint32_t), then the records. */
#ifndef LM_HEAP_H
#define LM_HEAP_H

#include "table/step.h"
#include "value/list.h"

#define LM_HEAP_CLASS "lm.heap"

typedef const char *lm_record;

typedef struct lm_heap lm_heap;
struct lm_heap {
  lm_shared shared;
  lm_heap *model; /* The one that owns the description below, if another does. */
  size_t width, source_count;
  lm_type *types;
  lm_slots *sources; /* The columns that each source fills. */
  /* A column of text whose cells often are the end of their keys, or LM_NO_SLOT. Every source fills
   * it. Its cell comes first in a record: twice its size as a varint, plus one if the key has its
   * bytes, else those. */
  size_t echo;

  lm_record *records; /* In the order added. */
  size_t count, capacity;
  size_t bytes;          /* Of all records. */
  size_t widest;         /* The size of the largest. */
  lm_arena memory, list; /* Of the records that were copied, and of `records`. */
  lm_buffer pieces;      /* Held, for the records that were adopted. */
};

/* A heap for the caller to describe, in its shared arena; or NULL. */
lm_heap *lm_heap_new(void);

/* An empty heap for the same rows as `model`, or NULL. */
lm_heap *lm_heap_like(lm_heap *model);

/* The memory that a heap takes, with what sorting or indexing it will; or with NULL, all heaps. */
size_t lm_heap_memory(const lm_heap *heap);

/* Records that are ready for a heap, and the memory that they lie in. */
typedef struct {
  lm_shared shared;
  lm_record *records;
  size_t count, bytes, widest;
  lm_buffer pieces; /* Held. */
} lm_packed;

/* Keeps the records where they are. Not to be called once the heap is being read. */
LM_MUST_CHECK lm_status lm_heap_adopt(lm_heap *heap, const lm_packed *packed, lm_error *err);

/* Refuses rows whose records are too large for one block. */
lm_status lm_too_many_bytes(size_t rows, lm_error *err);

/* Sets a batch's bytes to the block of some records, one for each of its rows. */
LM_MUST_CHECK lm_status lm_records_block(const lm_record *records, lm_batch *batch, lm_error *err);

/* Records of this size gain less from being brought together than the copy costs. */
enum { LM_LONG_RECORD = 512 };

/* Points records that lie all over a heap at copies that lie side by side, so that later steps need
 * not wait for the TLB. Any may be NULL. False without memory. */
bool lm_records_bring_together(lm_arena *arena, lm_record *records, size_t count);

/* Keeps a copy of the records of a block made for this heap or one like it. Of a block in key order
 * it can keep only those from key `low` to before key `high`; null is no bound. Not to be called
 * once the heap is being read. */
LM_MUST_CHECK lm_status lm_heap_add(lm_heap *heap, const char *block, lm_cell low, lm_cell high,
                                    lm_error *err);

static inline size_t lm_record_size(lm_record record) {
  return lm_load32(record);
}

static inline lm_cell lm_record_key(lm_record record) {
  lm_cell key;
  lm_get_item(record + sizeof(uint32_t), false, &key);
  return key;
}

/* Adds the heap's columns to the batch, from one record for each of its rows; a NULL record gives
 * nulls. With `keyed`, none is NULL, and the keys and the sources' numbers come first. The batch
 * holds the heap. */
LM_MUST_CHECK lm_status lm_heap_unpack(lm_heap *heap, const lm_record *records, bool keyed,
                                       lm_batch *batch, lm_error *err);

#endif
