#include "key/order.h"

typedef struct {
  uint64_t prefix;
  lm_record record;
} item;

/* Items whose keys agree up to `depth`, and are still to be ordered. */
typedef struct {
  size_t start, count, depth;
} tie;

static void sort_by_insertion(item *items, size_t count) {
  for (size_t i = 1; i < count; i++) {
    item moving = items[i];
    size_t at = i;
    for (; at && items[at - 1].prefix > moving.prefix; at--)
      items[at] = items[at - 1];
    items[at] = moving;
  }
}

/* One pass for each byte in which the prefixes differ, the least significant first. */
static void sort_by_radix(item *items, item *spare, size_t count, uint64_t differing) {
  item *from = items, *to = spare;
  for (unsigned shift = 0; shift < 64; shift += 8) {
    if (!(differing >> shift & 0xFF))
      continue;
    uint32_t starts[256] = {0};
    for (size_t i = 0; i < count; i++)
      starts[from[i].prefix >> shift & 0xFF]++;
    for (uint32_t byte = 0, before = 0; byte < 256; byte++) {
      before += starts[byte];
      starts[byte] = before - starts[byte];
    }
    for (size_t i = 0; i < count; i++)
      to[starts[from[i].prefix >> shift & 0xFF]++] = from[i];
    item *sorted = to;
    to = from;
    from = sorted;
  }
  if (from != items)
    memcpy(items, from, count * sizeof *items);
}

/* Real keys share long prefixes, so this skips all that the items have in common. */
static size_t common_depth(const item *items, size_t count, size_t depth) {
  lm_cell first = lm_record_key(items[0].record);
  size_t shared = first.size - depth;
  for (size_t i = 1; i < count; i++) {
    lm_record ahead = items[lm_min(i + 24, count - 1)].record;
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + 64);
    lm_cell key = lm_record_key(items[i].record);
    shared =
        lm_shared_prefix(first.text + depth, key.text + depth, lm_min(shared, key.size - depth));
  }
  return depth + shared;
}

/* Orders one tie by its next bytes, and notes the ties that remain within it. */
static void break_tie(item *all, item *spare, tie whole, tie *ties, size_t *tie_count) {
  item *items = all + whole.start;
  size_t depth = common_depth(items, whole.count, whole.depth);
  uint64_t differing = 0;
  for (size_t i = 0; i < whole.count; i++) {
    items[i].prefix = lm_key_prefix(lm_record_key(items[i].record), depth);
    differing |= items[i].prefix ^ items[0].prefix;
  }
  if (!differing)
    return;
  if (whole.count < 48)
    sort_by_insertion(items, whole.count);
  else
    sort_by_radix(items, spare, whole.count, differing);
  for (size_t start = 0, end; start < whole.count; start = end) {
    end = start + 1;
    if (!lm_prefix_is_partial(items[start].prefix))
      continue;
    while (end < whole.count && items[end].prefix == items[start].prefix)
      end++;
    if (end - start > 1)
      ties[(*tie_count)++] = (tie){whole.start + start, end - start, depth + 7};
  }
}

static bool is_one_key(const lm_record *records, size_t count) {
  for (size_t i = 1; i < count; i++)
    if (!lm_same_text(lm_record_key(records[0]), lm_record_key(records[i])))
      return false;
  return true;
}

bool lm_order_records(lm_arena *arena, lm_record *records, size_t count) {
  if (is_one_key(records, count))
    return true;
  item *items = lm_alloc(arena, 2 * count, sizeof *items);
  tie *ties = lm_alloc(arena, count / 2, sizeof *ties);
  if (!items || !ties)
    return false;
  for (size_t i = 0; i < count; i++)
    items[i].record = records[i];
  ties[0] = (tie){0, count, 0};
  for (size_t tie_count = 1; tie_count;) {
    tie next = ties[--tie_count];
    break_tie(items, items + count, next, ties, &tie_count);
  }
  for (size_t i = 0; i < count; i++)
    records[i] = items[i].record;
  return true;
}
