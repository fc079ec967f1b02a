/* The FTS5 table `words` of a search index. A rowid is a chunk's number and a row of that chunk. */
#ifndef LM_POSTINGS_H
#define LM_POSTINGS_H

#include "store/database.h"

enum { LM_ROW_BITS = 32 };

/* Adds the rows of a chunk, whose words (words.h) are in `slot`. Chunks come in rising order. */
LM_MUST_CHECK lm_status lm_postings_add(lm_database *index, int64_t chunk, const lm_batch *batch,
                                        size_t slot, lm_error *err);

/* Appends the rowids that meet an FTS5 query to `rowids`, rising, as int64_t. */
LM_MUST_CHECK lm_status lm_postings_find(lm_database *index, const char *query, lm_buffer *rowids,
                                         lm_error *err);

/* The checksums of a stored chunk and of its patch, which tell its rows from any others. */
LM_MUST_CHECK lm_status lm_chunk_signature(lm_database *store, int64_t body, bool patched,
                                           uint64_t signature[2], lm_error *err);

#endif
