#include "value/loosen.h"

#include "value/unicode.h"

const char *const lm_looseness_names[] = {"case", "accents", "spaces", "zeros", NULL};

static const char *remove_spaces(lm_arena *arena, lm_cell text, lm_cell *out) {
  if (lm_collapse_spaces(arena, text, &text))
    return lm_out_of_memory;
  char *start = lm_reserve(arena, text.size), *to = start;
  if (!start)
    return lm_out_of_memory;
  for (size_t at = 0; at < text.size; at++) {
    *to = text.text[at];
    to += *to != ' ';
  }
  lm_commit(arena, to);
  *out = lm_text_until(start, to);
  return NULL;
}

static bool is_alphanumeric(char byte) {
  return lm_is_digit(byte) || lm_is_ascii_letter(byte);
}

const char *lm_strip_zeros(lm_arena *arena, lm_cell text, lm_cell *out) {
  (void)arena;
  size_t zeros = 0;
  while (zeros + 1 < text.size && text.text[zeros] == '0' && is_alphanumeric(text.text[zeros + 1]))
    zeros++;
  *out = lm_text(text.text + zeros, text.size - zeros);
  return NULL;
}

const char *lm_loosen(lm_arena *arena, lm_looseness ways, lm_cell text, lm_cell *out) {
  if ((ways & LM_ANY_CASE && lm_fold_case(arena, text, &text)) ||
      (ways & LM_ANY_ACCENTS && lm_remove_accents(arena, text, &text)) ||
      (ways & LM_ANY_SPACES && remove_spaces(arena, text, &text)) ||
      (ways & LM_ANY_ZEROS && lm_strip_zeros(arena, text, &text)))
    return lm_out_of_memory;
  *out = text;
  return NULL;
}
