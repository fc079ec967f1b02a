#include "value/letters.h"

#include "value/unicode.h"

enum { MAX_PARTS = 8 };

static bool is_accent(int32_t code) {
  return code >= 0x300 && code <= 0x36F;
}

static bool is_latin_or_greek(int32_t code) {
  return lm_is_ascii_letter(code) || (code >= 0xC0 && code <= 0x24F) ||
         (code >= 0x386 && code <= 0x3FF) || (code >= 0x1E00 && code <= 0x1FBC) ||
         (code >= 0x1FC2 && code <= 0x1FFC);
}

/* Unicode does not take a stroke for an accent, so these have no parts. */
static int32_t without_stroke(int32_t code) {
  static const uint16_t struck[] = u"ØøĐđĦħıĿŀŁłŦŧ";
  static const char plain[] = "OoDdHhiLlLlTt";
  for (size_t i = 0; struck[i]; i++)
    if (struck[i] == code)
      return plain[i];
  return code;
}

static int32_t base_letter(int32_t code) {
  int32_t parts[MAX_PARTS] = {code};
  (void)utf8proc_decompose_char(code, parts, MAX_PARTS, UTF8PROC_DECOMPOSE, NULL);
  if (parts[0] < 0x80)
    return parts[0];
  return is_latin_or_greek(parts[0]) && utf8proc_category(code) != UTF8PROC_CATEGORY_SK
             ? without_stroke(parts[0])
             : code;
}

const char *lm_remove_accents(lm_arena *arena, lm_cell text, lm_cell *out) {
  *out = text;
  if (lm_is_ascii(text))
    return NULL;
  char *start = lm_reserve(arena, text.size), *to = start;
  if (!start)
    return lm_out_of_memory;
  int32_t last = 0;
  for (const char *at = text.text, *end = at + text.size; at < end;) {
    int32_t code = lm_next_code(&at);
    if (is_accent(code) && is_latin_or_greek(last))
      continue;
    last = code >= 0x80 && is_latin_or_greek(code) ? base_letter(code) : code;
    to = lm_put_code(to, last);
  }
  return lm_commit_text(arena, start, to, out);
}
