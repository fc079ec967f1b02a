#include "search/postings.h"

#include "store/bodies.h"

lm_status lm_postings_add(lm_database *index, int64_t chunk, const lm_batch *batch, size_t slot,
                          lm_error *err) {
  sqlite3_stmt *insert;
  LM_TRY(lm_database_prepare(index, "INSERT INTO words (rowid, text) VALUES (?, ?)", &insert, err));
  for (size_t row = 0; row < batch->rows; row++) {
    lm_cell words = batch->columns[slot].cells[row];
    if (sqlite3_bind_int64(insert, 1, chunk << LM_ROW_BITS | (int64_t)row) ||
        sqlite3_bind_text64(insert, 2, words.text, words.size, SQLITE_STATIC, SQLITE_UTF8) ||
        sqlite3_step(insert) != SQLITE_DONE)
      return lm_database_failure(index, err);
    sqlite3_reset(insert);
  }
  return LM_OK;
}

lm_status lm_postings_find(lm_database *index, const char *query, lm_buffer *rowids,
                           lm_error *err) {
  sqlite3_stmt *select;
  LM_TRY(lm_database_prepare(index, "SELECT rowid FROM words(?) ORDER BY rowid", &select, err));
  int result = sqlite3_bind_text(select, 1, query, -1, SQLITE_STATIC);
  while ((result == SQLITE_OK || result == SQLITE_ROW) &&
         (result = sqlite3_step(select)) == SQLITE_ROW) {
    int64_t rowid = sqlite3_column_int64(select, 0);
    lm_append(rowids, &rowid, sizeof rowid);
  }
  if (result != SQLITE_DONE)
    return lm_database_failure(index, err);
  return rowids->failed ? lm_no_memory(err) : LM_OK;
}

static uint64_t checksum_of(lm_cell chunk) {
  return chunk.size >= sizeof(uint64_t) ? lm_load64(chunk.text) : 0;
}

lm_status lm_chunk_signature(lm_database *store, int64_t body, bool patched, uint64_t signature[2],
                             lm_error *err) {
  lm_batch *batch = lm_batch_new(0);
  if (!batch)
    return lm_no_memory(err);
  lm_status status = lm_database_read_chunk(store, body, patched, (lm_slots){0}, batch, err);
  if (status == LM_OK) {
    signature[0] = checksum_of(batch->bytes);
    signature[1] = patched ? checksum_of(((const lm_chunk_extras *)batch->payload)->patch) : 0;
  }
  lm_release(batch);
  return status;
}
