#include "resolve/profile.h"

#include <math.h>

typedef struct {
  uint32_t in[2]; /* Each side. */
} tally;

typedef struct {
  lm_profile *profile;
  lm_arena *arena, scratch;
  lm_lexicon spellings;
  tally *values[LM_MAX_SIMILAR]; /* By column and value. */
  tally *words;                  /* By number. */
} builder;

/* Spellings wait here to be numbered together. */
enum { WAITING = 1024 };
typedef struct {
  size_t count;
  lm_cell texts[WAITING];
  lm_word *words[WAITING];
} queue;

static size_t values_in(const builder *build, size_t column) {
  return build->profile->rule->lexicons[column].count + 1;
}

static bool count_values(builder *build, const lm_party *const sides[2]) {
  size_t width = build->profile->rule->width;
  for (size_t column = 0; column < width; column++)
    if (!(build->values[column] =
              lm_alloc_zeros(&build->scratch, values_in(build, column), sizeof(tally))))
      return false;
  for (size_t side = 0; side < 2; side++)
    for (uint32_t row = sides[side]->first; row < sides[side]->end; row++)
      for (size_t column = 0; column < width; column++)
        build->values[column][lm_values_of(build->profile, row)[column]].in[side]++;
  return true;
}

/* Gives the whole text's size through `size`, since a word's does not reach that far. */
static lm_wording *take_apart(lm_arena *arena, lm_cell spaced, size_t *size) {
  size_t most = 1;
  for (size_t at = 0; at < spaced.size && most < LM_MAX_WORDS; at++)
    most += spaced.text[at] == ' ';
  lm_wording *wording = lm_alloc(arena, 1, sizeof *wording + most * sizeof(lm_word) + spaced.size);
  if (!wording)
    return NULL;
  char *text = (char *)(wording->words + most);
  *wording = (lm_wording){.text = text};
  *size = 0;
  for (size_t at = 0, start = 0; at <= spaced.size; at++) {
    if (at < spaced.size && spaced.text[at] != ' ') {
      text[(*size)++] = spaced.text[at];
    } else if (wording->count < most && start < LM_MAX_WORDS_SIZE) {
      wording->whole.size = (uint16_t)lm_min(*size, LM_MAX_WORDS_SIZE);
      wording->words[wording->count++] =
          (lm_word){.start = (uint16_t)start, .size = (uint16_t)(wording->whole.size - start)};
      start = *size;
    }
  }
  return wording;
}

static bool number_waiting(builder *build, queue *waiting) {
  uint32_t numbers[WAITING];
  if (!lm_lexicon_add(&build->spellings, waiting->texts, waiting->count, numbers, 1))
    return false;
  for (size_t i = 0; i < waiting->count; i++)
    waiting->words[i]->number = numbers[i];
  waiting->count = 0;
  return true;
}

static void enqueue(queue *waiting, lm_word *word, const char *text, size_t size) {
  waiting->texts[waiting->count] = lm_text(text, size);
  waiting->words[waiting->count++] = word;
}

static bool word_column(builder *build, size_t column) {
  size_t count = values_in(build, column), size;
  const lm_cell *texts = lm_lexicon_texts(&build->profile->rule->lexicons[column], &build->scratch);
  lm_wording **wordings = lm_alloc_zeros(build->arena, count, sizeof(lm_wording *));
  if (!texts || !(build->profile->wordings[column] = wordings))
    return false;
  queue waiting = {0};
  for (size_t value = 1; value < count; value++) {
    if (!build->values[column][value].in[0] && !build->values[column][value].in[1])
      continue;
    lm_wording *wording = wordings[value] = take_apart(build->arena, texts[value], &size);
    if (!wording || (waiting.count + LM_MAX_WORDS >= WAITING && !number_waiting(build, &waiting)))
      return false;
    enqueue(&waiting, &wording->whole, wording->text, size);
    for (lm_word *word = wording->words;
         wording->count > 1 && word < wording->words + wording->count; word++)
      enqueue(&waiting, word, wording->text + word->start, word->size);
  }
  return number_waiting(build, &waiting);
}

static void add_tally(tally *to, tally more) {
  to->in[0] += more.in[0];
  to->in[1] += more.in[1];
}

static void count_words(builder *build, size_t column) {
  for (size_t value = 1; value < values_in(build, column); value++) {
    lm_wording *wording = build->profile->wordings[column][value];
    if (!wording)
      continue;
    if (wording->count == 1)
      wording->words->number = wording->whole.number;
    else
      add_tally(&build->words[wording->whole.number], build->values[column][value]);
    for (size_t i = 0; i < wording->count; i++)
      add_tally(&build->words[wording->words[i].number], build->values[column][value]);
  }
}

/* How many more uses to expect of a word that is seen once: the Good-Turing estimate. It is taken
 * within each source, where no row repeats another. Also counts the column's values. */
static float unseen_uses(const builder *build, size_t column, float *filled) {
  size_t once = 0, twice = 0, rows = 0;
  for (size_t value = 1; value < values_in(build, column); value++) {
    const lm_wording *wording = build->profile->wordings[column][value];
    for (size_t side = 0; wording && side < 2; side++) {
      size_t holders = build->values[column][value].in[side];
      rows += holders;
      for (size_t i = 0; i < wording->count; i++) {
        uint32_t uses = build->words[wording->words[i].number].in[side];
        once += uses == 1 ? holders : 0;
        twice += uses == 2 ? holders : 0;
      }
    }
  }
  *filled = (float)rows;
  return fminf(1, (float)(twice + 1) / (float)(once + 2));
}

/* The two rows being compared are no evidence of how common their word is. */
static void weigh_word(const builder *build, lm_word *word, float filled, float unseen) {
  word->uses = build->words[word->number].in[0] + build->words[word->number].in[1];
  word->bits = fmaxf(0, log2f(filled / ((float)(word->uses > 2 ? word->uses - 2 : 0) + unseen)));
}

static void weigh_column(const builder *build, size_t column) {
  float filled, unseen = unseen_uses(build, column, &filled);
  for (size_t value = 1; value < values_in(build, column); value++) {
    lm_wording *wording = build->profile->wordings[column][value];
    if (!wording)
      continue;
    float rarest = 0, sum = 0;
    for (lm_word *word = wording->words; word < wording->words + wording->count; word++) {
      weigh_word(build, word, filled, unseen);
      rarest = fmaxf(rarest, word->bits);
      sum += word->bits;
    }
    weigh_word(build, &wording->whole, filled, unseen);
    if (wording->whole.uses <= 2)
      wording->whole.bits = fmaxf(lm_joint_bits(rarest, sum), log2f(filled));
  }
}

static bool build_columns(builder *build) {
  size_t width = build->profile->rule->width;
  for (size_t column = 0; column < width; column++)
    if (!word_column(build, column))
      return false;
  if (!(build->words = lm_alloc_zeros(&build->scratch, build->spellings.count + 1, sizeof(tally))))
    return false;
  for (size_t column = 0; column < width; column++)
    count_words(build, column);
  for (size_t column = 0; column < width; column++)
    weigh_column(build, column);
  return true;
}

bool lm_profile_build(lm_profile *profile, const lm_rule *rule, const lm_party *const sides[2],
                      lm_arena *arena) {
  profile->rule = rule;
  builder build = {.profile = profile, .arena = arena};
  bool built = count_values(&build, sides) && build_columns(&build);
  lm_lexicon_free(&build.spellings);
  lm_arena_free(&build.scratch);
  return built;
}
