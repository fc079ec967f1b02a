/* A chunk is a batch as bytes: a directory, then each column by itself, so that a reader fetches
 * and verifies only the columns it wants. docs/store.md has the layout. */
#ifndef LM_CHUNK_H
#define LM_CHUNK_H

#include "change/among.h"
#include "table/step.h"

typedef struct {
  uint64_t checksum; /* Of the rest of the directory. */
  uint32_t rows, width;
} lm_chunk_head;

typedef struct {
  uint64_t checksum;
  uint32_t start, size;
} lm_chunk_entry;

static inline size_t lm_chunk_entry_end(lm_chunk_entry entry) {
  return (size_t)entry.start + entry.size;
}

static inline size_t lm_chunk_directory_size(size_t width) {
  return sizeof(lm_chunk_head) + width * sizeof(lm_chunk_entry);
}

/* Sets the batch's `bytes` to the chunk of all its columns, and then its outline if that is wanted.
 */
typedef struct {
  lm_step step;
  bool outlined;
} lm_encode;
lm_step_run lm_encode_run;

/* The most chunks that one batch takes. */
enum { LM_BUNDLE = 8 };

/* What may come with a chunk. One that has a patch, or is read for `among`, has none following. */
typedef struct {
  lm_cell patch;                    /* The chunk of a patch (patch.h) to its rows, or null. */
  lm_cell following[LM_BUNDLE - 1]; /* Chunks whose rows come after its own. */
  size_t count;                     /* Of those. */
  lm_cell names[LM_BUNDLE];         /* The ids under which it and they are listed, if known. */
} lm_chunk_extras;

/* Fills a batch from the chunk in its `bytes`: the given columns of it, or with `all` every one.
 * Only the directory and those columns need be present, and the ids if there is a patch or `among`.
 * The batch's payload may point at lm_chunk_extras. */
typedef struct {
  lm_step step;
  lm_slots columns;
  bool all;
  bool names;      /* A last column has the name of each row's chunk. */
  lm_among *among; /* The only rows wanted, or NULL. */
} lm_decode;
lm_step_run lm_decode_run;

/* About how many bytes some columns of a chunk take, as they are or decoded. Nothing is verified.
 */
size_t lm_chunk_weight(lm_cell chunk, lm_slots columns);

/* Takes apart the bytes that an outlined lm_encode has left: they are then the chunk alone. `first`
 * is the id of its first row, or null. The batch loses its columns. */
LM_MUST_CHECK lm_status lm_chunk_describe(lm_batch *batch, lm_cell *first, lm_cell *outline,
                                          lm_error *err);

#endif
