#include "hook/kernel.h"

#include "value/unicode.h"

#include <strings.h>

enum { MAX_ADDRESS = 254, MAX_LOCAL = 64, MAX_LABEL = 63 };

static bool is_letter_or_digit(int32_t code) {
  if (code < 0x80)
    return lm_is_ascii_letter(code) || lm_is_digit((char)code);
  utf8proc_category_t category = utf8proc_category(code);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_ND;
}

/* How many words, parted by single dots, make up the text; 0 if it is anything else. */
static size_t count_words(const char *at, const char *end, bool domain) {
  const char *signs = domain ? "-" : "!#$%&'*+-/=?^_`{|}~";
  for (size_t words = 1;; words++, at++) {
    const char *word = at;
    while (at < end && *at != '.') {
      int32_t code = lm_next_code(&at);
      if (!is_letter_or_digit(code) && !(code > ' ' && code < 0x80 && strchr(signs, code)))
        return 0;
    }
    if (at == word || (domain && (at - word > MAX_LABEL || *word == '-' || at[-1] == '-')))
      return 0;
    if (at == end)
      return domain && (at - word < 2 || lm_is_digit(*word)) ? 0 : words;
  }
}

static lm_cell bare_address(lm_cell text) {
  static const char scheme[] = "mailto:";
  const size_t skipped = sizeof scheme - 1;
  text = lm_trim(text);
  const char *end = text.text + text.size;
  const char *open = text.size && end[-1] == '>' ? memchr(text.text, '<', text.size) : NULL;
  /* An @ before the bracket may be another address, which must not be lost. */
  if (open && open + 2 < end && !memchr(text.text, '@', (size_t)(open - text.text)))
    text = lm_text_until(open + 1, end - 1);
  if (text.size > skipped && text.text[skipped - 1] == ':' &&
      strncasecmp(text.text, scheme, skipped) == 0)
    return lm_text(text.text + skipped, text.size - skipped);
  return text;
}

const char *lm_parse_email(lm_arena *arena, lm_cell text, lm_cell *out) {
  text = bare_address(text);
  const char *sign = memchr(text.text, '@', text.size);
  if (text.size && (!sign || text.size > MAX_ADDRESS || sign - text.text > MAX_LOCAL ||
                    !count_words(text.text, sign, false) ||
                    count_words(sign + 1, text.text + text.size, true) < 2))
    return "is not an email address such as name@example.org";
  return lm_lower(arena, text, out);
}
