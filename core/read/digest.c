#include "read/input.h"

#include "base/hash.h"

#include <stdio.h>

typedef struct {
  lm_input input;
  lm_input *from;
  XXH3_state_t *state;
  uint64_t size;
  char last;
  bool ended;
} hashed_input;

static lm_status read_hashed(lm_input *input, char *to, size_t capacity, size_t *size,
                             lm_error *err) {
  hashed_input *self = (hashed_input *)input;
  *size = 0;
  if (!self->ended)
    LM_TRY(self->from->read(self->from, to, capacity, size, err));
  self->ended = !*size;
  if (*size) {
    lm_hash_more(self->state, to, *size);
    self->size += *size;
  }
  for (size_t at = *size - lm_min(*size, 4); at < *size; at++)
    if (to[at])
      self->last = to[at];
  return LM_OK;
}

static void close_hashed(void *object) {
  hashed_input *self = object;
  (void)XXH3_freeState(self->state);
  lm_release(self->from);
}

lm_status lm_input_hashed(lm_input *from, lm_input **out, lm_error *err) {
  hashed_input *self = lm_shared_new(sizeof *self, close_hashed);
  if (!(*out = (lm_input *)self))
    return lm_no_memory(err);
  self->from = lm_retain(from);
  self->input.read = read_hashed;
  self->state = XXH3_createState();
  return self->state && XXH3_128bits_reset(self->state) == XXH_OK ? LM_OK : lm_no_memory(err);
}

lm_status lm_input_digest(lm_input *input, uint64_t size, lm_digest *out, lm_error *err) {
  const hashed_input *self = (const hashed_input *)input;
  if (input->read != read_hashed)
    return lm_fail(err, LM_EIO, "only a hashed input has a digest");
  while (self->size < size && !self->ended) {
    char block[64 << 10];
    size_t got;
    LM_TRY(read_hashed(input, block, lm_min(sizeof block, size - self->size), &got, err));
  }
  XXH128_hash_t hash = XXH3_128bits_digest(self->state);
  (void)snprintf(out->hex, sizeof out->hex, "%016llx%016llx", (unsigned long long)hash.high64,
                 (unsigned long long)hash.low64);
  out->size = self->size;
  out->last = self->last;
  return LM_OK;
}
