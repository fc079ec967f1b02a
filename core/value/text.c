#include "value/text.h"

#include "base/vector.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <utf8proc.h>

const char lm_out_of_memory[] = "out of memory";
const char lm_not_utf8[] = "is not UTF-8";

/* The quick check of UAX #15: text is in NFC if no character may change or combine with the one
 * before it, and marks stand in the order of their classes. A character's rank is its class plus
 * one, or DOUBTFUL. */
enum { DOUBTFUL = 255 };

static bool survives_alone(utf8proc_int32_t code) {
  utf8proc_int32_t parts[8];
  utf8proc_option_t options = UTF8PROC_STABLE | UTF8PROC_COMPOSE;
  utf8proc_ssize_t count = utf8proc_decompose_char(code, parts, 8, options, NULL);
  return count > 0 && count <= 8 && utf8proc_normalize_utf32(parts, count, options) == 1 &&
         parts[0] == code;
}

static uint8_t find_rank(utf8proc_int32_t code) {
  const utf8proc_property_t *property = utf8proc_get_property(code);
  /* Hangul letters compose by rule, not by table. */
  bool may_combine = (property->comb_index != UINT16_MAX && property->comb_index >= 0x8000) ||
                     (code >= 0x1100 && code <= 0x11FF);
  return may_combine || !utf8proc_codepoint_valid(code) || !survives_alone(code)
             ? DOUBTFUL
             : (uint8_t)(property->combining_class + 1);
}

static uint8_t rank_of(uint32_t code) {
  static _Atomic uint8_t known[0x20000];
  if (code >= sizeof known)
    return find_rank((utf8proc_int32_t)code);
  uint8_t rank = atomic_load_explicit(&known[code], memory_order_relaxed);
  if (__builtin_expect(!rank, 0)) {
    rank = find_rank((utf8proc_int32_t)code);
    atomic_store_explicit(&known[code], rank, memory_order_relaxed);
  }
  return rank;
}

/* Reads a character of two bytes or more, with no branch on which of the two common lengths it has.
 * Returns its length, or 0 if it is not UTF-8. */
static size_t read_character(const char *at, size_t left, uint32_t *code) {
  uint32_t word = lm_load32(at), three = word >> 5 & 1;
  uint32_t high = (word & 0x1F) << 6 | (word >> 8 & 0x3F);
  *code = high << 6 * three | (word >> 16 & 0x3F & -three);
  if (__builtin_expect((word & (0xC0E0 | (0xC00010 & -three))) == (0x80C0 | (0x800020 & -three)),
                       1))
    return *code >= 0x80U << 4 * three && 2 + three <= left ? 2 + three : 0;
  utf8proc_int32_t wide;
  utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)at, (utf8proc_ssize_t)left, &wide);
  *code = (uint32_t)wide;
  return length > 0 ? (size_t)length : 0;
}

bool lm_text_is_normal(const char *bytes, size_t size) {
  for (size_t at = 0; at < size;) {
    uint32_t high = lm_vector_bits(lm_load_vector(bytes + at)) & lm_vector_mask(size - at);
    if (!high) {
      at += sizeof(lm_vector);
      continue;
    }
    at += (size_t)__builtin_ctz(high);
    for (uint8_t last = 1; at < size && (bytes[at] & 0x80);) {
      uint32_t code;
      size_t length = read_character(bytes + at, size - at, &code);
      uint8_t rank = length ? rank_of(code) : DOUBTFUL;
      if ((rank == DOUBTFUL) | ((rank > 1) & (rank < last)))
        return false;
      last = rank;
      at += length;
    }
  }
  return true;
}

const char *lm_text_normalize(lm_arena *arena, lm_cell bytes, lm_cell *out) {
  *out = bytes;
  if (lm_text_is_normal(bytes.text, bytes.size))
    return NULL;
  uint8_t *normal;
  utf8proc_ssize_t size = utf8proc_map((const uint8_t *)bytes.text, (utf8proc_ssize_t)bytes.size,
                                       &normal, UTF8PROC_STABLE | UTF8PROC_COMPOSE);
  if (size < 0)
    return size == UTF8PROC_ERROR_NOMEM ? lm_out_of_memory : lm_not_utf8;
  *out = lm_text(lm_arena_copy(arena, (const char *)normal, (size_t)size), (size_t)size);
  free(normal);
  return out->text ? NULL : lm_out_of_memory;
}
