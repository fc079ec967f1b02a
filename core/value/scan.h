/* Taking pieces off the front of a text. A take that fails leaves the cursor where it was. */
#ifndef LM_SCAN_H
#define LM_SCAN_H

#include "value/cell.h"

typedef struct {
  const char *at, *end;
} lm_scan;

static inline lm_scan lm_scan_of(lm_cell text) {
  return (lm_scan){text.text, text.text + text.size};
}

static inline bool lm_take(lm_scan *text, char byte) {
  bool found = text->at < text->end && *text->at == byte;
  text->at += found;
  return found;
}

static inline bool lm_take_string(lm_scan *text, const char *string) {
  size_t size = strlen(string);
  bool found = (size_t)(text->end - text->at) >= size && memcmp(text->at, string, size) == 0;
  text->at += found ? size : 0;
  return found;
}

/* How many digits come next. */
static inline size_t lm_digits_ahead(lm_scan text) {
  const char *at = text.at;
  while (at < text.end && lm_is_digit(*at))
    at++;
  return (size_t)(at - text.at);
}

/* Takes a space, or one of the no-break and thin ones that formatted dates and numbers hold. */
static inline bool lm_take_space(lm_scan *text) {
  return lm_take(text, ' ') || (text->at < text->end && (*text->at & 0x80) &&
                                (lm_take_string(text, "\u00A0") || lm_take_string(text, "\u202F") ||
                                 lm_take_string(text, "\u2009")));
}

/* Takes all the spaces, tabs and line ends that come next, and tells whether there were any. */
static inline bool lm_take_blanks(lm_scan *text) {
  const char *start = text->at;
  while (lm_take_space(text) || lm_take(text, '\t') || lm_take(text, '\r') || lm_take(text, '\n'))
    continue;
  return text->at > start;
}

/* Whether only blanks are left. */
static inline bool lm_scan_done(lm_scan text) {
  lm_take_blanks(&text);
  return text.at == text.end;
}

/* If the text has full-width forms of ASCII, as East Asian keyboards type them, makes it a copy
 * in `room`, which is as long, with ASCII in their place. */
static inline bool lm_narrow(lm_cell *text, char *room) {
  if (!memchr(text->text, 0xEF, text->size))
    return false;
  char *to = room;
  for (const uint8_t *at = (const uint8_t *)text->text, *end = at + text->size; at < end;) {
    int ascii = *at == 0xEF && end - at > 2 ? (at[1] - 0xBC) * 64 + at[2] - 0x80 + ' ' : 0;
    bool wide = ascii > ' ' && ascii <= '~';
    *to++ = (char)(wide ? ascii : *at);
    at += wide ? 3 : 1;
  }
  *text = lm_text_until(room, to);
  return true;
}

#endif
