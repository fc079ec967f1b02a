#include "resolve/words.h"

#include "value/letters.h"
#include "value/unicode.h"

typedef enum { GAP, LETTER, DIGIT, SIGN, SILENT } role;

static role role_of(int32_t code) {
  if (code == '\'' || code == 0x2019)
    return SILENT;
  if (code < 0x80)
    return lm_is_ascii_letter(code) ? LETTER : lm_is_digit((char)code) ? DIGIT : GAP;
  utf8proc_category_t category = utf8proc_category(code);
  if (category == UTF8PROC_CATEGORY_LO && utf8proc_charwidth(code) == 2)
    return SIGN;
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO ? LETTER : GAP;
}

const char *lm_words_cell(const lm_map *map, lm_arena *arena, lm_type from, lm_cell cell,
                          lm_cell *out) {
  (void)map, (void)from;
  if (!lm_is_ascii(cell) &&
      (lm_fold_case(arena, cell, &cell) || lm_remove_accents(arena, cell, &cell)))
    return lm_out_of_memory;
  char *start = lm_reserve(arena, 2 * cell.size), *to = start;
  if (!start)
    return lm_out_of_memory;
  role last = GAP;
  for (const char *at = cell.text, *end = at + cell.size; at < end;) {
    int32_t code = lm_next_code(&at);
    role now = role_of(code);
    if (now == SILENT)
      continue;
    if (now != GAP) {
      if (to > start && (now != last || now == SIGN))
        *to++ = ' ';
      to = lm_put_code(to, lm_is_ascii_letter(code) ? code | 32 : code);
    }
    last = now;
  }
  lm_commit(arena, to);
  *out = lm_text_until(start, to);
  return NULL;
}
