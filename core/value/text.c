#include "value/text.h"

#include "base/wide.h"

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

/* The rank of the character of two bytes or more at `at`, if its first byte is followed by the
 * right number of continuing ones. It does not branch on which of the common lengths that is. */
static inline uint8_t rank_at(const char *at) {
  uint32_t word = (uint32_t)lm_load64(at), three = word >> 5 & 1;
  uint32_t code = ((word & 0x1F) << 6 | (word >> 8 & 0x3F)) << 6 * three;
  code |= word >> 16 & 0x3F & -three;
  if (__builtin_expect((word & 0xF0) != 0xF0, 1))
    return code >= 0x80U << 4 * three ? rank_of(code) : DOUBTFUL;
  utf8proc_int32_t wide;
  return utf8proc_iterate((const uint8_t *)at, 4, &wide) > 0 ? rank_of((uint32_t)wide) : DOUBTFUL;
}

/* Whether the mark at `at` may follow the character before it. */
static bool is_in_order(const char *bytes, const char *at, uint8_t rank) {
  if (at == bytes || !(*--at & 0x80))
    return true;
  while ((*at & 0xC0) == 0x80)
    at--;
  return rank_at(at) <= rank;
}

/* Of 64 bytes, one bit each. */
typedef struct {
  uint64_t high;        /* Not ASCII. */
  uint64_t starts;      /* Starts a character of two bytes or more... */
  uint64_t three, four; /* ...of three or more, and of four. */
  uint64_t plain;       /* Starts one of rank 1 whatever follows: Latin, Cyrillic, most of Han. */
} kinds;

/* Adds the kinds of a vector of any size, from bit `part` on. `bits` gives its lanes' top bits. */
#define ADD_KINDS(found, bytes, bits, part)                                                        \
  do {                                                                                             \
    __typeof__(bytes) low = (bytes)&0x7F;                                                          \
    (found).high |= (uint64_t)bits(bytes) << (part);                                               \
    (found).starts |= (uint64_t)bits(low > 0x3F) << (part);                                        \
    (found).three |= (uint64_t)bits(low > 0x5F) << (part);                                         \
    (found).four |= (uint64_t)bits(low > 0x6F) << (part);                                          \
    (found).plain |= (uint64_t)bits(((low > 0x41) ^ (low > 0x4B)) | ((low | 1) == 0x51) |          \
                                    ((low > 0x64) ^ (low > 0x69)))                                 \
                     << (part);                                                                    \
  } while (0)

LM_ALWAYS_INLINE kinds kinds_portably(const char *at) {
  kinds found = {0};
#pragma GCC unroll 4
  for (int part = 0; part < 64; part += 16)
    ADD_KINDS(found, lm_load_vector(at + part), lm_vector_bits, part);
  return found;
}

LM_ALWAYS_INLINE kinds within(kinds found, size_t size) {
  found.high &= size < 64 ? ~(UINT64_MAX << size) : UINT64_MAX;
  found.starts &= found.high;
  found.three &= found.high;
  found.four &= found.high;
  return found;
}

static inline bool is_ascii(const char *at) {
  return !lm_vector_bits(lm_load_vector(at) | lm_load_vector(at + 16) | lm_load_vector(at + 32) |
                         lm_load_vector(at + 48));
}

LM_ALWAYS_INLINE bool check(kinds kinds_at(const char *), const char *bytes, size_t size) {
  uint64_t owed = 0; /* The bytes that must continue a character of the last 64. */
  for (size_t at = 0; at < size; at += 64) {
    if (!owed && is_ascii(bytes + at))
      continue;
    kinds found = within(kinds_at(bytes + at), size - at);
    if ((owed | found.starts << 1 | found.three << 2 | found.four << 3) !=
        (found.high ^ found.starts))
      return false;
    owed = found.starts >> 63 | found.three >> 62 | found.four >> 61;
    for (uint64_t rest = found.starts & ~found.plain; rest; rest &= rest - 1) {
      const char *character = bytes + at + __builtin_ctzll(rest);
      uint8_t rank = rank_at(character);
      if (rank > 1 && (rank == DOUBTFUL || !is_in_order(bytes, character, rank)))
        return false;
    }
  }
  return !owed;
}

#ifdef __x86_64__
typedef signed char wide_vector __attribute__((vector_size(32)));

LM_AVX2 LM_ALWAYS_INLINE uint32_t wide_bits(wide_vector lanes) {
  return (uint32_t)_mm256_movemask_epi8((__m256i)lanes);
}

LM_AVX2 LM_ALWAYS_INLINE kinds kinds_avx2(const char *at) {
  kinds found = {0};
  wide_vector halves[2];
  memcpy(&halves[0], at, sizeof *halves);
  memcpy(&halves[1], at + sizeof *halves, sizeof *halves);
  ADD_KINDS(found, halves[0], wide_bits, 0);
  ADD_KINDS(found, halves[1], wide_bits, 32);
  return found;
}

LM_AVX2 LM_READS_SLACK static bool check_avx2(const char *bytes, size_t size) {
  return check(kinds_avx2, bytes, size);
}
#endif

bool lm_text_is_normal(const char *bytes, size_t size) {
#ifdef __x86_64__
  if (size > 64 && lm_has_avx2())
    return check_avx2(bytes, size);
#endif
  return check(kinds_portably, bytes, size);
}

const char *lm_text_normalize(lm_arena *arena, lm_cell bytes, lm_cell *out) {
  *out = bytes;
  bool is_short_ascii =
      bytes.size <= sizeof(lm_vector) &&
      !(lm_vector_bits(lm_load_vector(lm_readable(bytes))) & lm_vector_mask(bytes.size));
  if (is_short_ascii || lm_text_is_normal(bytes.text, bytes.size))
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
