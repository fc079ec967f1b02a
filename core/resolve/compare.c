#include "resolve/compare.h"

#include "resolve/spelling.h"

/* A byte tells at most this much, and an error widens a word to about 2^ERROR_BITS others. */
static const float BYTE_BITS = 2.5F, ERROR_BITS = 3;

/* Shorter words, like those that every row has, are too often in another column by chance. */
enum { SHORTEST_MOVED = 3 };

typedef struct {
  const lm_wording *wording;
  uint64_t left; /* A bit for each word that has no partner yet. */
} side;

/* The words of one column being paired. */
typedef struct {
  side sides[2];
  float rarest, sum;   /* The evidence of the pairs. */
  float paired, moved; /* The weight of their words, and of those among them in another column. */
  unsigned errors;     /* Of typing. */
  lm_level ceiling;    /* What the loosest pair allows. */
} pairing;

static float least(float a, float b) {
  return a < b ? a : b;
}

static lm_cell text_of(const side *own, const lm_word *word) {
  return lm_text(own->wording->text + word->start, word->size);
}

static const lm_word *first_of(const side *own, uint64_t words) {
  return &own->wording->words[__builtin_ctzll(words)];
}

static float weight_of(const lm_word *word) {
  return word->bits + 1;
}

static float take(side *own, const lm_word *word) {
  own->left &= ~(UINT64_C(1) << (word - own->wording->words));
  return weight_of(word);
}

static void credit(pairing *column, float bits, lm_level ceiling) {
  bits = bits > 0 ? bits : 0;
  column->sum += bits;
  column->rarest = bits > column->rarest ? bits : column->rarest;
  column->ceiling = ceiling < column->ceiling ? ceiling : column->ceiling;
}

static float mistyped_bits(const lm_word *a, const lm_word *b, unsigned errors) {
  return least(least(a->bits, b->bits) - ERROR_BITS * (float)errors,
               BYTE_BITS * (float)(lm_max(a->size, b->size) - errors));
}

/* Each of these pairs a word of side `own` with a word of the other, if they are alike its way. */
typedef bool pair_words(pairing *column, side *own, const lm_word *a, side *other,
                        const lm_word *b);

static bool pair_equal(pairing *column, side *own, const lm_word *a, side *other,
                       const lm_word *b) {
  if (a->number != b->number)
    return false;
  column->paired += take(own, a) + take(other, b);
  credit(column, a->bits, LM_CLOSE);
  return true;
}

/* "northside" and "north side". */
static bool pair_split(pairing *column, side *own, const lm_word *a, side *other,
                       const lm_word *b) {
  if (a->size <= b->size || !(other->left >> (b - other->wording->words) & 2) ||
      !lm_same_text(text_of(own, a), lm_text(text_of(other, b).text, (size_t)b->size + b[1].size)))
    return false;
  column->paired += take(own, a) + take(other, b) + take(other, b + 1);
  credit(column, least(a->bits, b->bits + b[1].bits), LM_CLOSE);
  return true;
}

static bool pair_mistyped(pairing *column, side *own, const lm_word *a, side *other,
                          const lm_word *b) {
  unsigned errors = lm_typing_errors(text_of(own, a), text_of(other, b));
  if (!errors)
    return false;
  column->paired += take(own, a) + take(other, b);
  column->errors += errors;
  credit(column, mistyped_bits(a, b, errors),
         lm_is_digit(*text_of(own, a).text) ? LM_MISDIAL : LM_CLOSE);
  return true;
}

static bool pair_brief(pairing *column, side *own, const lm_word *a, side *other,
                       const lm_word *b) {
  if (!lm_abbreviates(text_of(own, a), text_of(other, b)))
    return false;
  column->paired += (take(own, a) + take(other, b)) / 2;
  credit(column, least(least(a->bits, b->bits) - 1, BYTE_BITS * (float)a->size), LM_WITHIN);
  return true;
}

static inline void pair_each(pairing *column, size_t from, pair_words *pair) {
  side *own = &column->sides[from], *other = &column->sides[!from];
  for (uint64_t words = own->left; words; words &= words - 1)
    for (uint64_t partners = other->left; partners; partners &= partners - 1)
      if (pair(column, own, first_of(own, words), other, first_of(other, partners)))
        break;
}

static bool is_all_digits(lm_cell text) {
  size_t at = 0;
  while (at < text.size && lm_is_digit(text.text[at]))
    at++;
  return at == text.size;
}

static bool same_digits(lm_cell a, lm_cell b) {
  for (size_t i = 0, j = 0;; i++, j++) {
    while (i < a.size && !lm_is_digit(a.text[i]))
      i++;
    while (j < b.size && !lm_is_digit(b.text[j]))
      j++;
    if (i == a.size || j == b.size || a.text[i] != b.text[j])
      return i == a.size && j == b.size;
  }
}

/* Catches a typing error in a value that is cut into words differently, or into short numbers. */
static void pair_wholes(pairing *column) {
  side *a = &column->sides[0], *b = &column->sides[1];
  lm_cell one = text_of(a, &a->wording->whole), other = text_of(b, &b->wording->whole);
  if (a->wording->count == b->wording->count && !(is_all_digits(one) && is_all_digits(other)))
    return;
  unsigned errors = lm_typing_errors(one, other);
  if (!errors)
    return;
  a->left = b->left = 0;
  column->errors = errors;
  column->rarest = column->sum = 0;
  credit(column, mistyped_bits(&a->wording->whole, &b->wording->whole, errors),
         same_digits(one, other) ? LM_CLOSE : LM_MISDIAL);
}

static void pair_within(pairing *column) {
  pair_each(column, 0, pair_equal);
  if (!column->sides[0].left || !column->sides[1].left)
    return;
  pair_each(column, 0, pair_split);
  pair_each(column, 1, pair_split);
  pair_each(column, 0, pair_mistyped);
  if (column->sides[0].left && column->sides[1].left &&
      column->sides[0].wording->count + column->sides[1].wording->count > 2)
    pair_wholes(column);
  pair_each(column, 0, pair_brief);
  pair_each(column, 1, pair_brief);
}

static void move_word(pairing *column, size_t from, const lm_word *word, float bits) {
  float weight = take(&column->sides[from], word);
  column->paired += weight;
  column->moved += weight;
  credit(column, bits / 2, LM_CLOSE);
}

/* Where a word went from one column to another, that one's words may have come back mistyped. */
static void seek_return(pairing *home, pairing *away) {
  side *own = &away->sides[0], *other = &home->sides[1];
  for (uint64_t words = own->left; words; words &= words - 1) {
    for (uint64_t partners = other->left; partners; partners &= partners - 1) {
      const lm_word *a = first_of(own, words), *b = first_of(other, partners);
      unsigned errors =
          a->number == b->number ? 0 : lm_typing_errors(text_of(own, a), text_of(other, b));
      if (errors) {
        move_word(away, 0, a, mistyped_bits(a, b, errors));
        move_word(home, 1, b, mistyped_bits(a, b, errors));
        break;
      }
    }
  }
}

static void seek_elsewhere(pairing *columns, size_t count, pairing *home, const lm_word *word) {
  for (pairing *away = columns; away < columns + count; away++) {
    for (uint64_t words = away->sides[1].left; words; words &= words - 1) {
      const lm_word *found = first_of(&away->sides[1], words);
      if (found->number == word->number) {
        move_word(home, 0, word, word->bits);
        move_word(away, 1, found, found->bits);
        seek_return(home, away);
        return;
      }
    }
  }
}

/* Pairs the words that are left across columns. Each of the two gets half of the evidence. */
static void pair_across(pairing *columns, size_t count) {
  uint64_t seen[16] = {0};
  for (const pairing *column = columns; column < columns + count; column++) {
    for (uint64_t words = column->sides[1].left; words; words &= words - 1) {
      uint32_t number = first_of(&column->sides[1], words)->number;
      seen[number / 64 % 16] |= UINT64_C(1) << number % 64;
    }
  }
  for (pairing *column = columns; column < columns + count; column++) {
    for (uint64_t words = column->sides[0].left; words;
         words &= (words - 1) & column->sides[0].left) {
      const lm_word *word = first_of(&column->sides[0], words);
      if (word->size >= SHORTEST_MOVED && word->bits > 0 &&
          seen[word->number / 64 % 16] >> word->number % 64 & 1)
        seek_elsewhere(columns, count, column, word);
    }
  }
}

static lm_level level_of(const pairing *column) {
  const side *a = &column->sides[0], *b = &column->sides[1];
  float total = 0;
  for (const side *own = a; own <= b; own++)
    for (size_t i = 0; own->wording && i < own->wording->count; i++)
      total += weight_of(&own->wording->words[i]);
  float share = column->paired / total;
  if (column->moved > total * 0.4F)
    return LM_MOVED;
  if (!a->wording || !b->wording)
    return LM_ABSENT;
  if (!a->left && !b->left)
    return column->ceiling;
  if ((!a->left || !b->left) && share >= 0.4F)
    return LM_WITHIN;
  return share >= 0.7F    ? LM_MOST
         : share >= 0.5F  ? LM_HALF
         : share >= 0.25F ? LM_SOME
         : share > 0      ? LM_TRACE
                          : LM_APART;
}

static lm_agreement agreement(lm_level level, float bits) {
  bool counts = level > LM_APART && bits > 0;
  return (lm_agreement){(uint8_t)level, counts ? (uint8_t)least(2 * bits + 0.5F, UINT8_MAX) : 0};
}

/* No part of a value is rarer than the whole, and each word left over was another way to agree. */
static lm_agreement conclude(const pairing *column) {
  const side *a = &column->sides[0], *b = &column->sides[1];
  lm_level level = level_of(column);
  float bits = lm_joint_bits(column->rarest, column->sum);
  if (!a->wording || !b->wording)
    return agreement(level, bits);
  for (uint64_t one = a->left, other = b->left; one && other; one &= one - 1, other &= other - 1)
    bits--;
  float whole = least(a->wording->whole.bits, b->wording->whole.bits);
  float nearly_whole = whole - ERROR_BITS * (float)column->errors;
  if (level == LM_CLOSE && a->wording->count > 1 && bits < nearly_whole)
    bits = nearly_whole;
  return agreement(level, least(bits, whole));
}

static side side_of(const lm_wording *wording) {
  return (side){wording, wording ? (UINT64_C(1) << wording->count) - 1 : 0};
}

void lm_compare_rows(const lm_profile *profile, uint32_t a, uint32_t b, lm_agreement *out) {
  size_t width = profile->rule->width, count = 0;
  pairing unequal[LM_MAX_SIMILAR];
  size_t places[LM_MAX_SIMILAR];
  for (size_t i = 0; i < width; i++) {
    const lm_wording *one = profile->wordings[i][lm_values_of(profile, a)[i]];
    const lm_wording *other = profile->wordings[i][lm_values_of(profile, b)[i]];
    if (!one && !other) {
      out[i] = agreement(LM_ABSENT, 0);
    } else if (one && other && one->whole.number == other->whole.number) {
      out[i] = agreement(LM_EQUAL, least(one->whole.bits, other->whole.bits));
    } else {
      unequal[count] = (pairing){.sides = {side_of(one), side_of(other)}, .ceiling = LM_CLOSE};
      pair_within(&unequal[count]);
      places[count++] = i;
    }
  }
  if (count > 1)
    pair_across(unequal, count);
  bool moved = false;
  for (size_t i = 0; i < count; i++) {
    lm_agreement *one = &out[places[i]];
    *one = conclude(&unequal[i]);
    /* A swap is one mishap, though it shows in two columns. */
    if (one->level == LM_MOVED) {
      one->level = moved ? LM_CLOSE : LM_MOVED;
      moved = !moved;
    }
  }
}
