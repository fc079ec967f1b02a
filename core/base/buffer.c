#include "base/buffer.h"

char *lm_buffer_grow(lm_buffer *buffer, size_t more) {
  size_t capacity = lm_max(buffer->size + more + 1, lm_max(buffer->capacity * 2, 128));
  char *bytes = buffer->failed ? NULL : lm_alloc(buffer->arena, capacity + LM_SLACK, 1);
  if (!bytes) {
    buffer->failed = true;
    return NULL;
  }
  if (buffer->size)
    memcpy(bytes, buffer->bytes, buffer->size);
  buffer->bytes = bytes;
  buffer->capacity = capacity;
  return bytes + buffer->size;
}
