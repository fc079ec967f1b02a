#include "table/coding.h"

/* Two codings are mixed through a table of all pairs, which may have this many for each row. */
enum { PAIRS_A_ROW = 4 };

void lm_coding_note(lm_batch *batch, lm_coding coding) {
  lm_append(&batch->codings, &coding, sizeof coding);
}

/* The latest is the best. It is valid until the next is noted. */
static const lm_coding *coding_of(const lm_batch *batch, const lm_cell *cells, size_t rows) {
  const lm_coding *all = (const lm_coding *)(void *)batch->codings.bytes;
  for (size_t i = batch->codings.size / sizeof *all; i--;)
    if (all[i].cells == cells && all[i].rows == rows)
      return &all[i];
  return NULL;
}

void lm_coding_follow(lm_batch *batch, const lm_cell *from, size_t from_rows,
                      const uint32_t *rows) {
  const lm_coding *known = coding_of(batch, from, from_rows);
  size_t count = batch->rows;
  uint16_t *codes = known && lm_coding_pays(known->count + 1, count)
                        ? lm_alloc(lm_batch_arena(batch), count, sizeof *codes)
                        : NULL;
  if (!codes)
    return;
  for (size_t i = 0; i < count; i++)
    codes[i] = rows[i] == LM_NO_ROW ? (uint16_t)known->count : known->codes[rows[i]];
  const lm_cell *cells = batch->columns[batch->width - 1].cells;
  lm_coding_note(batch, (lm_coding){cells, count, codes, known->count + 1, NULL});
}

/* Gives each pair of codes a new one, in the order met. `other` may be NULL. */
static bool mix(lm_arena *arena, lm_coding *one, const lm_coding *other) {
  size_t rows = one->rows, pairs = one->count * (other ? other->count : 1), count = 0;
  if (pairs > PAIRS_A_ROW * rows)
    return false;
  uint16_t *numbers = lm_alloc_zeros(arena, pairs, sizeof *numbers);
  uint16_t *codes = lm_alloc(arena, rows, sizeof *codes);
  uint32_t *firsts = lm_alloc(arena, lm_min(pairs, rows), sizeof *firsts);
  if (!numbers || !codes || !firsts)
    return false;
  const uint16_t *low = one->codes, *high = other ? other->codes : low;
  for (size_t row = 0, step = other ? one->count : 0; row < rows; row++) {
    uint16_t *number = &numbers[low[row] + step * high[row]];
    if (!*number) {
      if (!lm_coding_pays(count + 1, rows))
        return false;
      firsts[count] = (uint32_t)row;
      *number = (uint16_t)++count;
    }
    codes[row] = *number - 1;
  }
  *one = (lm_coding){NULL, rows, codes, count, firsts};
  return true;
}

static size_t first_of(lm_slot_set slots) {
  return (size_t)__builtin_ctzll(slots);
}

/* Dates that lie close together are their own codes. Returns whether these do. */
static bool code_dates(lm_batch *batch, const lm_cell *cells) {
  size_t rows = batch->rows;
  int64_t least = INT64_MAX, most = INT64_MIN;
  for (size_t row = 0; row < rows; row++) {
    int64_t low = lm_number_or(cells[row], INT64_MAX), high = lm_number_or(cells[row], INT64_MIN);
    least = low < least ? low : least;
    most = high > most ? high : most;
  }
  size_t count = (uint64_t)most - (uint64_t)least + 2;
  uint16_t *codes = least <= most && count > 1 && lm_coding_pays(count, rows)
                        ? lm_alloc(lm_batch_arena(batch), rows, sizeof *codes)
                        : NULL;
  if (!codes)
    return false;
  for (size_t row = 0; row < rows; row++)
    codes[row] = (uint16_t)(cells[row].size ? cells[row].number - least + 1 : 0);
  lm_coding_note(batch, (lm_coding){cells, rows, codes, count, NULL});
  return coding_of(batch, cells, rows) != NULL;
}

static bool are_constant(const lm_batch *batch, lm_slot_set slots) {
  for (; slots; slots &= slots - 1)
    if (!lm_is_constant(batch->columns[first_of(slots)].cells, batch->rows))
      return false;
  return true;
}

/* Those of some slots that have a coding, if the others are constant; else none. Dates are coded
 * last, when no other slot can make that useless. */
static lm_slot_set coded_among(lm_batch *batch, lm_slot_set slots) {
  lm_slot_set coded = 0, dates = 0;
  if (slots & lm_slot_bit(LM_NO_SLOT))
    return 0;
  for (lm_slot_set rest = slots; rest; rest &= rest - 1) {
    lm_column column = batch->columns[first_of(rest)];
    if (coding_of(batch, column.cells, batch->rows))
      coded |= lm_slot_bit(first_of(rest));
    else if (column.type == LM_DATE)
      dates |= lm_slot_bit(first_of(rest));
  }
  if (!(coded | dates) || !are_constant(batch, slots & ~coded & ~dates))
    return 0;
  for (lm_slot_set rest = dates; rest; rest &= rest - 1)
    if (code_dates(batch, batch->columns[first_of(rest)].cells))
      coded |= lm_slot_bit(first_of(rest));
  return are_constant(batch, dates & ~coded) ? coded : 0;
}

static bool code_as_one(lm_batch *batch, lm_slot_set slots, lm_coding *out) {
  static const uint32_t first_row = 0;
  if (slots & lm_slot_bit(LM_NO_SLOT) || !lm_coding_pays(1, batch->rows) ||
      !are_constant(batch, slots))
    return false;
  uint16_t *codes = lm_alloc_zeros(lm_batch_arena(batch), batch->rows, sizeof *codes);
  *out = (lm_coding){NULL, batch->rows, codes, 1, &first_row};
  return codes != NULL;
}

bool lm_coding_find(lm_batch *batch, lm_slot_set slots, lm_coding *out) {
  lm_arena *arena = lm_batch_arena(batch);
  lm_slot_set coded = coded_among(batch, slots);
  if (!coded)
    return code_as_one(batch, slots, out);
  lm_coding own = *coding_of(batch, batch->columns[first_of(coded)].cells, batch->rows);
  *out = own;
  if (!own.firsts) {
    if (!mix(arena, out, NULL))
      return false;
    out->cells = own.cells;
    lm_coding_note(batch, *out);
  }
  for (const uint16_t *first = out->codes; (coded &= coded - 1);) {
    const lm_coding *other = coding_of(batch, batch->columns[first_of(coded)].cells, batch->rows);
    if (other->codes != first && !mix(arena, out, other))
      return false;
  }
  return true;
}

const lm_cell *lm_coding_entries(lm_batch *batch, const lm_coding *coding, const lm_cell *cells) {
  lm_cell *entries = lm_alloc(lm_batch_arena(batch), coding->count, sizeof *entries);
  for (size_t code = 0; entries && code < coding->count; code++)
    entries[code] = cells[coding->firsts[code]];
  return entries;
}
