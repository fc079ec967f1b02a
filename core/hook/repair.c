/* Text that was spoilt on its way: read in the wrong encoding, or left escaped for a web page. */
#include "hook/kernel.h"

#include "value/unicode.h"

/* What bytes 0x80 to 0x9F mean in Windows-1252. The five without a meaning stand for themselves. */
static const uint16_t windows_1252[] = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";

enum { MAX_ROUNDS = 3, MAX_REFERENCE = 12 };

/* The byte that was read as this character, or -1. */
static int byte_of(int32_t code) {
  for (int i = 0; code > 0xFF && i < 32; i++)
    if (windows_1252[i] == code)
      return 0x80 + i;
  return code > 0xFF ? -1 : code;
}

/* Sound text such as NESTLÉ® is now and then UTF-8 by chance, so one character is proof enough
 * only if it is a common one: Western, Central European or Vietnamese, a sign or an emoji. */
static bool is_common(int32_t code) {
  return code <= 0x17F || (code >= 0x1A0 && code <= 0x1B0) || (code >= 0x218 && code <= 0x21B) ||
         (code >= 0x300 && code <= 0x30C) || (code >= 0x1EA0 && code <= 0x1EF9) ||
         (code >= 0x2000 && code <= 0x27BF) || code == 0xFEFF ||
         (code >= 0x1F000 && code <= 0x1FAFF);
}

static bool is_likely_utf8(const char *at, const char *end) {
  bool likely = false;
  for (int32_t code, last = 0; at < end; last = code) {
    utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)at, end - at, &code);
    if (size < 0)
      return false;
    likely |= code >= 0x80 && (is_common(code) || last >= 0x80);
    at += size;
  }
  return likely;
}

const char *lm_repair_mojibake(lm_arena *arena, lm_cell text, lm_cell *out) {
  *out = text;
  for (int round = 0; round < MAX_ROUNDS && !lm_is_ascii(*out); round++) {
    char *start = lm_reserve(arena, out->size), *to = start;
    if (!start)
      return lm_out_of_memory;
    int byte = 0;
    for (const char *at = out->text, *end = at + out->size; at < end && byte >= 0;)
      *to++ = (char)(byte = byte_of(lm_next_code(&at)));
    if (byte < 0 || !is_likely_utf8(start, to))
      break;
    lm_commit(arena, to);
    *out = lm_text_until(start, to);
  }
  return out->text == text.text ? NULL : lm_text_normalize(arena, *out, out);
}

/* The character for what follows `&#`, or 0 if there is none. */
static int32_t numbered(const char *at, const char *end) {
  bool hex = (*at | 32) == 'x';
  int32_t code = 0;
  for (at += hex; at < end; at++) {
    int letter = (*at | 32) - 'a';
    if (code > 0x10FFFF || !(lm_is_digit(*at) || (hex && letter >= 0 && letter < 6)))
      return 0;
    code = code * (hex ? 16 : 10) + (lm_is_digit(*at) ? *at - '0' : 10 + letter);
  }
  if (code >= 0x80 && code <= 0x9F) /* As browsers do. */
    return windows_1252[code - 0x80];
  return utf8proc_codepoint_valid(code) ? code : 0;
}

/* Writes what the reference at `*at` stands for and moves past it; or only its `&`, if it is none.
 */
static char *put_reference(const lm_dictionary *named, char *to, const char **at, const char *end) {
  const char *name = ++*at, *stop = memchr(name, ';', lm_min((size_t)(end - name), MAX_REFERENCE));
  int32_t code = 0;
  if (stop && *name == '#') {
    code = numbered(name + 1, stop);
  } else if (stop) {
    const lm_cell *found = lm_dictionary_find(named, lm_text_until(name, stop));
    code = found ? (int32_t)found->number : 0;
  }
  *at = code ? stop + 1 : name;
  return lm_put_code(to, code ? code : '&');
}

const char *lm_decode_html(const lm_kernel *kernel, lm_arena *arena, lm_cell text, lm_cell *out) {
  *out = text;
  const char *at = text.text, *end = at + text.size, *sign = memchr(at, '&', text.size);
  if (!sign)
    return NULL;
  char *start = lm_reserve(arena, text.size),
       *to = start; /* No character outgrows its reference. */
  if (!start)
    return lm_out_of_memory;
  for (; sign; sign = memchr(at, '&', (size_t)(end - at))) {
    to = lm_copy(to, at, (size_t)(sign - at));
    at = sign;
    to = put_reference(&kernel->dictionary, to, &at, end);
  }
  return lm_commit_text(arena, start, lm_copy(to, at, (size_t)(end - at)), out);
}
