#include "write/display.h"

#include <stdio.h>
#include <utf8proc.h>

static bool is_command(utf8proc_int32_t code) {
  bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
  bool separator_or_bidi = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return control || separator_or_bidi;
}

static size_t append_escape(lm_buffer *out, utf8proc_int32_t code) {
  static const char letters[' '] = {['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
  char escape[16];
  if (code < ' ' && letters[code])
    (void)snprintf(escape, sizeof escape, "\\%c", letters[code]);
  else
    (void)snprintf(escape, sizeof escape, code < 0x100 ? "\\x%02X" : "\\u%04X", (unsigned)code);
  lm_append_string(out, escape);
  return strlen(escape);
}

static size_t append_character(lm_buffer *out, utf8proc_int32_t code) {
  uint8_t bytes[4];
  lm_append(out, bytes, (size_t)utf8proc_encode_char(code, bytes));
  return (size_t)utf8proc_charwidth(code);
}

size_t lm_display(lm_buffer *out, lm_cell text, bool upper_case) {
  size_t width = 0;
  for (const uint8_t *at = (const uint8_t *)text.text, *end = at + text.size; at < end;) {
    const uint8_t *plain = at;
    while (!upper_case && at < end && *at >= ' ' && *at <= '~')
      at++;
    lm_append(out, plain, (size_t)(at - plain));
    width += (size_t)(at - plain);
    if (at == end)
      break;
    utf8proc_int32_t code;
    utf8proc_ssize_t size = utf8proc_iterate(at, end - at, &code);
    if (size < 0 || is_command(code))
      width += append_escape(out, size < 0 ? *at : code);
    else
      width += append_character(out, upper_case ? utf8proc_toupper(code) : code);
    at += size < 0 ? 1 : size;
  }
  return width;
}
