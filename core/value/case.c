#include "value/letters.h"

#include "value/unicode.h"

/* No mapping makes a character more than three times as long. */
enum { GROWTH = 3, CAPITAL_SIGMA = 0x3A3, FINAL_SIGMA = 0x3C2, DOTTED_I = 0x130 };

/* Writes what stands for the character at `at` in `text`, and returns its end. */
typedef char *put_mapped(char *to, int32_t code, const char *at, lm_cell text);

static bool is_mark(int32_t code) {
  utf8proc_category_t category = code < 0x300 ? UTF8PROC_CATEGORY_CN : utf8proc_category(code);
  return category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
}

static bool is_letter(int32_t code) {
  if (code < 0x80)
    return lm_is_ascii_letter(code);
  utf8proc_category_t category = utf8proc_category(code);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ME;
}

static utf8proc_ssize_t fold(int32_t code, int32_t parts[GROWTH]) {
  return utf8proc_decompose_char(code, parts, GROWTH, UTF8PROC_CASEFOLD, NULL);
}

static char *put_folded(char *to, int32_t code, const char *at, lm_cell text) {
  (void)at, (void)text;
  int32_t parts[GROWTH];
  for (utf8proc_ssize_t i = 0, count = fold(code, parts); i < count; i++)
    to = lm_put_code(to, parts[i]);
  return to;
}

/* utf8proc maps one character to one. Those that become several are the ones that fold to several.
 */
static char *put_capital(char *to, int32_t code, bool title) {
  int32_t parts[GROWTH];
  bool single = utf8proc_category(code) == UTF8PROC_CATEGORY_LU ||
                (title && utf8proc_category(utf8proc_totitle(code)) == UTF8PROC_CATEGORY_LT);
  utf8proc_ssize_t count = single ? 1 : fold(code, parts);
  if (count == 1)
    parts[0] = code;
  to = lm_put_code(to, title ? utf8proc_totitle(parts[0]) : utf8proc_toupper(parts[0]));
  for (utf8proc_ssize_t i = 1; i < count; i++)
    to = lm_put_code(to, title ? parts[i] : utf8proc_toupper(parts[i]));
  return to;
}

static char *put_upper(char *to, int32_t code, const char *at, lm_cell text) {
  (void)at, (void)text;
  return put_capital(to, code, false);
}

static char *put_lower(char *to, int32_t code, const char *at, lm_cell text) {
  if (code == DOTTED_I)
    return lm_put_code(lm_put_code(to, 'i'), 0x307);
  bool ends_word = code == CAPITAL_SIGMA && at > text.text &&
                   is_letter(lm_code_at(lm_previous_code(at), at)) &&
                   !is_letter(lm_code_at(at + 2, text.text + text.size));
  return lm_put_code(to, ends_word ? FINAL_SIGMA : utf8proc_tolower(code));
}

/* Flips the case of the 26 ASCII letters from `first` on, 16 bytes at a time, and leaves all other
 * characters to `put`. */
static inline const char *map_case(lm_arena *arena, lm_cell text, signed char first,
                                   put_mapped *put, lm_cell *out) {
  char *start = lm_reserve(arena, GROWTH * text.size), *to = start;
  if (!start)
    return lm_out_of_memory;
  bool ascii = true;
  for (const char *at = text.text, *end = at + text.size; at < end;) {
    lm_vector bytes = lm_load_vector(at);
    size_t left = lm_min(sizeof bytes, (size_t)(end - at));
    size_t plain = (size_t)__builtin_ctz(lm_vector_bits(bytes) | 1U << left);
    bytes ^= (bytes >= first) & (bytes < (signed char)(first + 26)) & 32;
    memcpy(to, &bytes, sizeof bytes);
    to += plain;
    at += plain;
    while (at < end && *at & 0x80) {
      const char *character = at;
      int32_t code = lm_next_code(&at);
      to = put(to, code, character, text);
      ascii = false;
    }
  }
  lm_commit(arena, to);
  *out = lm_text_until(start, to);
  return ascii ? NULL : lm_text_normalize(arena, *out, out);
}

const char *lm_upper(lm_arena *arena, lm_cell text, lm_cell *out) {
  return map_case(arena, text, 'a', put_upper, out);
}

const char *lm_lower(lm_arena *arena, lm_cell text, lm_cell *out) {
  return map_case(arena, text, 'A', put_lower, out);
}

const char *lm_fold_case(lm_arena *arena, lm_cell text, lm_cell *out) {
  return map_case(arena, text, 'A', put_folded, out);
}

/* After an apostrophe, a word starts in O'Neil but not in I'll or Ann's. */
static bool starts_name(size_t letters_before, const char *at, const char *end) {
  size_t letters = 0;
  while (letters < 3 && at < end && is_letter(lm_next_code(&at)))
    letters++;
  return letters_before == 1 && letters == 3;
}

const char *lm_title_case(lm_arena *arena, lm_cell text, lm_cell *out) {
  char *start = lm_reserve(arena, GROWTH * text.size), *to = start;
  if (!start)
    return lm_out_of_memory;
  size_t in_word = 0;
  for (const char *at = text.text, *end = at + text.size; at < end;) {
    const char *character = at;
    int32_t code = lm_next_code(&at);
    if (code == '\'' || code == 0x2019) {
      in_word = starts_name(in_word, at, end) ? 0 : in_word;
      to = lm_put_code(to, code);
    } else if (code < 0x80) {
      bool letter = lm_is_ascii_letter(code);
      *to++ = (char)((code | letter << 5) ^ (letter & !in_word) << 5);
      in_word = (in_word + 1) * (letter | lm_is_digit((char)code));
    } else if (is_letter(code)) {
      to = in_word ? put_lower(to, code, character, text) : put_capital(to, code, true);
      in_word += !is_mark(code);
    } else {
      to = lm_put_code(to, code);
      in_word = 0;
    }
  }
  return lm_commit_text(arena, start, to, out);
}
