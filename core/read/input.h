/* A stream of bytes: a file, a download, or a filter over another input. One thread reads it.
 * In Lua it is an owner of class LM_INPUT_CLASS. */
#ifndef LM_INPUT_H
#define LM_INPUT_H

#include "base/shared.h"
#include "base/status.h"

#define LM_INPUT_CLASS "lm.input"

typedef struct lm_input lm_input;
struct lm_input {
  lm_shared shared;
  /* Reads up to `capacity` bytes and sets *size, to 0 only at the end. An input that was cut
   * short or changed meanwhile fails instead of ending. */
  lm_status (*read)(lm_input *input, char *to, size_t capacity, size_t *size, lm_error *err);
};

/* Reads until `to` is full or the input ends. */
LM_MUST_CHECK lm_status lm_input_fill(lm_input *input, char *to, size_t capacity, size_t *size,
                                      lm_error *err);

/* The constructors below set *out, which the caller releases whatever the status. A filter keeps
 * its own reference to `from`. `name` is what messages call the input. */

/* The file at `path`, or standard input for "-". */
LM_MUST_CHECK lm_status lm_input_file(const char *path, const char *name, lm_input **out,
                                      lm_error *err);

/* Past its first LM_FREE_UNPACKED bytes, gzip data may unpack to LM_MAX_RATIO times its size. */
enum { LM_FREE_UNPACKED = 256 << 20, LM_MAX_RATIO = 200 };

/* Unpacks gzip data, and passes any other through. */
LM_MUST_CHECK lm_status lm_input_gunzip(lm_input *from, const char *name, lm_input **out,
                                        lm_error *err);

/* Whether iconv knows an encoding of this name. */
bool lm_is_encoding(const char *encoding);

/* Turns text in `encoding` into UTF-8. It fails on one that starts with UTF-8's own mark. */
LM_MUST_CHECK lm_status lm_input_decode(lm_input *from, const char *encoding, const char *name,
                                        lm_input **out, lm_error *err);

/* Passes bytes through and hashes them. */
LM_MUST_CHECK lm_status lm_input_hashed(lm_input *from, lm_input **out, lm_error *err);

typedef struct {
  char hex[33];
  uint64_t size;
  char last; /* The last byte, not counting the zeros of a UTF-16 or UTF-32 unit. */
} lm_digest;

/* Reads on until `size` bytes in all have passed through `input`, which lm_input_hashed made, or
 * until it ends. Describes all that has passed. */
LM_MUST_CHECK lm_status lm_input_digest(lm_input *input, uint64_t size, lm_digest *out,
                                        lm_error *err);

#endif
