/* Walking over text that is known to be UTF-8, and followed by LM_SLACK. */
#ifndef LM_UNICODE_H
#define LM_UNICODE_H

#include "base/vector.h"
#include "value/text.h"

#include <utf8proc.h>

static inline bool lm_is_ascii(lm_cell text) {
  for (size_t at = 0; at < text.size; at += sizeof(lm_vector))
    if (lm_vector_bits(lm_load_vector(text.text + at)) & lm_vector_mask(text.size - at))
      return false;
  return true;
}

static inline bool lm_is_ascii_letter(int32_t code) {
  return (uint32_t)((code | 32) - 'a') < 26;
}

/* Reads the code point at `*at` and moves past it. */
static inline int32_t lm_next_code(const char **at) {
  int32_t code = (uint8_t) * (*at)++;
  if (code < 0x80)
    return code;
  int more = 1 + (code >= 0xE0) + (code >= 0xF0);
  for (code &= 0x3F >> more; more; more--)
    code = code << 6 | (*(*at)++ & 0x3F);
  return code;
}

/* The code point at `at`, or 0 at `end`. */
static inline int32_t lm_code_at(const char *at, const char *end) {
  return at < end ? lm_next_code(&at) : 0;
}

/* Where the code point that ends at `at` starts. */
static inline const char *lm_previous_code(const char *at) {
  while ((*--at & 0xC0) == 0x80) {
  }
  return at;
}

static inline char *lm_put_code(char *to, int32_t code) {
  if (code >= 0x80)
    return to + utf8proc_encode_char(code, (uint8_t *)to);
  *to = (char)code;
  return to + 1;
}

/* Keeps what was written into the arena's last reservation, and gives it as text in NFC. */
static inline const char *lm_commit_text(lm_arena *arena, char *start, char *end, lm_cell *out) {
  lm_commit(arena, end);
  *out = lm_text_until(start, end);
  return lm_is_ascii(*out) ? NULL : lm_text_normalize(arena, *out, out);
}

#endif
