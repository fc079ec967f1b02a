#include "resolve/blocks.h"

enum { AHEAD = 16, FILINGS_A_BUCKET = 2, LISTED_TWINS = 10, USUAL_SIGNS = 24 };
_Static_assert(LM_MAX_SIGNS *LM_CROWD < LM_BALLOT_SLOTS, "a ballot always has a free slot");

static size_t bucket_of(const lm_blocks *blocks, uint32_t sign) {
  return sign * blocks->bucket_count >> 32;
}

/* Chains the rows that have the same values, and notes which are not the first of theirs. */
static bool find_twins(lm_blocks *blocks, const lm_profile *profile, bool *follows,
                       lm_arena *scratch) {
  size_t count = blocks->count;
  lm_cell *values = lm_alloc(scratch, count, sizeof *values);
  uint32_t *kinds = lm_alloc(scratch, count, sizeof *kinds);
  uint32_t *first = lm_alloc_zeros(scratch, count + 1, sizeof *first);
  if (!values || !kinds || !first)
    return false;
  for (size_t place = 0; place < count; place++)
    values[place] = lm_text((const char *)lm_values_of(profile, blocks->rows[place]),
                            profile->rule->width * sizeof(uint32_t));
  lm_lexicon distinct = {0};
  bool numbered =
      lm_lexicon_expect(&distinct, count) && lm_lexicon_add(&distinct, values, count, kinds, 1);
  lm_lexicon_free(&distinct);
  for (uint32_t place = (uint32_t)count; numbered && place--;) {
    if ((blocks->next_twin[place] = first[kinds[place]]))
      follows[first[kinds[place]]] = true;
    first[kinds[place]] = place;
  }
  return numbered;
}

static bool list_signs(lm_blocks *blocks, const lm_profile *profile, size_t all_rows) {
  lm_buffer signs = {.arena = &blocks->memory};
  lm_buffer_room(&signs, blocks->count * USUAL_SIGNS * sizeof(uint32_t));
  for (size_t place = 0; place < blocks->count; place++) {
    lm_profile_fetch(profile, blocks->rows[lm_min(place + 6, blocks->count - 1)], 1);
    lm_profile_fetch(profile, blocks->rows[lm_min(place + 3, blocks->count - 1)], 2);
    uint32_t *room = (uint32_t *)(void *)lm_buffer_room(&signs, LM_MAX_SIGNS * sizeof *room);
    if (!room)
      return false;
    lm_buffer_keep(&signs,
                   (char *)(room + lm_signs_of(profile, blocks->rows[place], all_rows, room)));
    blocks->first_signs[place + 1] = signs.size / sizeof *room;
  }
  blocks->signs = (uint32_t *)(void *)signs.bytes;
  return blocks->first_signs[blocks->count] < UINT32_MAX;
}

/* Counts each bucket's filings, or with `fill` puts them in from its end backwards. */
static inline void visit_signs(lm_blocks *blocks, const bool *follows, bool fill) {
  size_t last = blocks->first_signs[blocks->count] - 1;
  for (uint32_t place = 0; place < blocks->count; place++) {
    for (size_t i = blocks->first_signs[place];
         !follows[place] && i < blocks->first_signs[place + 1]; i++) {
      __builtin_prefetch(
          &blocks->buckets[bucket_of(blocks, blocks->signs[lm_min(i + AHEAD + AHEAD, last)])]);
      uint32_t *bucket = &blocks->buckets[bucket_of(blocks, blocks->signs[i])];
      if (fill) {
        __builtin_prefetch(&blocks->filings[blocks->buckets[bucket_of(
            blocks, blocks->signs[lm_min(i + AHEAD, last)])]]);
        blocks->filings[--*bucket] = (lm_filing){blocks->signs[i], place};
      } else {
        ++*bucket;
      }
    }
  }
}

static bool file_signs(lm_blocks *blocks, const bool *follows) {
  size_t total = blocks->first_signs[blocks->count];
  blocks->bucket_count = total / FILINGS_A_BUCKET + 1;
  blocks->buckets = lm_alloc_zeros(&blocks->memory, blocks->bucket_count + 1, sizeof(uint32_t));
  blocks->filings = lm_alloc(&blocks->memory, total, sizeof(lm_filing));
  if (!blocks->buckets || !blocks->filings)
    return false;
  visit_signs(blocks, follows, false);
  for (size_t i = 0; i < blocks->bucket_count; i++)
    blocks->buckets[i + 1] += blocks->buckets[i];
  visit_signs(blocks, follows, true);
  return true;
}

bool lm_blocks_build(lm_blocks *blocks, const lm_profile *profile, size_t all_rows) {
  lm_arena scratch = {0};
  bool *follows = lm_alloc_zeros(&scratch, blocks->count, sizeof *follows);
  blocks->next_twin = lm_alloc(&blocks->memory, blocks->count, sizeof *blocks->next_twin);
  blocks->first_signs = lm_alloc_zeros(&blocks->memory, blocks->count + 1, sizeof(size_t));
  bool built = follows && blocks->next_twin && blocks->first_signs &&
               find_twins(blocks, profile, follows, &scratch) &&
               list_signs(blocks, profile, all_rows) && file_signs(blocks, follows);
  lm_arena_free(&scratch);
  return built;
}

/* The rows with a sign get more votes the fewer they are. Returns how many slots are now used. */
static size_t vote(const lm_blocks *among, uint32_t sign, lm_ballot *ballot, size_t used) {
  const uint32_t *bucket = &among->buckets[bucket_of(among, sign)];
  if (bucket[1] - bucket[0] > LM_CROWD)
    return used;
  const lm_filing *first = among->filings + bucket[0], *end = among->filings + bucket[1];
  uint32_t holders = 0;
  for (const lm_filing *filing = first; filing < end; filing++)
    holders += filing->sign == sign;
  for (const lm_filing *filing = first; filing < end; filing++) {
    if (filing->sign != sign)
      continue;
    size_t slot = filing->place * 2654435761U % LM_BALLOT_SLOTS;
    while (ballot->votes[slot] && ballot->places[slot] != filing->place)
      slot = (slot + 1) % LM_BALLOT_SLOTS;
    if (!ballot->votes[slot])
      ballot->used[used++] = (uint16_t)slot;
    ballot->places[slot] = filing->place;
    ballot->votes[slot] += 1024 / (holders + 3);
  }
  return used;
}

/* Writes the best, each as its votes and then its place, and clears the ballot. */
static size_t count_votes(lm_ballot *ballot, size_t used, size_t wanted, uint64_t *best) {
  size_t count = 0;
  for (size_t i = 0; i < used; i++) {
    size_t slot = ballot->used[i];
    uint64_t entry = (uint64_t)ballot->votes[slot] << 32 | ballot->places[slot];
    ballot->votes[slot] = 0;
    if (count == wanted && (!count || entry < best[count - 1]))
      continue;
    count += count < wanted;
    size_t at = count - 1;
    for (; at && best[at - 1] < entry; at--)
      best[at] = best[at - 1];
    best[at] = entry;
  }
  return count;
}

void lm_blocks_fetch(const lm_blocks *among, const lm_blocks *own, size_t place, bool filings) {
  for (size_t i = own->first_signs[place]; i < own->first_signs[place + 1]; i++) {
    const uint32_t *bucket = &among->buckets[bucket_of(among, own->signs[i])];
    __builtin_prefetch(filings ? (const void *)&among->filings[*bucket] : bucket);
  }
}

size_t lm_blocks_search(const lm_blocks *among, const lm_blocks *own, size_t place, size_t wanted,
                        lm_ballot *ballot, uint32_t *rows) {
  const uint32_t *first = own->signs + own->first_signs[place];
  const uint32_t *end = own->signs + own->first_signs[place + 1];
  size_t used = 0, count = 0;
  for (const uint32_t *sign = first; sign < end; sign++)
    used = vote(among, *sign, ballot, used);
  uint64_t best[LM_MAX_NEIGHBOURS];
  wanted = lm_min(wanted, LM_MAX_NEIGHBOURS - LISTED_TWINS);
  size_t found = count_votes(ballot, used, wanted, best);
  for (size_t i = 0; i < found && count < wanted; i++) {
    /* Far behind a row of the other source, a row is no rival. A row's own lead tells nothing. */
    if (among != own && (best[i] >> 32) * wanted * 2 < best[0] >> 32)
      break;
    uint32_t twin = (uint32_t)best[i];
    for (size_t taken = 0; taken < LISTED_TWINS && (twin || !taken); taken++) {
      rows[count++] = among->rows[twin];
      twin = among->next_twin[twin];
    }
  }
  return count;
}
