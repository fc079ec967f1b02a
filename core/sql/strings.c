#include "sql/strings.h"

#include "value/letters.h"
#include "value/print.h"
#include "value/unicode.h"

#include <sqlite3.h>

/* SQLite takes places and counts as 32 bits. */
enum { FARTHEST = 1 << 30 };

/* SQLite refuses a longer one. */
enum { LONGEST_PATTERN = 50000 };

/* No character before U+0300, which starts with this byte, joins the one before it. */
enum { FIRST_JOINING = 0xCC };

/* As signed numbers, the bytes that start no character are those up to this. */
#define LAST_FOLLOWING ((signed char)-65)

/* How many of the first bytes are ASCII and not NUL. */
static inline size_t plain_bytes(lm_cell text) {
  size_t at = 0;
  uint32_t plain;
  while ((plain = lm_vector_bits(lm_load_vector(text.text + at) > 0)) == 0xFFFF &&
         at + sizeof(lm_vector) < text.size)
    at += sizeof(lm_vector);
  return lm_min(text.size, at + (size_t)__builtin_ctz(~plain));
}

static bool starts_character(char byte) {
  return (signed char)byte > LAST_FOLLOWING;
}

static inline int64_t count_characters(lm_cell text, bool ends_at_nul) {
  size_t count = 0;
  for (size_t at = 0; at < text.size; at += sizeof(lm_vector)) {
    lm_vector bytes = lm_load_vector(text.text + at);
    uint32_t nuls = ends_at_nul ? lm_vector_bits(bytes == 0) : 0;
    text.size = nuls ? lm_min(text.size, at + (size_t)__builtin_ctz(nuls)) : text.size;
    count += lm_vector_count(bytes > LAST_FOLLOWING, text.size - at);
  }
  return (int64_t)count;
}

/* The size of the first `count` characters, or of all before a NUL. */
static inline size_t size_of_first(lm_cell text, size_t count) {
  size_t at = plain_bytes(lm_text(text.text, lm_min(text.size, count)));
  for (count -= at; count && at < text.size && text.text[at]; count--)
    for (at++; at < text.size && !starts_character(text.text[at]);)
      at++;
  return at;
}

const char *lm_sql_length(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  (void)arena;
  *out = lm_number(count_characters(arguments[0], true));
  return NULL;
}

const char *lm_sql_substr(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  (void)arena;
  lm_cell text = arguments[0];
  int64_t place = arguments[1].number, count = arguments[2].number;
  if (place > FARTHEST || place < -FARTHEST || count > FARTHEST || count < -FARTHEST)
    return "starts or ends too far away";
  place = place < 0 ? place + count_characters(text, true) : place - 1;
  int64_t first = count < 0 ? place + count : place, end = count < 0 ? place : place + count;
  first = first < 0 ? 0 : first;
  size_t start = first ? size_of_first(text, (size_t)first) : 0;
  text = lm_text(text.text + start, text.size - start);
  *out = lm_text(text.text, end > first ? size_of_first(text, (size_t)(end - first)) : 0);
  return NULL;
}

const char *lm_sql_instr(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  (void)arena;
  lm_cell text = arguments[0], part = arguments[1];
  const char *found = memmem(text.text, text.size, part.text, part.size);
  *out = lm_number(found ? 1 + count_characters(lm_text_until(text.text, found), false) : 0);
  return NULL;
}

const char *lm_sql_check_normal(lm_arena *arena, lm_cell text) {
  lm_cell normal;
  const char *reason = lm_text_normalize(arena, text, &normal);
  return reason || normal.text == text.text || lm_same_text(normal, text) ? reason
                                                                          : "is not in NFC";
}

const char *lm_sql_concat(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  lm_cell a = arguments[0], b = arguments[1];
  if (a.size + b.size > LM_MAX_CELL)
    return "is too long";
  char *to = lm_reserve(arena, a.size + b.size);
  if (!to)
    return lm_out_of_memory;
  lm_commit(arena, lm_copy(lm_copy(to, a.text, a.size), b.text, b.size));
  *out = lm_text(to, a.size + b.size);
  return b.size && (uint8_t)b.text[0] >= FIRST_JOINING ? lm_sql_check_normal(arena, *out) : NULL;
}

const char *lm_sql_joined(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  size_t skipped = lm_min((size_t)arguments[1].number, arguments[0].size);
  *out = lm_text(arguments[0].text + skipped, arguments[0].size - skipped);
  return lm_sql_check_normal(arena, *out);
}

const char *lm_sql_replace(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  lm_cell text = arguments[0], old = arguments[1], new = arguments[2];
  const char *end = text.text + text.size, *at = text.text, *found;
  *out = text;
  if (!old.size || !(found = memmem(at, text.size, old.text, old.size)))
    return NULL;
  size_t most = text.size + (new.size > old.size ? text.size / old.size *(new.size - old.size) : 0);
  if (most > LM_MAX_CELL)
    return "may be too long";
  char *start = lm_reserve(arena, most), *to = start;
  if (!start)
    return lm_out_of_memory;
  for (; found; found = memmem(at, (size_t)(end - at), old.text, old.size)) {
    to = lm_copy(lm_copy(to, at, (size_t)(found - at)), new.text, new.size);
    at = found + old.size;
  }
  lm_commit(arena, to = lm_copy(to, at, (size_t)(end - at)));
  *out = lm_text_until(start, to);
  return lm_sql_check_normal(arena, *out);
}

const char *lm_sql_upper(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  return (*out = arguments[0]).size ? lm_upper(arena, arguments[0], out) : NULL;
}

const char *lm_sql_lower(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  return (*out = arguments[0]).size ? lm_lower(arena, arguments[0], out) : NULL;
}

const char *lm_sql_nocase(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  lm_cell text = arguments[0];
  char *to = lm_reserve(arena, text.size);
  if (!to)
    return lm_out_of_memory;
  uint32_t nuls = 0;
  for (size_t at = 0; at < text.size; at += sizeof(lm_vector)) {
    lm_vector bytes = lm_load_vector(text.text + at);
    nuls |= lm_vector_bits(bytes == 0) & lm_vector_mask(text.size - at);
    bytes |= (bytes >= 'A') & (bytes <= 'Z') & ('a' - 'A');
    memcpy(to + at, &bytes, sizeof bytes);
  }
  lm_commit(arena, to + text.size);
  *out = lm_text(to, text.size);
  return nuls ? "holds a NUL" : NULL;
}

static bool is_among(char byte, lm_cell ascii) {
  return memchr(ascii.text, byte, ascii.size) != NULL;
}

const char *lm_sql_ltrim(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  (void)arena;
  for (*out = arguments[0]; out->size && is_among(out->text[0], arguments[1]); out->size--)
    out->text++;
  return NULL;
}

const char *lm_sql_rtrim(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  (void)arena;
  for (*out = arguments[0]; out->size && is_among(out->text[out->size - 1], arguments[1]);)
    out->size--;
  return NULL;
}

const char *lm_sql_trim(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  lm_sql_ltrim(arena, arguments, out);
  return lm_sql_rtrim(arena, (lm_cell[]){*out, arguments[1]}, out);
}

const char *lm_sql_hex(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  lm_cell text = arguments[0];
  char *to = lm_reserve(arena, 2 * text.size);
  if (!to)
    return lm_out_of_memory;
  lm_commit(arena, lm_print_hex(to, text, 'A'));
  *out = lm_text(to, 2 * text.size);
  return out->size > LM_MAX_CELL ? "is too long" : NULL;
}

const char *lm_sql_unicode(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  (void)arena;
  int32_t point = lm_code_at(arguments[0].text, arguments[0].text + arguments[0].size);
  *out = lm_number_if(point, point != 0);
  return point == 0xFFFE || point == 0xFFFF ? "is no character" : NULL;
}

enum { GLOB = -1 };

/* `escape` may be GLOB. */
static const char *match(lm_arena *arena, const lm_cell *arguments, int escape, lm_cell *out) {
  lm_cell text = arguments[0], pattern = arguments[1];
  if (pattern.size > LONGEST_PATTERN)
    return "has too long a pattern";
  char *first = lm_reserve(arena, pattern.size + text.size + 2);
  if (!first)
    return lm_out_of_memory;
  char *second = lm_copy(first, pattern.text, pattern.size);
  *second++ = '\0';
  *lm_copy(second, text.text, text.size) = '\0';
  *out = lm_number(!(escape == GLOB ? sqlite3_strglob(first, second)
                                    : sqlite3_strlike(first, second, (unsigned)escape)));
  return NULL;
}

const char *lm_sql_glob(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  return match(arena, arguments, GLOB, out);
}

const char *lm_sql_like(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  return match(arena, arguments, 0, out);
}

const char *lm_sql_like_escaped(lm_arena *arena, const lm_cell *arguments, lm_cell *out) {
  int escape = arguments[2].size == 1 ? (uint8_t)arguments[2].text[0] : 0;
  bool is_plain = escape && escape != '%' && escape != '_';
  return is_plain ? match(arena, arguments, escape, out) : "has an unusual escape";
}
