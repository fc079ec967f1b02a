#include "resolve/lexicon.h"

#include "value/list.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct lm_lexicon_slot {
  const char *item; /* NULL in an empty slot. */
  uint32_t hash, number;
};

/* Texts are hashed, and their slots fetched, this many ahead of their use. */
enum { AHEAD = 32 };

static lm_cell text_of(const lm_lexicon_slot *slot) {
  lm_cell text;
  lm_get_item(slot->item, false, &text);
  return text;
}

static lm_lexicon_slot *home_of(const lm_lexicon *lexicon, uint32_t hash) {
  return lexicon->slots + (hash * lexicon->capacity >> 32);
}

/* The first slot from `slot` on that is empty or has the hash. */
static lm_lexicon_slot *scan(const lm_lexicon *lexicon, lm_lexicon_slot *slot, uint32_t hash) {
  for (;; slot++) {
    if (slot == lexicon->slots + lexicon->capacity)
      slot = lexicon->slots;
    if (!slot->item || slot->hash == hash)
      return slot;
  }
}

bool lm_lexicon_expect(lm_lexicon *lexicon, size_t count) {
  if (count + count / 2 < lexicon->capacity)
    return true;
  lm_lexicon grown = *lexicon;
  grown.table = (lm_arena){0};
  grown.capacity = lm_max(count + count / 2 + AHEAD, 3 * lexicon->capacity);
  if (grown.capacity > UINT32_MAX ||
      !(grown.slots = lm_alloc_zeros(&grown.table, grown.capacity, sizeof *grown.slots)))
    return false;
  for (size_t i = 0; i < lexicon->capacity; i++) {
    lm_lexicon_slot old = lexicon->slots[i];
    if (!old.item)
      continue;
    lm_lexicon_slot *slot = scan(&grown, home_of(&grown, old.hash), old.hash);
    while (slot->item)
      slot = scan(&grown, slot + 1, old.hash);
    *slot = old;
  }
  lm_arena_free(&lexicon->table);
  *lexicon = grown;
  return true;
}

static bool number_of(lm_lexicon *lexicon, lm_cell text, uint32_t hash, uint32_t *number) {
  lm_lexicon_slot *slot = scan(lexicon, home_of(lexicon, hash), hash);
  while (slot->item && !lm_same_text(text_of(slot), text))
    slot = scan(lexicon, slot + 1, hash);
  if (!slot->item) {
    char *item = lm_reserve(&lexicon->texts, LM_VARINT_MAX + text.size);
    if (!item)
      return false;
    lm_commit(&lexicon->texts, lm_put_item(item, false, text));
    *slot = (lm_lexicon_slot){item, hash, (uint32_t)++lexicon->count};
  }
  *number = slot->number;
  return true;
}

static bool add_some(lm_lexicon *lexicon, const lm_cell *texts, size_t count, uint32_t *numbers,
                     size_t stride) {
  uint32_t hashes[AHEAD];
  if (!lm_lexicon_expect(lexicon, lexicon->count + count))
    return false;
  for (size_t i = 0; i < count; i++) {
    hashes[i] = texts[i].size ? (uint32_t)XXH3_64bits(texts[i].text, texts[i].size) : 0;
    __builtin_prefetch(home_of(lexicon, hashes[i]));
  }
  for (size_t i = 0; i < count; i++)
    __builtin_prefetch(scan(lexicon, home_of(lexicon, hashes[i]), hashes[i])->item);
  for (size_t i = 0; i < count; i++) {
    numbers[i * stride] = 0;
    if (texts[i].size && !number_of(lexicon, texts[i], hashes[i], &numbers[i * stride]))
      return false;
  }
  return true;
}

bool lm_lexicon_add(lm_lexicon *lexicon, const lm_cell *texts, size_t count, uint32_t *numbers,
                    size_t stride) {
  for (size_t at = 0; at < count; at += AHEAD)
    if (!add_some(lexicon, texts + at, lm_min(AHEAD, count - at), numbers + at * stride, stride))
      return false;
  return true;
}

lm_cell *lm_lexicon_texts(const lm_lexicon *lexicon, lm_arena *arena) {
  lm_cell *texts = lm_alloc_zeros(arena, lexicon->count + 1, sizeof *texts);
  for (size_t i = 0; texts && i < lexicon->capacity; i++)
    if (lexicon->slots[i].item)
      texts[lexicon->slots[i].number] = text_of(&lexicon->slots[i]);
  return texts;
}

void lm_lexicon_free(lm_lexicon *lexicon) {
  lm_arena_free(&lexicon->texts);
  lm_arena_free(&lexicon->table);
  *lexicon = (lm_lexicon){.count = lexicon->count};
}
