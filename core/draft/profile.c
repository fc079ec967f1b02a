#include "draft/profile.h"

#include "value/decimal.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { HASHED_BYTES = 256, PHONE_DIGITS = 7 };

/* The same for values that match as keys, and for those that differ only in leading zeros or in
 * the case of ASCII letters. `number` is the cell as a plain number, or null. */
static int64_t hash_of(lm_cell cell, lm_cell number) {
  cell = number.size ? number : cell;
  while (cell.size > 1 && cell.text[0] == '0')
    cell = lm_text(cell.text + 1, cell.size - 1);
  char folded[HASHED_BYTES];
  size_t size = lm_min(cell.size, sizeof folded);
  for (size_t at = 0; at < size; at += 8)
    lm_store64(folded + at, lm_load64(cell.text + at) | UINT64_C(0x2020202020202020));
  return (int64_t)(XXH3_64bits_withSeed(folded, size, cell.size) >> 1);
}

static lm_cell plain_number(lm_cell cell) {
  return lm_is_digit(cell.text[0]) || cell.text[0] == '-' ? lm_plain_number(cell) : LM_NULL;
}

lm_profile *lm_profile_new(size_t most) {
  lm_profile *profile = lm_shared_new(sizeof *profile, NULL);
  if (!profile)
    return NULL;
  profile->shortest = LM_MAX_CELL;
  profile->limit = INT64_MAX;
  profile->most = most;
  profile->entries = lm_alloc_zeros(&profile->shared.arena, 3 * most, sizeof(lm_sampled));
  if (profile->entries)
    return profile;
  lm_release(profile);
  return NULL;
}

static void sample(lm_profile *profile, lm_sampled value) {
  if (value.hash > profile->limit)
    return;
  size_t mask = 2 * profile->most - 1, at = (size_t)value.hash & mask;
  while (profile->entries[at].count && profile->entries[at].hash != value.hash)
    at = (at + 1) & mask;
  profile->count += !profile->entries[at].count;
  profile->entries[at] = (lm_sampled){value.hash, profile->entries[at].count + value.count};
}

/* Halves the share of values that are sampled. */
static void thin_out(lm_profile *profile) {
  lm_sampled *kept = profile->entries + 2 * profile->most;
  size_t count = 0;
  for (size_t at = 0; at < 2 * profile->most; at++)
    if (profile->entries[at].count)
      kept[count++] = profile->entries[at];
  memset(profile->entries, 0, 2 * profile->most * sizeof *kept);
  profile->limit /= 2;
  profile->count = 0;
  for (size_t i = 0; i < count; i++)
    sample(profile, kept[i]);
}

/* For a cell that is no plain number, and so may be a code or a number in some dress. */
static void note_dress(lm_profile *profile, lm_cell cell) {
  size_t digits = 0;
  bool fraction = false, exponent = false, padded = false;
  for (size_t at = 0; at < lm_min(cell.size, 40); at++) {
    char byte = cell.text[at];
    bool before_digit = at + 1 < cell.size && lm_is_digit(cell.text[at + 1]);
    padded |= byte == '0' && !digits && !fraction && before_digit;
    fraction |= (byte == '.' || byte == ',') && before_digit;
    exponent |= (byte | 0x20) == 'e' && digits && before_digit;
    digits += lm_is_digit(byte);
  }
  profile->fractions += fraction;
  profile->codes +=
      padded || (!fraction && (exponent || (cell.text[0] == '+' && digits >= PHONE_DIGITS)));
}

void lm_profile_add(lm_profile *profile, const lm_cell *cells, size_t count) {
  for (size_t row = 0; row < count; row++) {
    lm_cell cell = cells[row];
    if (!cell.size)
      continue;
    lm_cell number = plain_number(cell);
    profile->filled++;
    profile->bytes += cell.size;
    profile->shortest = lm_min(profile->shortest, cell.size);
    profile->longest = lm_max(profile->longest, cell.size);
    if (number.size) {
      profile->fractions += memchr(number.text, '.', number.size) != NULL;
      profile->respelled += number.size != cell.size;
    } else if ((cell.text[0] | 0x20) < 'a') {
      note_dress(profile, cell);
    }
    sample(profile, (lm_sampled){hash_of(cell, number), 1});
    while (profile->count == profile->most)
      thin_out(profile);
  }
}

static int compare_hashes(const void *a, const void *b) {
  int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
  return (left > right) - (left < right);
}

lm_status lm_pick_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_pick *pick = (const lm_pick *)step;
  const lm_cell *cells = batch->columns[pick->slot].cells;
  uint32_t *rows = lm_alloc(lm_batch_arena(batch), batch->rows + 1, sizeof *rows);
  if (!rows)
    return lm_no_memory(err);
  size_t count = 0;
  for (uint32_t row = 0; pick->count && row < batch->rows; row++) {
    if (!cells[row].size)
      continue;
    int64_t hash = hash_of(cells[row], plain_number(cells[row]));
    if (hash <= pick->hashes[pick->count - 1] &&
        bsearch(&hash, pick->hashes, pick->count, sizeof hash, compare_hashes))
      rows[count++] = row;
  }
  return lm_batch_take(batch, rows, count, err);
}
