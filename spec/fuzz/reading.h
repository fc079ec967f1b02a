/* What the fuzzers of readers share. */
#ifndef LM_FUZZ_READING_H
#define LM_FUZZ_READING_H

#include "read/input.h"
#include "read/loose.h"

#include <stdlib.h>
#include <utf8proc.h>

typedef struct {
  lm_input input;
  const uint8_t *bytes;
  size_t size;
} memory_input;

static inline void require(bool holds) {
  if (!holds)
    abort();
}

static inline lm_status read_memory(lm_input *input, char *to, size_t capacity, size_t *size,
                                    lm_error *err) {
  (void)err;
  memory_input *memory = (memory_input *)input;
  *size = lm_min(capacity, memory->size);
  memcpy(to, memory->bytes, *size);
  memory->bytes += *size;
  memory->size -= *size;
  return LM_OK;
}

static inline void require_utf8(lm_cell cell) {
  for (size_t at = 0; at < cell.size;) {
    utf8proc_int32_t code;
    utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)cell.text + at,
                                               (utf8proc_ssize_t)(cell.size - at), &code);
    require(length > 0);
    at += (size_t)length;
  }
}

static inline lm_input *input_of(const void *bytes, size_t size) {
  memory_input *memory = lm_shared_new(sizeof *memory, NULL);
  require(memory);
  memory->input.read = read_memory;
  memory->bytes = bytes;
  memory->size = size;
  return &memory->input;
}

/* Types a loose batch as it asks to be. Only a number or a text may then turn out bad. */
static inline void require_typable(lm_batch *batch) {
  const lm_loose *loose = batch->payload;
  lm_typing typing = {.count = lm_loose_width(loose)};
  require((typing.types = lm_alloc(lm_batch_arena(batch), typing.count + 1, sizeof(lm_type))));
  typing.zones = lm_alloc_zeros(lm_batch_arena(batch), typing.count + 1, sizeof(lm_zone *));
  require(typing.zones);
  lm_error err;
  lm_batch_restart(batch, batch->rows);
  for (size_t i = 0; i < typing.count; i++) {
    const lm_loose_column *column = lm_loose_at(loose, i);
    typing.types[i] = column->type == LM_UNTYPED ? LM_TEXT : column->type;
    require(lm_batch_share(batch, (lm_column){LM_TEXT, column->cells}, &err) == LM_OK);
  }
  size_t known, count;
  lm_fault *faults = lm_batch_faults(batch, &known);
  for (size_t i = 0; i < known; i++)
    faults[i].slot -= faults[i].slot == LM_NO_SLOT ? 0 : LM_LOOSE_FIRST;
  require(lm_typing_run(&typing.step, batch, &err) == LM_OK);
  faults = lm_batch_faults(batch, &count);
  for (size_t i = known; i < count; i++)
    require(typing.types[faults[i].slot] <= LM_NUMERIC);
  for (size_t i = 0; i < typing.count; i++)
    for (size_t row = 0; row < batch->rows && typing.types[i] == LM_TEXT; row++)
      require_utf8(batch->columns[i].cells[row]);
}

#endif
