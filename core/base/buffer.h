/* Bytes of a length not known beforehand, growing inside an arena.
 * A failure to grow is remembered, so a run of appends needs one check, at its end. */
#ifndef LM_BUFFER_H
#define LM_BUFFER_H

#include "base/arena.h"

/* Start one as `(lm_buffer){.arena = arena}`. `bytes` moves as it grows, and is aligned. */
typedef struct {
  lm_arena *arena;
  char *bytes;
  size_t size, capacity;
  bool failed;
} lm_buffer;

/* The slow path of lm_buffer_room. */
char *lm_buffer_grow(lm_buffer *buffer, size_t more);

/* Room to write `more` bytes and LM_SLACK more at the end, or NULL. */
static inline char *lm_buffer_room(lm_buffer *buffer, size_t more) {
  return buffer->capacity - buffer->size > more ? buffer->bytes + buffer->size
                                                : lm_buffer_grow(buffer, more);
}

/* Keeps what was written into the room, up to `end`. */
static inline void lm_buffer_keep(lm_buffer *buffer, const char *end) {
  buffer->size = (size_t)(end - buffer->bytes);
}

static inline void lm_append(lm_buffer *buffer, const void *bytes, size_t size) {
  char *room = lm_buffer_room(buffer, size);
  if (room && size) {
    memcpy(room, bytes, size);
    buffer->size += size;
  }
}

static inline void lm_append_string(lm_buffer *buffer, const char *string) {
  lm_append(buffer, string, strlen(string));
}

#endif
