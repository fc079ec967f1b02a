#include "read/input.h"

#include <errno.h>
#include <iconv.h>

enum { BLOCK = 32 << 10 };

typedef struct {
  lm_input input;
  lm_input *from;
  const char *name, *encoding;
  iconv_t converter;
  size_t line;
  bool started, ended;
  char previous;       /* The last byte decoded. */
  size_t waiting;      /* Bytes at the start of `raw` that are not decoded yet. */
  size_t given, ready; /* Of `decoded`. */
  char raw[BLOCK], decoded[2 * BLOCK];
} decode_input;

/* NULL for an unknown name, and for one such as "ascii//IGNORE", which would lose text. */
static iconv_t open_converter(const char *encoding) {
  if (!*encoding || strchr(encoding, '/'))
    return NULL;
  iconv_t converter = iconv_open("UTF-8", encoding);
  return (intptr_t)converter == -1 ? NULL : converter;
}

bool lm_is_encoding(const char *encoding) {
  iconv_t converter = open_converter(encoding);
  return converter && iconv_close(converter) == 0;
}

static void count_lines(decode_input *self) {
  for (size_t i = 0; i < self->ready; i++) {
    char byte = self->decoded[i];
    self->line += byte == '\r' || (byte == '\n' && self->previous != '\r');
    self->previous = byte;
  }
}

static lm_status decode_block(decode_input *self, lm_error *err) {
  size_t got, room = sizeof self->decoded;
  LM_TRY(lm_input_fill(self->from, self->raw + self->waiting, BLOCK - self->waiting, &got, err));
  if (!self->started && got >= 3 && !memcmp(self->raw, "\xEF\xBB\xBF", 3))
    return lm_fail(err, LM_EINPUT,
                   "%s:1: the file starts with the mark of UTF-8, so it is not in another "
                   "encoding; leave out encoding",
                   self->name);
  self->started = true;
  self->waiting += got;
  self->ended = !self->waiting;
  bool more = self->waiting == BLOCK;
  char *from = self->raw, *to = self->decoded;
  /* With no input, iconv gives up the letter that it held back for a possible accent. */
  size_t result = iconv(self->converter, self->waiting ? &from : NULL, &self->waiting, &to, &room);
  bool bad = result == (size_t)-1 && (errno == EILSEQ || (errno == EINVAL && !more));
  memmove(self->raw, from, self->waiting);
  self->given = 0;
  self->ready = (size_t)(to - self->decoded);
  count_lines(self);
  if (bad)
    return lm_fail(err, LM_EINPUT,
                   "%s:%zu: the byte 0x%02X is not %s; set `encoding` to the one the file is in",
                   self->name, self->line, (uint8_t)self->raw[0], self->encoding);
  return LM_OK;
}

static lm_status read_decoded(lm_input *input, char *to, size_t capacity, size_t *size,
                              lm_error *err) {
  decode_input *self = (decode_input *)input;
  while (self->given == self->ready && !self->ended)
    LM_TRY(decode_block(self, err));
  *size = lm_min(capacity, self->ready - self->given);
  memcpy(to, self->decoded + self->given, *size);
  self->given += *size;
  return LM_OK;
}

static void close_decode(void *object) {
  decode_input *self = object;
  if (self->converter)
    (void)iconv_close(self->converter);
  lm_release(self->from);
}

lm_status lm_input_decode(lm_input *from, const char *encoding, const char *name, lm_input **out,
                          lm_error *err) {
  decode_input *self = lm_shared_new(sizeof *self, close_decode);
  if (!(*out = (lm_input *)self))
    return lm_no_memory(err);
  self->from = lm_retain(from);
  self->input.read = read_decoded;
  self->line = 1;
  self->converter = open_converter(encoding);
  if (!self->converter)
    return lm_fail(err, LM_EINPUT, "no encoding is called \"%s\"; see `iconv --list`", encoding);
  self->name = lm_arena_copy(&self->input.shared.arena, name, strlen(name));
  self->encoding = lm_arena_copy(&self->input.shared.arena, encoding, strlen(encoding));
  return self->name && self->encoding ? LM_OK : lm_no_memory(err);
}
