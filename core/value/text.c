#include "value/text.h"

#include "base/vector.h"

#include <stdlib.h>
#include <utf8proc.h>

const char lm_out_of_memory[] = "out of memory";
const char lm_not_utf8[] = "is not UTF-8";

/* Whether NFC leaves the character alone whatever stands before it. */
static bool is_stable(utf8proc_int32_t code) {
  /* Latin, then Cyrillic letters, kana, CJK ideographs and Hangul syllables. */
  if (code < 0x300 || (code >= 0x400 && code <= 0x482) || (code >= 0x3041 && code <= 0x3096) ||
      (code >= 0x309B && code <= 0xD7A3))
    return true;
  if (code >= 0x1100 && code <= 0x11FF) /* Hangul letters compose by rule, not by table. */
    return false;
  const utf8proc_property_t *property = utf8proc_get_property(code);
  bool may_combine = property->comb_index != UINT16_MAX && property->comb_index >= 0x8000;
  if (property->combining_class || may_combine)
    return false;
  if (property->decomp_type || property->decomp_seqindex == UINT16_MAX)
    return true;
  utf8proc_int32_t parts[8];
  utf8proc_option_t options = UTF8PROC_STABLE | UTF8PROC_COMPOSE;
  utf8proc_ssize_t count = utf8proc_decompose_char(code, parts, 8, options, NULL);
  return count > 0 && count <= 8 && utf8proc_normalize_utf32(parts, count, options) == 1 &&
         parts[0] == code;
}

bool lm_text_is_normal(const char *bytes, size_t size) {
  for (size_t at = 0; at < size;) {
    uint32_t high = lm_vector_bits(lm_load_vector(bytes + at)) & lm_vector_mask(size - at);
    if (!high) {
      at += sizeof(lm_vector);
      continue;
    }
    at += (size_t)__builtin_ctz(high);
    uint8_t lead = (uint8_t)bytes[at];
    if (lead >= 0xC2 && lead < 0xCC && at + 1 < size && (bytes[at + 1] & 0xC0) == 0x80) {
      at += 2; /* Below U+0300. */
      continue;
    }
    utf8proc_int32_t code;
    utf8proc_ssize_t length =
        utf8proc_iterate((const uint8_t *)bytes + at, (utf8proc_ssize_t)(size - at), &code);
    if (length < 0 || !is_stable(code))
      return false;
    at += (size_t)length;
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
