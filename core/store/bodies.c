#include "store/bodies.h"

/* Reads the part of a range that `chunk` has room for. The decoder finds out if that is too little.
 */
static int read_range(sqlite3_blob *blob, lm_cell chunk, size_t start, size_t end) {
  end = lm_min(end, chunk.size);
  return start < end
             ? sqlite3_blob_read(blob, (char *)chunk.text + start, (int)(end - start), (int)start)
             : SQLITE_OK;
}

static int read_start(sqlite3_blob *blob, size_t room, size_t size, lm_arena *arena, lm_cell *out) {
  room = lm_min(room, (size_t)sqlite3_blob_bytes(blob));
  *out = lm_text(lm_alloc(arena, room, 1), room);
  return out->text ? read_range(blob, *out, 0, size) : SQLITE_NOMEM;
}

static int read_columns(sqlite3_blob *blob, lm_slots columns, lm_arena *arena, lm_cell *out) {
  lm_chunk_head head = {0};
  int failure = sqlite3_blob_bytes(blob) < (int)sizeof head
                    ? SQLITE_OK
                    : sqlite3_blob_read(blob, &head, sizeof head, 0);
  size_t start = lm_chunk_directory_size(head.width), end = start;
  if (failure || (failure = read_start(blob, start, start, arena, out)) || out->size < start)
    return failure;
  const char *directory = out->text;
  const lm_chunk_entry *entries = (const void *)(directory + sizeof head);
  for (size_t i = 0; i < columns.count; i++)
    end =
        columns.at[i] < head.width ? lm_max(end, lm_chunk_entry_end(entries[columns.at[i]])) : end;
  bool is_most = 2 * columns.count > head.width;
  failure = read_start(blob, end, is_most ? end : 0, arena, out);
  if (!failure && !is_most)
    memcpy((char *)out->text, directory, start);
  for (size_t i = 0; !is_most && !failure && i < columns.count; i++)
    if (columns.at[i] < head.width)
      failure = read_range(blob, *out, entries[columns.at[i]].start,
                           lm_chunk_entry_end(entries[columns.at[i]]));
  return failure;
}

typedef struct {
  const char *name;
  /* A row repeats its id, so that a damaged id cannot pass it off as another. */
  const char *finder;
} chunk_table;

static const chunk_table bodies = {"bodies", "SELECT 1 FROM bodies WHERE id = ?1 AND twin = ?1"},
                         patches = {"patches",
                                    "SELECT 1 FROM patches WHERE body = ?1 AND twin = ?1"};

static lm_status missing(const lm_database *database, lm_error *err) {
  return lm_database_damaged(database, "a chunk is missing", err);
}

static lm_status expect_row(lm_database *database, chunk_table table, int64_t row, lm_error *err) {
  sqlite3_stmt *finder;
  LM_TRY(lm_database_prepare(database, table.finder, &finder, err));
  sqlite3_bind_int64(finder, 1, row);
  int result = sqlite3_step(finder);
  lm_status status = result == SQLITE_ROW    ? LM_OK
                     : result == SQLITE_DONE ? missing(database, err)
                                             : lm_database_failure(database, err);
  sqlite3_reset(finder);
  return status;
}

/* Reads some columns of the chunks in a table, or with NULL all. The caller closes `blob`. */
typedef struct {
  lm_database *database;
  chunk_table table;
  const lm_slots *columns;
  lm_arena *arena;
  sqlite3_blob *blob;
} reader;

static lm_status read_row(reader *self, int64_t row, lm_cell *out, lm_error *err) {
  int failure = self->blob ? sqlite3_blob_reopen(self->blob, row)
                           : sqlite3_blob_open(self->database->handle, "main", self->table.name,
                                               "data", row, 0, &self->blob);
  if (failure == SQLITE_ERROR)
    return missing(self->database, err);
  if (!failure)
    failure = self->columns ? read_columns(self->blob, *self->columns, self->arena, out)
                            : read_start(self->blob, SIZE_MAX, SIZE_MAX, self->arena, out);
  if (failure == SQLITE_NOMEM)
    return lm_no_memory(err);
  return failure ? lm_database_failure(self->database, err) : LM_OK;
}

static lm_status read_one(reader self, int64_t row, lm_cell *out, lm_error *err) {
  LM_TRY(expect_row(self.database, self.table, row, err));
  lm_status status = read_row(&self, row, out, err);
  sqlite3_blob_close(self.blob);
  return status;
}

static lm_chunk_extras *add_extras(lm_batch *batch) {
  return batch->payload = lm_alloc_zeros(lm_batch_arena(batch), 1, sizeof(lm_chunk_extras));
}

static lm_status read_patch(lm_database *database, int64_t body, lm_batch *batch, lm_error *err) {
  lm_chunk_extras *extras = batch->payload ? batch->payload : add_extras(batch);
  reader patch = {database, patches, NULL, lm_batch_arena(batch), NULL};
  return extras ? read_one(patch, body, &extras->patch, err) : lm_no_memory(err);
}

lm_status lm_database_read_chunk(lm_database *database, int64_t body, bool patched,
                                 lm_slots columns, lm_batch *batch, lm_error *err) {
  reader chunk = {database, bodies, &columns, lm_batch_arena(batch), NULL};
  LM_TRY(read_one(chunk, body, &batch->bytes, err));
  return patched ? read_patch(database, body, batch, err) : LM_OK;
}

enum { FIRST, ROWS, BODY, PATCHED, IS_THERE };

/* Adds the chunk that the listing is at. */
static lm_status add_listed(reader *self, sqlite3_stmt *listing, lm_batch *batch, lm_error *err) {
  lm_chunk_extras *extras = batch->payload;
  if (!sqlite3_column_int64(listing, IS_THERE))
    return missing(self->database, err);
  lm_cell *chunk = batch->bytes.text ? &extras->following[extras->count++] : &batch->bytes;
  const char *first = sqlite3_column_blob(listing, FIRST);
  size_t size = (size_t)sqlite3_column_bytes(listing, FIRST);
  if (!first || !(first = lm_arena_copy(self->arena, first, size)))
    return lm_no_memory(err);
  extras->names[extras->count] = lm_text(first, size);
  return read_row(self, sqlite3_column_int64(listing, BODY), chunk, err);
}

static lm_status read_listed(reader *self, sqlite3_stmt *listing, const lm_bundling *bundling,
                             lm_batch *batch, lm_error *err) {
  lm_chunk_extras *extras = add_extras(batch);
  if (!extras)
    return lm_no_memory(err);
  for (size_t count = 0, rows = 0, bytes = 0; count < LM_BUNDLE && bytes < bundling->bytes;
       count++) {
    int result = sqlite3_step(listing);
    if (result != SQLITE_ROW)
      return result == SQLITE_DONE ? LM_OK : lm_database_failure(self->database, err);
    bool patched = sqlite3_column_int64(listing, PATCHED);
    rows += (size_t)sqlite3_column_int64(listing, ROWS);
    if (count && (patched || rows > bundling->rows))
      break;
    self->columns = patched ? &bundling->with_ids : &bundling->columns;
    LM_TRY(add_listed(self, listing, batch, err));
    if (patched)
      return read_patch(self->database, sqlite3_column_int64(listing, BODY), batch, err);
    bytes +=
        lm_chunk_weight(count ? extras->following[count - 1] : batch->bytes, bundling->columns);
  }
  return LM_OK;
}

lm_status lm_database_read_bundle(lm_database *database, sqlite3_stmt *listing,
                                  const lm_bundling *bundling, lm_batch *batch, lm_error *err) {
  reader self = {database, bodies, NULL, lm_batch_arena(batch), NULL};
  lm_status status = read_listed(&self, listing, bundling, batch, err);
  sqlite3_blob_close(self.blob);
  sqlite3_reset(listing);
  return status;
}

/* SQLite copies a bound blob once more, so a large one is written into an empty row instead. */
enum { LARGE_CHUNK = 1 << 20 };

lm_status lm_database_write_chunk(lm_database *database, lm_cell chunk, int64_t *body,
                                  lm_error *err) {
  sqlite3_stmt *insert;
  const char *sql =
      "INSERT INTO bodies VALUES (NULL, ifnull((SELECT max(id) FROM bodies), 0) + 1, ?)";
  LM_TRY(lm_database_prepare(database, sql, &insert, err));
  bool large = chunk.size > LARGE_CHUNK;
  int failure = large ? sqlite3_bind_zeroblob64(insert, 1, chunk.size)
                      : sqlite3_bind_blob64(insert, 1, chunk.text, chunk.size, SQLITE_STATIC);
  failure = failure || sqlite3_step(insert) != SQLITE_DONE;
  *body = sqlite3_last_insert_rowid(database->handle);
  sqlite3_blob *blob = NULL;
  if (large && !failure)
    failure = sqlite3_blob_open(database->handle, "main", "bodies", "data", *body, 1, &blob) ||
              sqlite3_blob_write(blob, chunk.text, (int)chunk.size, 0);
  lm_status status = failure ? lm_database_failure(database, err) : LM_OK;
  sqlite3_blob_close(blob);
  sqlite3_reset(insert);
  return status;
}
