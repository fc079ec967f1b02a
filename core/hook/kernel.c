#include "hook/kernel.h"

#include "value/print.h"
#include "value/unicode.h"

const char *lm_kernel_convert(const lm_map *map, lm_arena *arena, lm_type from, lm_cell cell,
                              lm_cell *out) {
  const lm_kernel *kernel = (const lm_kernel *)map;
  lm_cell text = cell;
  if (from != LM_TEXT && !lm_printed(arena, from, cell, &text))
    return lm_out_of_memory;
  return kernel->rewrite ? kernel->rewrite(arena, text, out)
                         : kernel->apply(kernel, arena, text, out);
}

const char *lm_trim_text(lm_arena *arena, lm_cell text, lm_cell *out) {
  (void)arena;
  *out = lm_trim(text);
  return NULL;
}

static bool is_code(lm_cell text) {
  for (size_t at = 0; at < text.size; at += sizeof(lm_vector)) {
    lm_vector bytes = lm_load_vector(text.text + at), lower = bytes | 32;
    lm_vector fitting = ((bytes >= '0') & (bytes <= '9')) | ((lower >= 'a') & (lower <= 'z'));
    if (~lm_vector_bits(fitting) & lm_vector_mask(text.size - at))
      return false;
  }
  return true;
}

const char *lm_pad_zeros(const lm_kernel *kernel, lm_arena *arena, lm_cell text, lm_cell *out) {
  *out = text;
  if (text.size >= kernel->length || !is_code(text))
    return NULL;
  char *start = lm_reserve(arena, kernel->length);
  if (!start)
    return lm_out_of_memory;
  size_t zeros = kernel->length - text.size;
  memset(start, '0', zeros);
  lm_commit(arena, lm_copy(start + zeros, text.text, text.size));
  *out = lm_text(start, kernel->length);
  return NULL;
}

/* Two such code points are two characters. */
static inline bool stands_alone(int32_t code) {
  enum { GREEK = 0x370, CYRILLIC_MARKS = 0x483, HAN = 0x3400, HAN_END = 0xA000 };
  bool is_common = (code < 0x300) | ((code >= GREEK) & (code < CYRILLIC_MARKS)) |
                   ((code >= HAN) & (code < HAN_END));
  return is_common || utf8proc_get_property(code)->boundclass == UTF8PROC_BOUNDCLASS_OTHER;
}

/* The size of the first `*count` characters. If there are fewer, `*count` becomes how many. */
static size_t leading_characters(lm_cell text, size_t *count) {
  if (lm_is_ascii(lm_text(text.text, *count < text.size ? *count + 1 : text.size)))
    return *count = lm_min(*count, text.size);
  size_t seen = 0;
  int32_t last = 0, state = 0;
  bool last_alone = true;
  for (const char *at = text.text, *end = at + text.size; at < end;) {
    size_t size = (size_t)(at - text.text);
    int32_t code = lm_next_code(&at);
    bool alone = stands_alone(code), apart = alone && last_alone;
    state = apart ? 0 : state;
    if ((apart || !size || utf8proc_grapheme_break_stateful(last, code, &state)) &&
        seen++ == *count)
      return size;
    last = code;
    last_alone = alone;
  }
  *count = seen;
  return text.size;
}

const char *lm_truncate(const lm_kernel *kernel, lm_arena *arena, lm_cell text, lm_cell *out) {
  (void)arena;
  size_t count = kernel->length;
  *out = text.size <= count ? text : lm_text(text.text, leading_characters(text, &count));
  return NULL;
}

/* The size without the `last` of its `count` characters, which are more. */
static size_t without_last(lm_cell text, size_t last, size_t count) {
  const char *end = text.text + text.size, *at = end;
  for (size_t left = last; stands_alone(lm_code_at(lm_previous_code(at), end)); left--) {
    if (!left)
      return (size_t)(at - text.text);
    at = lm_previous_code(at);
  }
  count -= last;
  return leading_characters(text, &count);
}

const char *lm_mask(const lm_kernel *kernel, lm_arena *arena, lm_cell text, lm_cell *out) {
  size_t count = SIZE_MAX, first = kernel->keep_first, last = kernel->keep_last;
  leading_characters(text, &count);
  if (first + last >= count)
    first = last = 0;
  size_t hidden = count - first - last;
  size_t head = leading_characters(text, &first), tail = without_last(text, last, count);
  char *start = lm_reserve(arena, text.size + hidden * kernel->with.size);
  if (!start)
    return lm_out_of_memory;
  char *to = lm_copy(start, text.text, head);
  for (uint32_t with = lm_load32(kernel->with.text); hidden--; to += kernel->with.size)
    lm_store32(to, with);
  return lm_commit_text(arena, start, lm_copy(to, text.text + tail, text.size - tail), out);
}
