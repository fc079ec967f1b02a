/* The reading half of encoding.h. */
#include "store/encoding.h"

#include "value/units.h"

/* Takes `size` bytes off the front of `rest`, or gives NULL if it has fewer. */
static const char *take(lm_cell *rest, size_t size) {
  if (size > rest->size)
    return NULL;
  *rest = lm_text(rest->text + size, rest->size - size);
  return rest->text - size;
}

static uint64_t width_mask(lm_packing packing) {
  return packing.width == 8 ? UINT64_MAX : ~(UINT64_MAX << packing.width * 8);
}

static inline size_t picked(lm_picks picks, size_t i) {
  return picks.rows ? picks.rows[i] : i;
}

LM_ALWAYS_INLINE void unpack(const char *packed, lm_packing packing, lm_picks picks,
                             lm_cell *cells) {
  size_t count = picks.count;
  uint64_t mask = width_mask(packing);
  for (size_t i = 0; i < count; i++) {
    size_t row = picked(picks, i);
    uint64_t above = lm_load64(packed + row * packing.width) & mask;
    cells[i] = lm_number((int64_t)(packing.base + row * packing.stride + packing.unit * above));
  }
}

static void clear_nulls(const char *nulls, lm_picks picks, lm_cell *cells) {
  size_t count = picks.count;
  for (size_t i = 0; picks.rows && i < count; i++)
    if (nulls[picks.rows[i] / 8] >> picks.rows[i] % 8 & 1)
      cells[i] = LM_NULL;
  for (size_t start = 0; !picks.rows && start < count; start += 64) {
    uint64_t bits = lm_load64(nulls + start / 8) & UINT64_MAX >> (64 - lm_min(64, count - start));
    for (; bits; bits &= bits - 1)
      cells[start + (size_t)__builtin_ctzll(bits)] = LM_NULL;
  }
}

static lm_status read_numbers(lm_cell rest, lm_packing packing, bool has_nulls, lm_picks picks,
                              lm_cell *cells) {
  const char *packed = take(&rest, picks.of * packing.width);
  const char *nulls = take(&rest, has_nulls ? lm_null_bytes(picks.of) : 0);
  if (!packed || !nulls)
    return LM_EIO;
  if (picks.rows || packing.stride)
    unpack(packed, packing, picks, cells);
  else
    unpack(packed, (lm_packing){packing.base, packing.unit, packing.width, 0},
           (lm_picks){.count = picks.count}, cells);
  if (has_nulls)
    clear_nulls(nulls, picks, cells);
  return LM_OK;
}

/* Gives the texts, which point past their prefix, a copy with the prefix before it. */
static lm_status restore_prefix(lm_arena *arena, lm_cell prefix, lm_cell *texts, size_t count,
                                size_t bytes) {
  char *to = lm_reserve(arena, bytes + count * prefix.size);
  if (!to)
    return LM_ENOMEM;
  for (size_t i = 0; i < count; i++) {
    size_t size = texts[i].size, start = lm_min(size, prefix.size);
    lm_copy(lm_copy(to, prefix.text, start), texts[i].text, size - start);
    texts[i].text = to;
    to += size;
  }
  lm_commit(arena, to);
  return LM_OK;
}

/* How many bytes `count` texts take without their prefix. */
static size_t bytes_of(const char *lengths, size_t count, lm_packing packing, size_t skipped) {
  if (!packing.width)
    return count * (packing.base - lm_min(packing.base, skipped));
  uint64_t mask = width_mask(packing);
  size_t bytes = 0;
  for (const char *end = lengths + count * packing.width; lengths < end; lengths += packing.width)
    bytes += lm_max(packing.base + (lm_load64(lengths) & mask), skipped);
  return bytes - count * skipped;
}

static lm_status read_entries(lm_arena *arena, lm_cell rest, lm_packing packing, size_t skipped,
                              lm_picks picks, lm_cell *texts) {
  size_t count = picks.count;
  const char *lengths = take(&rest, picks.of * packing.width), *prefix = take(&rest, skipped);
  if (!lengths || !prefix || packing.width > 4 || packing.base > UINT32_MAX)
    return LM_EIO;
  uint64_t mask = width_mask(packing);
  size_t used = 0;
  for (size_t row = 0, i = 0; i < count; i++, row++) {
    if (picks.rows) {
      used += bytes_of(lengths + row * packing.width, picks.rows[i] - row, packing, skipped);
      row = picks.rows[i];
    }
    size_t size = packing.base + (lm_load64(lengths + row * packing.width) & mask);
    texts[i] = lm_text(rest.text + lm_min(used, rest.size), size);
    used += size - lm_min(size, skipped);
  }
  if (used > rest.size)
    return LM_EIO;
  return skipped ? restore_prefix(arena, lm_text(prefix, skipped), texts, count, used) : LM_OK;
}

static lm_status read_texts(lm_arena *arena, lm_cell rest, lm_packing packing, bool has_dictionary,
                            lm_picks picks, lm_cell *cells, lm_decoded *out) {
  size_t count = picks.count;
  const char *head = take(&rest, LM_TEXT_HEAD_SIZE);
  if (!head)
    return LM_EIO;
  size_t entry_count = lm_load32(head), skipped = lm_load32(head + 4);
  if (!has_dictionary)
    return read_entries(arena, rest, packing, skipped, picks, cells);
  const char *codes = take(&rest, entry_count > 1 ? picks.of : 0);
  if (!codes || entry_count > LM_MAX_ENTRIES)
    return LM_EIO;
  lm_cell entries[LM_MAX_ENTRIES] = {0};
  LM_TRY(read_entries(arena, rest, packing, skipped, (lm_picks){NULL, entry_count, entry_count},
                      entries));
  for (size_t i = 0; i < count; i++)
    cells[i] = entries[entry_count > 1 ? (uint8_t)codes[picked(picks, i)] : 0];
  out->entry_count = entry_count;
  out->codes = codes;
  return LM_OK;
}

size_t lm_encoding_weight(lm_cell bytes) {
  const uint8_t *head = (const uint8_t *)take(&bytes, LM_HEAD_SIZE + LM_PACKING_SIZE);
  bool has_texts = head && !lm_is_fixed((lm_type)head[0]) && !(head[1] & LM_HAS_SCALE);
  return has_texts && bytes.size >= LM_TEXT_HEAD_SIZE ? lm_load32(bytes.text + 8) : 0;
}

lm_status lm_encoding_read(lm_arena *arena, lm_cell bytes, lm_picks picks, lm_cell *cells,
                           lm_decoded *out) {
  const uint8_t *head = (const uint8_t *)take(&bytes, LM_HEAD_SIZE + LM_PACKING_SIZE);
  if (!head || head[0] >= LM_TYPE_COUNT || head[18] > 8)
    return LM_EIO;
  *out = (lm_decoded){.type = (lm_type)head[0]};
  if (head[1] & LM_HAS_SCALE) {
    const uint8_t *scale = (const uint8_t *)take(&bytes, 1);
    if (out->type != LM_NUMERIC || !scale || *scale > LM_WORD_DIGITS)
      return LM_EIO;
    out->type = LM_UNSPELLED(*scale);
  }
  lm_packing packing = {lm_load64(head + 2), lm_load64(head + 10), head[18], head[19]};
  if (lm_is_fixed(out->type))
    return read_numbers(bytes, packing, head[1] & LM_HAS_NULLS, picks, cells);
  return read_texts(arena, bytes, packing, head[1] & LM_HAS_DICTIONARY, picks, cells, out);
}
