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

#endif
