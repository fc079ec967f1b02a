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

/* Whether all bytes are printable ASCII, and with `single` no two spaces are neighbours. */
static bool is_plain(lm_cell text, bool single) {
  for (size_t at = 0; at < text.size; at += sizeof(lm_vector)) {
    lm_vector bytes = lm_load_vector(text.text + at), odd = (bytes < ' ') | (bytes == 127);
    if (single)
      odd |= (bytes == ' ') & (lm_load_vector(text.text + at + 1) == ' ');
    if (lm_vector_bits(odd) & lm_vector_mask(text.size - at))
      return false;
  }
  return true;
}

const char *lm_collapse_spaces(lm_arena *arena, lm_cell text, lm_cell *out) {
  *out = text = lm_trim(text);
  if (is_plain(text, true))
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

const char *lm_strip_invisible(lm_arena *arena, lm_cell text, lm_cell *out) {
  *out = text;
  if (is_plain(text, false))
    return NULL;
  char *start = lm_reserve(arena, text.size), *to = start;
  if (!start)
    return lm_out_of_memory;
  int32_t last = 0;
  for (const char *at = text.text, *end = at + text.size; at < end;) {
    int32_t code = lm_next_code(&at);
    if (is_space(code))
      last = code == '\t' || code == '\n' || code == '\r' ? code : ' ';
    else if (is_invisible(last, code, code < 0xA0 ? 0 : lm_code_at(at, end)))
      continue;
    else
      last = code;
    to = lm_put_code(to, last);
  }
  return lm_same_text(text, lm_text_until(start, to)) ? NULL
                                                      : lm_commit_text(arena, start, to, out);
}
