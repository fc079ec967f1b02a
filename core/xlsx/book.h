/* A workbook: a zip archive of XML parts. Its sheets are read by sheet.h. */
#ifndef LM_BOOK_H
#define LM_BOOK_H

#include "base/buffer.h"
#include "read/input.h"
#include "value/cell.h"

#include <pthread.h>
#include <zip.h>

typedef struct {
  lm_shared shared;
  const char *name;
  zip_t *zip;
  pthread_mutex_t lock; /* Over `zip` and its open files. */
  uint64_t size;        /* Of the archive. */
  lm_buffer strings;    /* Of lm_cell: the texts that cells refer to by number. */
} lm_book;

/* Copies the input to a nameless temporary file, because a zip archive is read from its end.
 * The caller releases *out, whatever the status. */
LM_MUST_CHECK lm_status lm_book_open(lm_input *input, const char *name, lm_book **out,
                                     lm_error *err);

/* Loads `strings` from the part of that name. */
LM_MUST_CHECK lm_status lm_book_load_strings(lm_book *book, const char *part, lm_error *err);

/* Appends to `out` the elements called `element` that lie within one called `parent`. Each is its
 * attributes' names and values, all ending in NUL, and then one more NUL. No name has a prefix. */
LM_MUST_CHECK lm_status lm_book_elements(lm_book *book, const char *part, const char *parent,
                                         const char *element, lm_buffer *out, lm_error *err);

#endif
