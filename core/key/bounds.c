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
  all->prefixes = lm_alloc(arena, all->span, sizeof(uint64_t));
  all->tied = lm_alloc_zeros(arena, count, sizeof(lm_bounds *));
  if (!all->prefixes || !all->tied)
    return NULL;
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

static size_t narrowed(const lm_bounds *all, size_t below, size_t half, uint64_t prefix) {
  return below + (half & -(size_t)(all->prefixes[below + half - 1] < prefix));
}

/* Goes on among the bounds that a prefix left open, and so on down. */
static size_t settle(const lm_bounds *all, size_t below, uint64_t prefix, lm_record record) {
  size_t range = below;
  while (all->prefixes[below] == prefix && lm_prefix_is_partial(prefix)) {
    all = all->tied[below];
    prefix = prefix_for(all, lm_record_key(record));
    below = 0;
    for (size_t half = all->span / 2; half; half /= 2)
      below = narrowed(all, below, half, prefix);
    range += below;
  }
  return range;
}

/* Several searches side by side hide each other's waits for memory. */
enum { ABREAST = 8 };

static void find_abreast(const lm_bounds *all, const lm_record *records, size_t count,
                         uint32_t *out) {
  uint64_t prefixes[ABREAST] = {0};
  size_t below[ABREAST] = {0};
  for (size_t i = 0; i < count; i++)
    prefixes[i] = prefix_for(all, lm_record_key(records[i]));
  for (size_t half = all->span / 2; half; half /= 2)
#pragma GCC unroll 8
    for (size_t i = 0; i < ABREAST; i++)
      below[i] = narrowed(all, below[i], half, prefixes[i]);
  for (size_t i = 0; i < count; i++)
    out[i] = (uint32_t)settle(all, below[i], prefixes[i], records[i]);
}

void lm_bounds_find(const lm_bounds *bounds, const lm_record *records, size_t count,
                    uint32_t *out) {
  for (size_t i = 0; i < count; i += ABREAST) {
    for (size_t ahead = i + 32; ahead < lm_min(count, i + 32 + ABREAST); ahead++)
      __builtin_prefetch(records[ahead]);
    find_abreast(bounds, records + i, lm_min(ABREAST, count - i), out + i);
  }
}
