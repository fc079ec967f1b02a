#include "parse/pattern.h"

#include "value/scan.h"

#include <ctype.h>

typedef struct {
  lm_pattern *pattern;
  lm_scan text;
  unsigned seen; /* A bit for each kind of field so far. */
  bool twelve_hours;
} compiler;

static bool has(const compiler *c, lm_token_kind kind) {
  return c->seen >> kind & 1;
}

/* Every token takes at least a byte of the text, so there is always room. */
static void add(compiler *c, lm_token token) {
  c->pattern->tokens[c->pattern->count++] = token;
  c->seen |= 1U << token.kind;
}

static void add_literal(compiler *c, char byte) {
  c->pattern->has_digits |= lm_is_digit(byte);
  if (byte != ' ')
    add(c, (lm_token){.kind = LM_LITERAL, .byte = byte});
  else if (c->text.at == c->text.end || *c->text.at != ' ')
    add(c, (lm_token){.kind = LM_BLANKS});
}

static const char *add_digits(compiler *c, lm_token_kind kind, size_t least, size_t most) {
  if (least > most)
    return "repeats a letter too often; use dd, HH, mm and ss";
  lm_token *last = c->pattern->count ? &c->pattern->tokens[c->pattern->count - 1] : NULL;
  bool packed = last && last->kind < LM_DIGIT_FIELDS;
  if (packed)
    last->packed = true;
  add(c,
      (lm_token){
          .kind = (uint8_t)kind, .least = (uint8_t)least, .most = (uint8_t)most, .packed = packed});
  return NULL;
}

static const char *add_word(compiler *c, lm_token_kind kind) {
  add(c, (lm_token){.kind = (uint8_t)kind});
  return NULL;
}

static const char *add_field(compiler *c, char letter) {
  size_t count = 1;
  while (lm_take(&c->text, letter))
    count++;
  switch (letter) {
  case 'y':
  case 'u':
    return add_digits(c, LM_YEAR, count == 2 ? 2 : 4, count == 2 ? 2 : 4);
  case 'M':
  case 'L':
    if (has(c, LM_MONTH) && has(c, LM_HOUR))
      return "has M, the month, after the hour; minutes are mm";
    return count > 2 ? add_word(c, LM_MONTH_NAME) : add_digits(c, LM_MONTH, count, 2);
  case 'd':
    return add_digits(c, LM_DAY_OF_MONTH, count, 2);
  case 'h':
  case 'H':
    c->twelve_hours |= letter == 'h';
    return add_digits(c, LM_HOUR, count, 2);
  case 'm':
    if (!has(c, LM_HOUR))
      return "has m, the minute, with no hour before it; the month is MM";
    return add_digits(c, LM_MINUTE, count, 2);
  case 's':
    return add_digits(c, LM_SECONDS, count, 2);
  case 'S':
    if (!has(c, LM_SECONDS))
      return "has S, a fraction of a second, with no seconds before it; seconds are ss";
    return add_digits(c, LM_FRACTION, 1, 9);
  case 'E':
    return add_word(c, LM_WEEKDAY);
  case 'a':
    return add_word(c, LM_HALF_DAY);
  case 'X':
  case 'x':
  case 'Z':
  case 'z':
    return add_word(c, LM_OFFSET);
  case 'Y':
  case 'D':
    return "has Y or D; the year is yyyy, the month MM and the day dd, as in \"yyyy-MM-dd\"";
  default:
    return "has a letter that is not one of y M d E H h a m s S X; put other text in single "
           "quotes, as in \"yyyy-MM-dd'T'HH:mm\"";
  }
}

/* What follows an opening quote. Two quotes stand for one, in quoted text or out of it. */
static const char *add_quoted(compiler *c) {
  if (lm_take(&c->text, '\'')) {
    add_literal(c, '\'');
    return NULL;
  }
  /* Quoted or not, a Z after a time says that the time is in UTC. */
  if (has(c, LM_HOUR) && lm_take_string(&c->text, "Z'"))
    return add_word(c, LM_OFFSET);
  while (c->text.at < c->text.end) {
    char byte = *c->text.at++;
    if (byte == '\'' && !lm_take(&c->text, '\''))
      return NULL;
    add_literal(c, byte);
  }
  return "has a quote that is never closed";
}

static const char *add_section(compiler *c, bool optional) {
  const char *mistake = NULL;
  while (!mistake && c->text.at < c->text.end) {
    char byte = *c->text.at++;
    if (byte == ']')
      return optional ? NULL : "has a ] with no [ before it";
    if (byte == '[') {
      size_t start = c->pattern->count;
      add(c, (lm_token){.kind = LM_OPTIONAL});
      mistake = add_section(c, true);
      c->pattern->tokens[start].length = (uint8_t)(c->pattern->count - start - 1);
    } else if (byte == '\'') {
      mistake = add_quoted(c);
    } else if (byte == '%') {
      mistake = "is written for strftime; use letters, as in \"yyyy-MM-dd HH:mm:ss\"";
    } else if (isascii(byte) && isalpha(byte)) {
      mistake = add_field(c, byte);
    } else {
      add_literal(c, byte);
    }
  }
  return mistake || !optional ? mistake : "has a [ that is never closed";
}

/* Whether a field comes twice outside the optional sections, so that one would go unread. */
static bool repeats_a_field(const lm_pattern *pattern) {
  unsigned seen = 0;
  for (size_t i = 0; i < pattern->count; i += 1U + pattern->tokens[i].length) {
    unsigned kind = pattern->tokens[i].kind == LM_MONTH_NAME ? LM_MONTH : pattern->tokens[i].kind;
    if (kind < LM_LITERAL && seen >> kind & 1)
      return true;
    seen |= 1U << kind;
  }
  return false;
}

const char *lm_pattern_compile(lm_cell text, lm_pattern *out) {
  *out = (lm_pattern){0};
  if (text.size > LM_MAX_PATTERN)
    return "is longer than the 200 bytes that a pattern may have";
  compiler c = {.pattern = out, .text = lm_scan_of(text)};
  const char *mistake = add_section(&c, false);
  if (mistake)
    return mistake;
  out->has_time = has(&c, LM_HOUR);
  if (!has(&c, LM_YEAR) || !(has(&c, LM_MONTH) || has(&c, LM_MONTH_NAME)))
    return "needs a year and a month, as in \"yyyy-MM-dd\"";
  if (repeats_a_field(out))
    return "has the same field twice; the month is MM and minutes are mm";
  if (c.twelve_hours && !has(&c, LM_HALF_DAY))
    return "has h, the hour from 1 to 12, but no a for AM or PM; the hour from 0 to 23 is HH";
  if ((has(&c, LM_SECONDS) && !has(&c, LM_MINUTE)) || (has(&c, LM_HALF_DAY) && !out->has_time))
    return "has only part of a time; write it as in \"HH:mm:ss\" or \"h:mm a\"";
  return NULL;
}
