#include "resolve/profile.h"

#include "base/pool.h"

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

/* How many uses of a column's spellings are the only one, or one of two, within their source. */
typedef struct {
  size_t once, twice;
} repeats;

static void count_repeats(const builder *build, const lm_word *word, tally holders, repeats *seen) {
  for (size_t side = 0; side < 2; side++) {
    uint32_t uses = build->words[word->number].in[side];
    seen->once += uses == 1 ? holders.in[side] : 0;
    seen->twice += uses == 2 ? holders.in[side] : 0;
  }
}

/* The two rows being compared are no evidence of how common their word is. What they leave unseen
 * is Good and Turing's estimate, taken within each source, where no row repeats another. */
static void weigh_word(const builder *build, lm_word *word, size_t filled, repeats seen) {
  word->uses = build->words[word->number].in[0] + build->words[word->number].in[1];
  float unseen = seen.twice > seen.once ? 1 : (float)(seen.twice + 1) / (float)(seen.once + 2);
  float others = (float)(word->uses > 2 ? word->uses - 2 : 0) + unseen;
  word->bits = others < (float)filled ? log2f((float)filled / others) : 0;
}

static void weigh_wording(const builder *build, lm_wording *wording, size_t filled, repeats words,
                          repeats wholes) {
  float rarest = 0, sum = 0;
  for (lm_word *word = wording->words; word < wording->words + wording->count; word++) {
    weigh_word(build, word, filled, words);
    rarest = word->bits > rarest ? word->bits : rarest;
    sum += word->bits;
  }
  weigh_word(build, &wording->whole, filled, wholes);
  if (wording->whole.uses <= 2 && wording->whole.bits < lm_joint_bits(rarest, sum))
    wording->whole.bits = lm_joint_bits(rarest, sum);
}

/* Other columns may use a word too, as they do yes and no. That makes it no commoner in this one.
 */
static void weigh_in_column(lm_word *whole, tally holders, size_t filled) {
  uint32_t count = holders.in[0] + holders.in[1];
  if (count > 2)
    whole->bits = fmaxf(whole->bits, log2f((float)filled / (float)count));
}

static lm_status weigh_column(void *context, size_t column, lm_error *err) {
  (void)err;
  const builder *build = context;
  lm_wording *const *wordings = build->profile->wordings[column];
  repeats words = {0}, wholes = {0};
  size_t filled = 0;
  for (size_t value = 1; value < values_in(build, column); value++) {
    tally holders = build->values[column][value];
    if (!wordings[value])
      continue;
    filled += holders.in[0] + holders.in[1];
    count_repeats(build, &wordings[value]->whole, holders, &wholes);
    for (size_t i = 0; i < wordings[value]->count; i++)
      count_repeats(build, &wordings[value]->words[i], holders, &words);
  }
  for (size_t value = 1; value < values_in(build, column); value++) {
    if (wordings[value]) {
      weigh_wording(build, wordings[value], filled, words, wholes);
      weigh_in_column(&wordings[value]->whole, build->values[column][value], filled);
    }
  }
  return LM_OK;
}

static bool count_all(builder *build, const lm_party *const sides[2]) {
  size_t width = build->profile->rule->width, values = 0;
  for (size_t column = 0; column < width; column++)
    values += values_in(build, column);
  if (!count_values(build, sides) || !lm_lexicon_expect(&build->spellings, values + values / 4))
    return false;
  for (size_t column = 0; column < width; column++)
    if (!word_column(build, column))
      return false;
  if (!(build->words = lm_alloc_zeros(&build->scratch, build->spellings.count + 1, sizeof(tally))))
    return false;
  for (size_t column = 0; column < width; column++)
    count_words(build, column);
  return true;
}

lm_status lm_profile_build(lm_profile *profile, const lm_rule *rule, const lm_party *const sides[2],
                           lm_arena *arena, lm_error *err) {
  profile->rule = rule;
  builder build = {.profile = profile, .arena = arena};
  lm_status status = count_all(&build, sides) ? lm_parallel(rule->width, weigh_column, &build, err)
                                              : lm_no_memory(err);
  lm_lexicon_free(&build.spellings);
  lm_arena_free(&build.scratch);
  return status;
}
