#include "key/bounds.h"

#include "key/order.h"

enum { SAMPLES_A_RANGE = 16 };

/* `keys` rise, and are at least one. Each level has fewer keys than the one above it. */
// NOLINTNEXTLINE(misc-no-recursion)
static lm_bounds *index_keys(lm_arena *arena, const lm_cell *keys, size_t count) {
  lm_bounds *all = lm_alloc(arena, 1, sizeof *all);
  if (!all)
    return NULL;
  lm_cell first = keys[0], last = keys[count - 1];
  size_t depth = lm_shared_prefix(first.text, last.text, lm_min(first.size, last.size));
  *all = (lm_bounds){.count = count, .shared = lm_text(first.text, depth), .span = 2};
  while (all->span <= count)
    all->span *= 2;
  all->prefixes = lm_alloc_zeros(arena, 1 + all->span, sizeof(uint64_t));
  all->tied = lm_alloc_zeros(arena, count + 1, sizeof(lm_bounds *));
  if (!all->prefixes || !all->tied)
    return NULL;
  all->prefixes++; /* A search that waits for longer ones reads the place before. */
  for (size_t i = 0; i < all->span; i++)
    all->prefixes[i] = i < count ? lm_key_prefix(keys[i], depth) : UINT64_MAX;
  for (size_t start = 0, end = 0; start < count; start = end) {
    while (all->prefixes[end] == all->prefixes[start])
      end++;
    if (lm_prefix_is_partial(all->prefixes[start]) &&
        !(all->tied[start] = index_keys(arena, keys + start, end - start)))
      return NULL;
  }
  return all;
}

lm_bounds *lm_bounds_sample(lm_arena *arena, const lm_heap *heap, size_t ranges) {
  size_t sample_count = lm_min(heap->count, ranges * SAMPLES_A_RANGE), count = 0;
  lm_record *samples = lm_alloc(arena, sample_count, sizeof *samples);
  lm_cell *keys = lm_alloc(arena, ranges, sizeof *keys);
  if (!samples || !keys)
    return NULL;
  /* One from each stretch, at an uneven place, so that a period in the rows cannot fool it. */
  size_t stretch = heap->count / sample_count;
  for (size_t i = 0; i < sample_count; i++)
    samples[i] = heap->records[i * heap->count / sample_count + (i * 2654435761U >> 8) % stretch];
  if (!lm_order_records(arena, samples, sample_count))
    return NULL;
  keys[count++] = lm_record_key(samples[sample_count / ranges]);
  for (size_t i = 2; i < ranges; i++) {
    keys[count] = lm_record_key(samples[i * sample_count / ranges]);
    count += !lm_same_text(keys[count - 1], keys[count]);
  }
  return index_keys(arena, keys, count);
}

/* What to look for among the prefixes. */
static uint64_t prefix_for(const lm_bounds *all, lm_cell key) {
  lm_cell shared = all->shared;
  int order = lm_compare_bytes(key.text, lm_min(key.size, shared.size), shared.text, shared.size);
  return order ? (order < 0 ? 0 : UINT64_MAX) : lm_key_prefix(key, shared.size);
}

/* A search for a record's range, which goes on among `all`. */
typedef struct {
  const lm_bounds *all;
  size_t row;
} search;

/* Several searches side by side hide each other's waits for memory. */
enum { ABREAST = 8, BLOCK = 32 * ABREAST };

/* Takes searches one level down, and adds to `out` the bounds that they pass. Those that a prefix
 * leaves open go to `open`, which may be where they are. Returns the end of these. */
static search *search_abreast(const search *searches, size_t count, const lm_record *records,
                              uint32_t *out, search *open) {
  uint64_t sought[ABREAST];
  const uint64_t *at[ABREAST];
  size_t masks[ABREAST], spans = 0;
  for (size_t i = 0; i < ABREAST; i++) {
    search own = searches[lm_min(i, count - 1)];
    sought[i] = prefix_for(own.all, lm_record_key(records[own.row]));
    at[i] = own.all->prefixes;
    spans |= masks[i] = own.all->span - 1;
  }
  for (size_t half = spans / 2 + 1; half; half /= 2)
#pragma GCC unroll 8
    for (size_t i = 0; i < ABREAST; i++) {
      size_t step = half & masks[i];
      at[i] += step & -(size_t)((at[i] - 1)[step] < sought[i]);
    }
  for (size_t i = 0; i < count; i++) {
    search own = searches[i];
    size_t below = (size_t)(at[i] - own.all->prefixes);
    out[own.row] += (uint32_t)below;
    *open = (search){own.all->tied[below], own.row};
    open += (*at[i] == sought[i]) & lm_prefix_is_partial(sought[i]);
  }
  return open;
}

void lm_bounds_find(const lm_bounds *bounds, const lm_record *records, size_t count,
                    uint32_t *out) {
  for (size_t start = 0; start < count; start += BLOCK) {
    search searches[BLOCK], *end = searches;
    for (size_t row = start; row < lm_min(count, start + BLOCK); row++) {
      __builtin_prefetch(records[row]);
      out[row] = 0;
      *end++ = (search){bounds, row};
    }
    while (end > searches) {
      search *open = searches;
      for (size_t i = 0, left = (size_t)(end - searches); i < left; i += ABREAST)
        open = search_abreast(searches + i, lm_min(ABREAST, left - i), records, out, open);
      end = open;
    }
  }
}
