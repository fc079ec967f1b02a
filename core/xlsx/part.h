/* Streams one XML part of a workbook through expat. Each reader is a struct that starts with an
 * lm_part, and is what its handlers are given. */
#ifndef LM_PART_H
#define LM_PART_H

#include "base/pool.h"
#include "xlsx/book.h"

#include <expat.h>

/* The next block of a part, which any thread unpacks while the one before it is parsed. */
typedef struct {
  lm_job job;
  lm_book *book;
  zip_file_t *file;
  char *bytes;
  zip_int64_t size; /* Negative after a failure. */
  bool pending;
} lm_block_ahead;

typedef struct lm_part lm_part;
struct lm_part {
  /* Names come without their prefix. */
  void (*start)(lm_part *part, const char *name, const char **attributes);
  void (*end)(lm_part *part, const char *name);
  lm_buffer text; /* Characters are added to it while `collecting`. */
  bool collecting, done;

  lm_book *book;
  lm_block_ahead ahead;
  XML_Parser parser;
  uint64_t unpacked, parsed; /* The latter is what the former was at the last tag or text. */
  size_t depth;
  bool paused;
  lm_error failure;
};

/* Needs `start` and `end` set. Whatever the status, lm_part_close must follow. */
LM_MUST_CHECK lm_status lm_part_open(lm_part *part, lm_book *book, const char *name, lm_error *err);

/* Parses until the part is done or a handler pauses it. */
LM_MUST_CHECK lm_status lm_part_run(lm_part *part, lm_error *err);

void lm_part_close(lm_part *part);

/* For handlers. After lm_part_fail, whose message follows the book's name, none is called again. */
void lm_part_pause(lm_part *part);
__attribute__((format(printf, 2, 3))) void lm_part_fail(lm_part *part, const char *format, ...);
void lm_part_no_memory(lm_part *part);

/* Moves the collected text into `arena`, undoing escapes such as _x000D_ if it `may_escape`. Null
 * after a failure. */
lm_cell lm_part_take_text(lm_part *part, lm_arena *arena, bool may_escape);

/* Most names are a letter or two, for which a call of strchr costs too much. */
static inline const char *lm_local_name(const char *name) {
  for (const char *at = name; *at; at++)
    if (*at == ':')
      return at + 1;
  return name;
}

static inline bool lm_is_named(const char *name, const char *wanted) {
  return *name == *wanted && strcmp(name, wanted) == 0;
}

#endif
