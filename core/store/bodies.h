/* Reads and writes the bytes of a store's chunks. */
#ifndef LM_BODIES_H
#define LM_BODIES_H

#include "store/chunk.h"
#include "store/database.h"

/* Gives the batch a stored chunk, and its patch if `patched`, for lm_decode. Of the chunk it reads
 * only `columns`. */
LM_MUST_CHECK lm_status lm_database_read_chunk(lm_database *database, int64_t body, bool patched,
                                               lm_slots columns, lm_batch *batch, lm_error *err);

typedef struct {
  lm_slots columns, with_ids; /* The latter are for a chunk that has a patch. */
  size_t rows, bytes;         /* About the most. */
} lm_bundling;

/* The same for the first chunks of a bound statement, with their names; with none, the batch has no
 * bytes. It gives `first`, `rows`, `body` and `patched`, and whether the body's twin is right. */
LM_MUST_CHECK lm_status lm_database_read_bundle(lm_database *database, sqlite3_stmt *listing,
                                                const lm_bundling *bundling, lm_batch *batch,
                                                lm_error *err);

/* Stores a chunk, and gives the id of its body. */
LM_MUST_CHECK lm_status lm_database_write_chunk(lm_database *database, lm_cell chunk, int64_t *body,
                                                lm_error *err);

#endif
