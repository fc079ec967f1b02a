#include "resolve/signs.h"

#include <math.h>

enum {
  CLUES = 12,     /* A row's rarest words are looked at... */
  COMBINED = 5,   /* ...and this many of those that are not RARE start combinations. */
  RARE = 8,       /* A word or a combination is, when no more rows are expected to have it. */
  FEW_WORDS = 5,  /* A row with no more has too few to spare one for a typing error. */
  DROPPED = 48,   /* At most this many of its letters are left out in turn. */
  END_BYTES = 3,  /* Its words are also known by their starts, and by their ends. */
  PLAIN_BITS = 5, /* A value with fewer is plain... */
  MANY_PLAIN = 6, /* ...and a row with this many of those is also known by... */
  HANDFULS = 32,  /* ...so many handfuls of its columns. */
};
_Static_assert(MANY_PLAIN > FEW_WORDS && HANDFULS <= DROPPED, "handfuls take the spellings' room");
_Static_assert(CLUES + COMBINED * (COMBINED - 1) / 2 + DROPPED + 3 <= LM_MAX_SIGNS, "signs fit");

typedef struct {
  uint64_t rank; /* Its uses, then its number. */
  uint8_t column;
  bool whole;
} clue;

typedef struct {
  size_t count;
  clue at[CLUES];
} clues;

static uint32_t uses_of(clue one) {
  return (uint32_t)(one.rank >> 32);
}

static uint64_t mix(uint64_t number) {
  number = (number ^ number >> 31) * UINT64_C(0x9E3779B97F4A7C15);
  return (number ^ number >> 29) * UINT64_C(0xBF58476D1CE4E5B9);
}

static uint32_t sign(uint64_t hash) {
  return (uint32_t)(mix(hash) >> 32);
}

/* Keeps the rarest in order, each once. A word that no other row has leads nowhere. */
static void consider(clues *rarest, const lm_word *word, size_t column, bool whole) {
  clue one = {(uint64_t)word->uses << 32 | word->number, (uint8_t)column, whole};
  size_t at = rarest->count;
  while (at && rarest->at[at - 1].rank > one.rank)
    at--;
  if (word->uses < 2 || at == CLUES || (at && rarest->at[at - 1].rank == one.rank))
    return;
  rarest->count += rarest->count < CLUES;
  for (size_t i = rarest->count - 1; i > at; i--)
    rarest->at[i] = rarest->at[i - 1];
  rarest->at[at] = one;
}

/* A whole value says all that its words do. */
static bool overlap(clue a, clue b) {
  return a.column == b.column && (a.whole || b.whole);
}

/* Two clues, and as many commoner ones as make the combination rare. Those are drawn by a lot that
 * is the same for the same clues and differs between combinations, so no error spoils them all. */
static uint32_t combine(const clues *rarest, size_t first, size_t second, size_t rows) {
  const clue *at = rarest->at;
  uint64_t hash = mix(mix(at[first].rank) + at[second].rank);
  float expected = (float)uses_of(at[first]) * (float)uses_of(at[second]) / (float)rows;
  unsigned left = 0;
  for (size_t i = second + 1; expected > RARE && i < rarest->count; i++)
    left |= (unsigned)(!overlap(at[i], at[first]) && !overlap(at[i], at[second])) << i;
  while (left && expected > RARE) {
    uint64_t lowest = UINT64_MAX;
    for (unsigned rest = left; rest; rest &= rest - 1) {
      unsigned i = (unsigned)__builtin_ctz(rest);
      lowest = lm_min(lowest, mix(hash + at[i].rank) / CLUES / 2 * CLUES + i);
    }
    size_t drawn = lowest % CLUES;
    left &= ~(1U << drawn);
    hash = mix(hash + at[drawn].rank);
    expected *= (float)uses_of(at[drawn]) / (float)rows;
  }
  return sign(hash);
}

static uint32_t *add_clues(const clues *rarest, size_t rows, uint32_t *to) {
  size_t common = 0;
  for (size_t i = 0; i < rarest->count && uses_of(rarest->at[i]) <= LM_CROWD; i++) {
    *to++ = sign(rarest->at[i].rank);
    common += uses_of(rarest->at[i]) <= RARE;
  }
  size_t end = lm_min(rarest->count, common + COMBINED);
  for (size_t first = common; first < end; first++)
    for (size_t second = first + 1; second < end; second++)
      if (!overlap(rarest->at[first], rarest->at[second]))
        *to++ = combine(rarest, first, second, rows);
  return to;
}

/* `dropped` may be past the end. */
static uint64_t hash_without(const char *text, size_t size, size_t dropped) {
  uint64_t hash = 0;
  for (size_t at = 0; at < size; at++)
    hash = at == dropped ? hash : hash * 257 + (uint8_t)text[at];
  return mix(hash);
}

/* These add up the words' hashes, so the order of words and columns does not matter. */
static uint32_t *add_spellings(const lm_cell *words, size_t count, uint32_t *to) {
  uint64_t all = 0, starts = 1, ends = 2;
  for (const lm_cell *word = words; word < words + count; word++) {
    size_t part = lm_min(word->size, END_BYTES);
    all += hash_without(word->text, word->size, SIZE_MAX);
    starts += hash_without(word->text, part, SIZE_MAX);
    ends += hash_without(word->text + word->size - part, part, SIZE_MAX);
  }
  *to++ = sign(all);
  *to++ = sign(starts);
  *to++ = sign(ends);
  const uint32_t *limit = to + DROPPED;
  for (const lm_cell *word = words; word < words + count; word++) {
    uint64_t others = all - hash_without(word->text, word->size, SIZE_MAX);
    for (size_t at = 0; word->size > END_BYTES && at < word->size && to < limit; at++)
      if (!at || word->text[at] != word->text[at - 1])
        *to++ = sign(others + hash_without(word->text, word->size, at));
  }
  return to;
}

/* Where columns share a few values, such as yes and no, only its column gives a word a meaning.
 * Each handful draws columns, by a lot that is the same for all rows, until their values together
 * are rare. Some draw on well past that, for columns that say the same as each other. */
static uint32_t *add_handfuls(const lm_profile *profile, uint32_t row, size_t rows, uint32_t *to) {
  size_t width = profile->rule->width;
  float rare = log2f((float)rows / RARE);
  for (uint64_t handful = 0; handful < HANDFULS; handful++) {
    uint64_t hash = handful, drawn = 0;
    float wanted = rare + (float)(handful * handful) / 64;
    for (uint64_t turn = 1; turn <= 2 * width && (wanted > 0 || !drawn); turn++) {
      size_t column = (mix(handful << 32 | turn) >> 32) * width >> 32;
      const lm_wording *wording = profile->wordings[column][lm_values_of(profile, row)[column]];
      if (wording && !(drawn >> column & 1)) {
        drawn |= UINT64_C(1) << column;
        hash = mix(hash + ((uint64_t)column << 32 | wording->whole.number));
        wanted -= wording->whole.bits;
      }
    }
    *to++ = sign(hash);
  }
  return to;
}

size_t lm_signs_of(const lm_profile *profile, uint32_t row, size_t rows, uint32_t *signs) {
  clues rarest;
  rarest.count = 0;
  lm_cell words[FEW_WORDS];
  size_t word_count = 0, plain = 0;
  uint64_t all = 0;
  for (size_t column = 0; column < profile->rule->width; column++) {
    const lm_wording *wording = profile->wordings[column][lm_values_of(profile, row)[column]];
    if (!wording)
      continue;
    all += mix(wording->whole.number);
    plain += wording->whole.bits < PLAIN_BITS;
    if (wording->count > 1)
      consider(&rarest, &wording->whole, column, true);
    for (const lm_word *word = wording->words; word < wording->words + wording->count; word++) {
      consider(&rarest, word, column, false);
      if (word_count++ < FEW_WORDS)
        words[word_count - 1] = lm_text(wording->text + word->start, word->size);
    }
  }
  uint32_t *end = add_clues(&rarest, rows, signs);
  if (plain >= MANY_PLAIN)
    end = add_handfuls(profile, row, rows, end);
  if (word_count > FEW_WORDS)
    *end++ = sign(all);
  else if (word_count)
    end = add_spellings(words, word_count, end);
  return (size_t)(end - signs);
}
