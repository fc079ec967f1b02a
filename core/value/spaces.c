#include "value/letters.h"

#include "value/unicode.h"

/* Unicode's White_Space. */
static bool is_space(int32_t code) {
  if (code < 0x80)
    return code == ' ' || (code >= '\t' && code <= '\r');
  return code == 0x85 || code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) ||
         code == 0x2028 || code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}

lm_cell lm_trim(lm_cell text) {
  if (!text.size)
    return text;
  const char *start = text.text, *end = start + text.size;
  for (const char *next = start; start < end && is_space(lm_next_code(&next));)
    start = next;
  while (end > start && (signed char)end[-1] <= ' ' &&
         is_space(lm_code_at(lm_previous_code(end), end)))
    end = lm_previous_code(end);
  return lm_text_until(start, end);
}

/* Whether all bytes are printable ASCII, and no two spaces are neighbours. */
static bool is_plain(lm_cell text) {
  for (size_t at = 0; at < text.size; at += sizeof(lm_vector)) {
    lm_vector bytes = lm_load_vector(text.text + at), odd = (bytes < ' ') | (bytes == 127);
    odd |= (bytes == ' ') & (lm_load_vector(text.text + at + 1) == ' ');
    if (lm_vector_bits(odd) & lm_vector_mask(text.size - at))
      return false;
  }
  return true;
}

const char *lm_collapse_spaces(lm_arena *arena, lm_cell text, lm_cell *out) {
  *out = text = lm_trim(text);
  if (is_plain(text))
    return NULL;
  char *start = lm_reserve(arena, text.size), *to = start;
  if (!start)
    return lm_out_of_memory;
  bool spaced = false;
  for (const char *at = text.text, *end = at + text.size; at < end;) {
    int32_t code = lm_next_code(&at);
    bool space = is_space(code);
    if (!space || !spaced)
      to = lm_put_code(to, space ? ' ' : code);
    spaced = space;
  }
  lm_commit(arena, to);
  *out = lm_text_until(start, to);
  return NULL;
}

/* Whether a formatting character shapes its neighbours: a joiner within an emoji or a word of a
 * joining script, or a tag of a region's flag. */
static bool shapes(int32_t before, int32_t code, int32_t after) {
  enum { FIRST_JOINING = 0x600, BLACK_FLAG = 0x1F3F4, FIRST_TAG = 0xE0020, LAST_TAG = 0xE007F };
  if (code == 0x200C || code == 0x200D)
    return before >= FIRST_JOINING && after >= FIRST_JOINING && before != code;
  return code >= FIRST_TAG && (before == BLACK_FLAG || (before >= FIRST_TAG && before < LAST_TAG));
}

static bool is_invisible(int32_t before, int32_t code, int32_t after) {
  if (code < 0xA0)
    return code < ' ' || code >= 127;
  const utf8proc_property_t *property = utf8proc_get_property(code);
  return property->ignorable && property->category != UTF8PROC_CATEGORY_MN &&
         !shapes(before, code, after);
}

/* The next character that may be a space or invisible, or `end`. Past ASCII, all of those start
 * with C2, D8, E1 to E3, or EF and on. */
static const char *next_suspect(const char *at, const char *end) {
  for (; at < end; at += sizeof(lm_vector)) {
    lm_vector bytes = lm_load_vector(at), low = bytes & 0x7F;
    lm_vector starts = (low == 0x42) | (low == 0x58) | ((low > 0x60) & (low < 0x64)) | (low > 0x6E);
    lm_vector suspects = (starts & bytes) | (((low < ' ') | (low == 127)) & ~bytes);
    uint32_t found = lm_vector_bits(suspects) & lm_vector_mask((size_t)(end - at));
    if (found)
      return at + __builtin_ctz(found);
  }
  return end;
}

const char *lm_strip_invisible(lm_arena *arena, lm_cell text, lm_cell *out) {
  *out = text;
  char *start = lm_reserve(arena, text.size), *to = start;
  if (!start)
    return lm_out_of_memory;
  const char *copied = text.text, *end = copied + text.size;
  for (const char *at = copied, *suspect; (at = suspect = next_suspect(at, end)) < end;) {
    int32_t code = lm_next_code(&at), before = 0;
    if (suspect > copied || to > start)
      before = suspect > copied ? lm_code_at(lm_previous_code(suspect), end)
                                : lm_code_at(lm_previous_code(to), to);
    bool space = is_space(code);
    if (space ? code == '\t' || code == '\n' || code == '\r'
              : !is_invisible(before, code, lm_code_at(at, end)))
      continue;
    to = lm_copy(to, copied, (size_t)(suspect - copied));
    *to = ' ';
    to += space;
    copied = at;
  }
  if (copied == text.text)
    return NULL;
  return lm_commit_text(arena, start, lm_copy(to, copied, (size_t)(end - copied)), out);
}
