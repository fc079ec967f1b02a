#include "hook/dictionary.h"

#include "value/letters.h"
#include "value/print.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

bool lm_dictionary_start(lm_dictionary *dictionary, lm_arena *arena, size_t count) {
  size_t places = 64;
  while (places < 2 * count)
    places *= 2;
  *dictionary =
      (lm_dictionary){lm_alloc_zeros(arena, places, sizeof(lm_definition)), places - 1, 0};
  return dictionary->places != NULL;
}

static lm_definition *place_of(const lm_dictionary *dictionary, lm_cell key) {
  for (size_t at = XXH3_64bits(key.text, key.size);; at++) {
    lm_definition *place = &dictionary->places[at & dictionary->mask];
    if (!place->key.size || lm_same_text(place->key, key))
      return place;
  }
}

void lm_dictionary_put(lm_dictionary *dictionary, lm_cell key, lm_cell value) {
  *place_of(dictionary, key) = (lm_definition){key, value};
  dictionary->longest = lm_max(dictionary->longest, key.size);
}

const lm_cell *lm_dictionary_find(const lm_dictionary *dictionary, lm_cell key) {
  const lm_definition *place = key.size > dictionary->longest ? NULL : place_of(dictionary, key);
  return place && place->key.size ? &place->value : NULL;
}

const char *lm_translate_cell(const lm_map *map, lm_arena *arena, lm_type from, lm_cell cell,
                              lm_cell *out) {
  const lm_translation *self = (const lm_translation *)map;
  lm_cell text = cell;
  if (from != LM_TEXT && !lm_printed(arena, from, cell, &text))
    return lm_out_of_memory;
  lm_cell key = text;
  if (self->loose && lm_fold_case(arena, lm_trim(text), &key))
    return lm_out_of_memory;
  const lm_cell *found = lm_dictionary_find(&self->dictionary, key);
  if (found || self->has_fallback)
    *out = found ? *found : self->fallback;
  else
    *out = from == map->type ? cell : text;
  return found ? NULL : self->reason;
}

lm_status lm_translate_run(lm_step *step, lm_batch *batch, lm_error *err) {
  LM_TRY(lm_batch_hold(batch, step, err));
  return lm_map_run(step, batch, err);
}
