/* Matches a compiled pattern against a text. */
#include "parse/pattern.h"

#include "value/scan.h"

/* English, French, German, Spanish, Italian, Portuguese and Dutch; each name ends in a space. */
static const char *const months[] = {
    "january janvier januar jänner enero gennaio janeiro januari ",
    "february février fevrier februar febrero febbraio fevereiro februari ",
    "march mars märz mrz marzo março maart mrt ",
    "april avril abril aprile ",
    "may mai mayo maggio maio mei ",
    "june juin juni junio giugno junho ",
    "july juillet juli julio luglio julho ",
    "august août aout agosto augustus ",
    "september septembre septiembre settembre setembro ",
    "october octobre oktober octubre ottobre outubro ",
    "november novembre noviembre novembro ",
    "december décembre decembre dezember diciembre dicembre dezembro ",
    NULL};

static const char *const weekdays[] = {"monday ", "tuesday ",  "wednesday ", "thursday ",
                                       "friday ", "saturday ", "sunday ",    NULL};

typedef struct {
  const char *start;
  lm_scan text;
  bool unpadded;
  lm_layout layout;
} matcher;

/* In UTF-8 as in ASCII, this bit is all that tells a Latin-1 letter from its capital. */
static char lower(char byte) {
  return (char)(byte | 0x20);
}

static bool is_letter(char byte) {
  return lower(byte) >= 'a' && lower(byte) <= 'z';
}

static bool at_letter(lm_scan text) {
  return text.at < text.end && (is_letter(*text.at) || *text.at == '\xC3');
}

static bool starts_a_name(lm_cell word, const char *names) {
  for (; *names; names = strchr(names, ' ') + 1) {
    size_t alike = 0;
    while (alike < word.size && lower(names[alike]) == lower(word.text[alike]))
      alike++;
    if (alike == word.size)
      return true;
  }
  return false;
}

/* Takes a name, or three letters or more of it. Returns its number, or 0 unless just one fits. */
static uint8_t take_name(lm_scan *text, const char *const *lists) {
  const char *start = text->at;
  while (at_letter(*text))
    text->at += *text->at == '\xC3' && text->at + 1 < text->end ? 2 : 1;
  lm_cell word = lm_text_until(start, text->at);
  uint8_t found = 0;
  for (uint8_t i = 0; word.size >= 3 && lists[i]; i++) {
    if (!starts_a_name(word, lists[i]))
      continue;
    if (found)
      return 0;
    found = i + 1;
  }
  return found;
}

static bool take_digits(matcher *m, lm_token_kind field, size_t least, size_t most) {
  if (m->layout.digits[field].width)
    return false; /* Optional sections may offer a field again, but a text has it once. */
  size_t width = lm_min(lm_digits_ahead(m->text), most);
  m->layout.digits[field].at = (uint8_t)(m->text.at - m->start);
  m->layout.digits[field].width = (uint8_t)width;
  m->text.at += width;
  return width >= least;
}

static bool take_letter(lm_scan *text, char letter) {
  return lm_take(text, letter) || lm_take(text, (char)(letter & ~0x20));
}

/* AM, pm or p.m. */
static uint8_t take_half_day(lm_scan *text) {
  uint8_t half = take_letter(text, 'a') ? 1 : take_letter(text, 'p') ? 2 : 0;
  bool dotted = lm_take(text, '.');
  return take_letter(text, 'm') && (!dotted || lm_take(text, '.')) ? half : 0;
}

/* Z, UTC, GMT, +02, +0200, +02:00 or GMT+2 */
static bool take_offset(matcher *m) {
  lm_scan *text = &m->text;
  m->layout.offset_sign = 1;
  if (take_letter(text, 'z'))
    return true;
  bool named = lm_take_string(text, "UTC") || lm_take_string(text, "GMT");
  if (lm_take(text, '-'))
    m->layout.offset_sign = -1;
  else if (!lm_take(text, '+'))
    return named;
  if (!take_digits(m, LM_OFFSET_HOURS, named ? 1 : 2, 2))
    return false;
  bool has_minutes = lm_take(text, ':') || lm_digits_ahead(*text);
  return !has_minutes || take_digits(m, LM_OFFSET_MINUTES, 2, 2);
}

static bool take_token(matcher *m, const lm_token *token) {
  switch (token->kind) {
  case LM_LITERAL:
    return is_letter(token->byte) ? take_letter(&m->text, lower(token->byte))
                                  : lm_take(&m->text, token->byte);
  case LM_BLANKS:
    return lm_take_blanks(&m->text);
  case LM_MONTH_NAME:
    return (m->layout.month = take_name(&m->text, months)) != 0;
  case LM_WEEKDAY:
    return (m->layout.weekday = take_name(&m->text, weekdays)) != 0;
  case LM_HALF_DAY:
    return (m->layout.half_day = take_half_day(&m->text)) != 0;
  case LM_OFFSET:
    return take_offset(m);
  case LM_MONTH:
  case LM_DAY_OF_MONTH:
  case LM_HOUR:
    return take_digits(m, token->kind, m->unpadded && !token->packed ? 1 : token->least, 2);
  default:
    return take_digits(m, token->kind, token->least, token->most);
  }
}

/* An optional section is taken if it matches, whatever that does to the tokens after it. */
static bool take_tokens(matcher *m, const lm_token *token, const lm_token *end) {
  for (; token < end; token += 1 + token->length) {
    if (token->kind == LM_OPTIONAL) {
      matcher attempt = *m;
      if (take_tokens(&attempt, token + 1, token + 1 + token->length))
        *m = attempt;
    } else if (!take_token(m, token)) {
      return false;
    } else if (token->kind == LM_MONTH_NAME && (token + 1 == end || token[1].byte != '.')) {
      lm_take(&m->text, '.'); /* That of an abbreviation. */
    }
  }
  return true;
}

bool lm_pattern_match(const lm_pattern *pattern, lm_cell text, bool unpadded, lm_layout *out) {
  matcher m = {.start = text.text, .text = lm_scan_of(text), .unpadded = unpadded};
  lm_take_blanks(&m.text);
  if (text.size > LM_MAX_DATE_TEXT ||
      !take_tokens(&m, pattern->tokens, pattern->tokens + pattern->count) || !lm_scan_done(m.text))
    return false;
  if (!m.layout.digits[LM_YEAR].width || !(m.layout.month || m.layout.digits[LM_MONTH].width))
    return false;
  *out = m.layout;
  return true;
}
