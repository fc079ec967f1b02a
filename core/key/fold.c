#include "key/fold.h"

#include "base/vector.h"
#include "value/decimal.h"
#include "value/print.h"

/* A part starts with one of these, and unless it is the last it can be told where it ends. */
enum { NEGATIVE = 1, ZERO, POSITIVE, TEXT, FIXED, NULL_LAST = 0xFE };

/* What a part takes at most, beyond three times its cell. */
enum { PART_OVERHEAD = 2 * LM_FIXED_PRINT };

static void invert(char *from, const char *end) {
  for (; from < end; from++)
    *from = (char)~*from;
}

/* Small numbers take few bytes, and the bytes order as the numbers do. */
static char *put_ordinal(char *to, uint64_t number) {
  unsigned more = number < 1 << 7 ? 0 : number < 1 << 14 ? 1 : number < 1 << 21 ? 2 : 6;
  uint64_t length_mark = (0xFF00U >> more) & 0xFF;
  lm_store64(to, __builtin_bswap64(length_mark << 56 | number << (56 - 8 * more)));
  return to + more + 1;
}

/* The count of whole digits comes first, so that the spellings then order as the values. */
static char *put_decimal(char *to, lm_cell decimal, bool last) {
  if (decimal.size == 1 && decimal.text[0] == '0') {
    *to++ = ZERO;
    return to;
  }
  bool negative = decimal.text[0] == '-';
  *to++ = negative ? NEGATIVE : POSITIVE;
  char *start = to;
  to = put_ordinal(to, lm_whole_digits(decimal));
  to = lm_copy(to, decimal.text + negative, decimal.size - negative);
  *to = 0;
  to += negative || !last;
  if (negative)
    invert(start, to);
  return to;
}

/* A zero ends the text, so the bytes 0 and 1 inside it are written as 1 1 and 1 2. */
static inline char *put_text(char *to, lm_cell text, bool last) {
  *to++ = TEXT;
  if (last)
    return lm_copy(to, text.text, text.size);
  for (size_t at = 0; at < text.size;) {
    lm_vector bytes = lm_load_vector(text.text + at);
    uint32_t stops = lm_vector_bits((bytes & ~1) == 0) | ~lm_vector_mask(text.size - at);
    size_t plain = (size_t)__builtin_ctz(stops);
    memcpy(to, &bytes, sizeof bytes);
    to += plain;
    at += plain;
    if (plain < sizeof bytes && at < text.size) {
      *to++ = 1;
      *to++ = (char)(text.text[at++] + 1);
    }
  }
  *to++ = 0;
  return to;
}

char *lm_fold_bytes(char *to, lm_cell bytes) {
  return put_text(to, bytes, false);
}

static char *put_fixed(char *to, int64_t number) {
  *to++ = FIXED;
  lm_store64(to, __builtin_bswap64((uint64_t)number ^ UINT64_C(1) << 63));
  return to + 8;
}

LM_ALWAYS_INLINE char *put_sortable(char *to, lm_type type, lm_cell cell, bool falling, bool last) {
  if (!cell.size) {
    *to++ = (char)NULL_LAST;
    return to;
  }
  char *start = to + 1;
  *to++ = TEXT;
  last = last && !falling;
  if (lm_is_fixed(type))
    to = put_fixed(to, cell.number);
  else
    to = (type == LM_NUMERIC ? put_decimal : put_text)(to, cell, last);
  if (falling)
    invert(start, to);
  return to;
}

char *lm_fold_rising(char *to, lm_type type, lm_cell cell) {
  return put_sortable(to, type, cell, false, true);
}

static char *put_matchable(char *to, const lm_fold *fold, lm_folding folding, lm_type type,
                           lm_cell cell, bool last) {
  char spelled[LM_FIXED_PRINT + LM_SLACK];
  if (type == LM_TIME && folding == LM_FOLD_DAY)
    return put_fixed(to, lm_zone_day(fold->zone, cell.number));
  if (type == LM_TIME || type == LM_DATE)
    return put_fixed(to, cell.number);
  if (lm_is_fixed(type))
    cell = lm_text_until(spelled, lm_print_fixed(spelled, type, cell.number));
  bool may_be_number = type != LM_BYTES && (lm_is_digit(cell.text[0]) || cell.text[0] == '-');
  lm_cell number = may_be_number ? lm_plain_number(cell) : LM_NULL;
  if (!number.size)
    return put_text(to, cell, last);
  if (folding == LM_FOLD_NUMBER)
    return put_decimal(to, number, last);
  return put_text(put_decimal(to, number, false), cell, last);
}

/* A part of a key, with its column. */
typedef struct {
  const lm_cell *cells;
  lm_type type;
  lm_folding folding;
} piece;

/* Returns the key's end, which is `to` itself when the row has none. */
LM_ALWAYS_INLINE char *put_key(char *to, const lm_fold *fold, const piece *pieces, size_t count,
                               size_t row) {
  char *start = to;
  for (size_t i = 0; i < count; i++) {
    piece part = pieces[i];
    lm_cell cell = part.cells[row];
    bool last = i + 1 == count;
    if (part.folding >= LM_FOLD_RISING)
      to = put_sortable(to, part.type, cell, part.folding == LM_FOLD_FALLING, last);
    else if (cell.size)
      to = put_matchable(to, fold, part.folding, part.type, cell, last);
    else if (fold->nulls)
      *to++ = (char)NULL_LAST;
    else
      return start;
  }
  return to;
}

static char *put_keyless(char *to, size_t source, lm_cell id) {
  *to++ = (char)LM_KEYLESS;
  return lm_copy(put_ordinal(to, source), id.text, id.size);
}

/* Text that is nothing but spaces stays as it is, since a null would match nothing. */
static const lm_cell *loosened(lm_batch *batch, lm_key_part part) {
  const lm_cell *from = batch->columns[part.slot].cells;
  lm_cell *cells = lm_alloc(lm_batch_arena(batch), batch->rows + 1, sizeof *cells);
  for (size_t row = 0; cells && row < batch->rows; row++) {
    cells[row] = LM_NULL;
    if (from[row].size && lm_loosen(lm_batch_arena(batch), part.loose, from[row], &cells[row]))
      return NULL;
    cells[row] = cells[row].size ? cells[row] : from[row];
  }
  return cells;
}

/* The key's parts with their columns as they see them, or NULL. */
static const piece *pieces_of(const lm_fold *fold, lm_batch *batch) {
  piece *pieces = lm_alloc(lm_batch_arena(batch), fold->part_count, sizeof *pieces);
  for (size_t i = 0; pieces && i < fold->part_count; i++) {
    lm_key_part part = fold->parts[i];
    lm_column column = batch->columns[part.slot];
    if (part.loose && column.type == LM_TEXT && !(column.cells = loosened(batch, part)))
      return NULL;
    pieces[i] = (piece){column.cells, column.type, part.folding};
  }
  return pieces;
}

LM_ALWAYS_INLINE bool put_keys(const lm_fold *fold, const piece *restrict pieces, size_t count,
                               lm_batch *batch, lm_cell *restrict keys) {
  lm_arena *arena = lm_batch_arena(batch);
  const lm_cell *ids = fold->id == LM_NO_SLOT ? NULL : batch->columns[fold->id].cells;
  for (size_t row = 0, rows = batch->rows; row < rows; row++) {
    size_t most = PART_OVERHEAD + (ids ? ids[row].size : 0);
    for (size_t i = 0; i < count; i++)
      most += PART_OVERHEAD + 3 * pieces[i].cells[row].size;
    char *start = lm_reserve(arena, most);
    if (!start)
      return false;
    char *end = put_key(start, fold, pieces, count, row);
    if (end == start && ids)
      end = put_keyless(start, fold->source, ids[row]);
    lm_commit(arena, end);
    keys[row] = lm_text_until(start, end);
  }
  return true;
}

/* Most keys have one part or two, and those get loops of their own. */
lm_status lm_fold_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_fold *fold = (const lm_fold *)step;
  lm_cell *keys = lm_batch_add(batch, LM_BYTES);
  const piece *pieces = keys ? pieces_of(fold, batch) : NULL;
  size_t count = fold->part_count;
  bool done =
      pieces && (count == 1   ? put_keys(fold, (piece[]){pieces[0]}, 1, batch, keys)
                 : count == 2 ? put_keys(fold, (piece[]){pieces[0], pieces[1]}, 2, batch, keys)
                              : put_keys(fold, pieces, count, batch, keys));
  return done ? LM_OK : lm_no_memory(err);
}

lm_status lm_number_rows_run(lm_step *step, lm_batch *batch, lm_error *err) {
  size_t number = ((const lm_number_rows *)step)->first + batch->sequence;
  lm_cell *ids = lm_batch_add(batch, LM_BYTES);
  char *to = lm_alloc(lm_batch_arena(batch), batch->rows + 1, 16);
  if (!ids || !to)
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows; row++) {
    /* From 128 on, so that the ids of most batches are of one length. */
    ids[row] = lm_text_until(to, put_ordinal(put_ordinal(to, number), 128 + row));
    to += ids[row].size;
  }
  lm_step_count(step, 0, 1);
  return LM_OK;
}
