#include "sql/source.h"

#include "store/bodies.h"
#include "table/shape.h"

#include <stdio.h>

static const char STATE[] =
    "SELECT json_remove(state -> 'table', '$.rows', '$.segment'), state ->> '$.table.zone',"
    "  state ->> '$.table.rows', state ->> '$.table.segment',"
    "  json_array_length(state, '$.table.columns'), json_array_length(state, '$.table.key') "
    "FROM nodes WHERE place = ? AND state -> 'table' NOT NULL";
enum { LAYOUT, ZONE, ROWS, SEGMENT, WIDTH, KEY_SIZE };

static const char COLUMNS[] = "SELECT key, value ->> 'name', value ->> 'type', "
                              "ifnull(json_array_length(value, '$.parts'), 0) "
                              "FROM json_each(?, '$.columns')";

static const char PARTS[] = "SELECT c.key, 1 + json_array_length(?1, '$.columns') + h.key "
                            "FROM json_each(?1, '$.columns') c, json_each(c.value, '$.parts') p, "
                            "json_each(?1, '$.hidden') h "
                            "WHERE h.value = p.value ORDER BY c.key, p.key";

static const char KEY[] =
    "SELECT c.key, k.value ->> 'folding', k.value -> 'loose' FROM json_each(?1, '$.key') k, "
    "json_each(?1, '$.columns') c "
    "WHERE c.value ->> 'name' = k.value ->> 'column' ORDER BY k.key";

static const char CHUNKS[] =
    "SELECT first, body, rows, patched FROM chunks WHERE segment = ? ORDER BY first";

/* Gives a row if the catalog, or a segment's list of chunks, does not add up to its checksum. */
static const char DAMAGE[] =
    "SELECT 'nodes' WHERE (SELECT total FROM checksums WHERE name = 'nodes') IS NOT "
    "(SELECT sum(checksum(id, place, name, kind, declaration, inputs, fingerprint, needs_code, "
    "manifest, state)) FROM nodes) UNION ALL SELECT 'chunks' "
    "WHERE ifnull((SELECT total FROM checksums WHERE (name, part) = ('chunks', ?1 + 0)), 0) != "
    "(SELECT ifnull(sum(checksum(segment, first, rows, body, patched, outline)), 0) FROM chunks "
    "WHERE segment = ?1)";

typedef lm_status row_reader(lm_sql_table *table, sqlite3_stmt *row, void *context, lm_error *err);

/* Runs a statement with one parameter. */
static lm_status each_row(lm_sql_table *table, const char *sql, const char *parameter,
                          row_reader *read, void *context, lm_error *err) {
  lm_database *store = table->source->store;
  sqlite3_stmt *row;
  LM_TRY(lm_database_prepare(store, sql, &row, err));
  lm_status status = LM_OK;
  int result = sqlite3_bind_text(row, 1, parameter, -1, SQLITE_STATIC);
  while (!status && (result == SQLITE_OK || result == SQLITE_ROW))
    if ((result = sqlite3_step(row)) == SQLITE_ROW)
      status = read(table, row, context, err);
  if (!status && result != SQLITE_DONE)
    status = lm_database_failure(store, err);
  sqlite3_reset(row);
  return status;
}

static const char *text_at(sqlite3_stmt *row, int column) {
  const unsigned char *text = sqlite3_column_text(row, column);
  return text ? (const char *)text : "";
}

static size_t size_at(sqlite3_stmt *row, int column) {
  return (size_t)sqlite3_column_int64(row, column);
}

static char *copy_at(lm_sql_table *table, sqlite3_stmt *row, int column) {
  const char *text = text_at(row, column);
  return lm_arena_copy(&table->source->shared.arena, text, strlen(text));
}

static lm_status damaged(const lm_sql_table *table, lm_error *err) {
  return lm_fail(err, LM_EIO, "%s is damaged (%s is described wrongly); restore a copy",
                 table->source->store->name, table->place);
}

static lm_status read_column(lm_sql_table *table, sqlite3_stmt *row, void *unused, lm_error *err) {
  (void)unused;
  size_t number = size_at(row, 0), type = 0;
  while (lm_type_names[type] && strcmp(lm_type_names[type], text_at(row, 2)) != 0)
    type++;
  if (number >= table->width || !lm_type_names[type])
    return damaged(table, err);
  size_t *slots = lm_alloc_zeros(&table->source->shared.arena, 2 + size_at(row, 3), sizeof *slots);
  table->columns[number] =
      (lm_sql_column){copy_at(table, row, 1), (lm_type)type, {2, slots}, false};
  if (!slots || !table->columns[number].name)
    return lm_no_memory(err);
  slots[1] = 1 + number;
  return LM_OK;
}

static lm_status read_part(lm_sql_table *table, sqlite3_stmt *row, void *last, lm_error *err) {
  (void)last;
  lm_slots *slots = &table->columns[size_at(row, 0)].slots;
  if (size_at(row, 1) <= slots->at[slots->count - 1])
    return damaged(table, err);
  slots->at[slots->count++] = size_at(row, 1);
  return LM_OK;
}

static lm_status read_key(lm_sql_table *table, sqlite3_stmt *row, void *room, lm_error *err) {
  if (table->key_size == *(size_t *)room)
    return damaged(table, err);
  const char *name = text_at(row, 1);
  lm_folding folding = strcmp(name, "day") == 0     ? LM_FOLD_DAY
                       : strcmp(name, "exact") == 0 ? LM_FOLD_EXACT
                                                    : LM_FOLD_NUMBER;
  lm_looseness loose = 0;
  for (unsigned i = 0; lm_looseness_names[i]; i++)
    loose |= (unsigned)(strstr(text_at(row, 2), lm_looseness_names[i]) != NULL) << i;
  table->key[table->key_size++] = (lm_key_part){size_at(row, 0), folding, loose};
  return LM_OK;
}

static lm_status read_layout(lm_sql_table *table, sqlite3_stmt *row, void *unused, lm_error *err) {
  (void)unused;
  lm_arena *arena = &table->source->shared.arena;
  size_t key_room = size_at(row, KEY_SIZE);
  const char *layout = copy_at(table, row, LAYOUT);
  table->width = size_at(row, WIDTH);
  table->estimate = size_at(row, ROWS);
  table->key_size = 0;
  table->zone_name = copy_at(table, row, ZONE);
  table->columns = lm_alloc_zeros(arena, table->width + 1, sizeof *table->columns);
  table->key = lm_alloc_zeros(arena, key_room + 1, sizeof *table->key);
  if (!layout || !table->zone_name || !table->columns || !table->key)
    return lm_no_memory(err);
  if (*table->zone_name && !(table->zone = lm_zone_find(table->zone_name)))
    return lm_fail(err, LM_EIO, "this system does not know the zone %s", table->zone_name);
  LM_TRY(each_row(table, COLUMNS, layout, read_column, NULL, err));
  LM_TRY(each_row(table, PARTS, layout, read_part, NULL, err));
  LM_TRY(each_row(table, KEY, layout, read_key, &key_room, err));
  table->layout = layout;
  return LM_OK;
}

static lm_status changed(const lm_sql_table *table, lm_error *err) {
  return lm_fail(err, LM_EBUSY, "%s has been deleted or has other columns now; connect again",
                 table->place);
}

lm_status lm_source_describe(lm_sql_table *table, lm_error *err) {
  if (!table->layout)
    LM_TRY(each_row(table, STATE, table->place, read_layout, NULL, err));
  return table->layout ? LM_OK : changed(table, err);
}

static lm_status read_chunk(lm_sql_table *table, sqlite3_stmt *row, void *list, lm_error *err) {
  lm_buffer *chunks = list;
  const char *first = sqlite3_column_blob(row, 0);
  size_t size = (size_t)sqlite3_column_bytes(row, 0);
  lm_sql_chunk chunk = {.first =
                            lm_text(lm_arena_copy(chunks->arena, first ? first : "", size), size),
                        .body = sqlite3_column_int64(row, 1),
                        .rows = size_at(row, 2),
                        .before = table->rows,
                        .patched = size_at(row, 3) > 0};
  table->rows += chunk.rows;
  lm_append(chunks, &chunk, sizeof chunk);
  return chunk.first.text && !chunks->failed ? LM_OK : lm_no_memory(err);
}

static lm_status refuse(lm_sql_table *table, sqlite3_stmt *row, void *unused, lm_error *err) {
  (void)unused;
  char detail[64];
  (void)snprintf(detail, sizeof detail, "its table %s fails its check", text_at(row, 0));
  return lm_database_damaged(table->source->store, detail, err);
}

lm_status lm_source_check(lm_source *source, lm_error *err) {
  return each_row(&(lm_sql_table){.source = source}, DAMAGE, NULL, refuse, NULL, err);
}

static lm_status list_chunks(lm_sql_table *table, sqlite3_stmt *row, void *unused, lm_error *err) {
  (void)unused;
  if (strcmp(text_at(row, LAYOUT), table->layout) != 0)
    return LM_OK;
  lm_buffer chunks = {.arena = &table->source->snapshot};
  table->rows = 0;
  LM_TRY(each_row(table, DAMAGE, text_at(row, SEGMENT), refuse, NULL, err));
  LM_TRY(each_row(table, CHUNKS, text_at(row, SEGMENT), read_chunk, &chunks, err));
  table->chunks = (lm_sql_chunk *)(void *)chunks.bytes;
  table->chunk_count = chunks.size / sizeof *table->chunks;
  table->listed = true;
  return LM_OK;
}

lm_status lm_source_enter(lm_sql_table *table, lm_error *err) {
  lm_source *source = table->source;
  if (source->readers++ == 0 && source->follows &&
      sqlite3_exec(source->store->handle, "BEGIN", NULL, NULL, NULL) != SQLITE_OK)
    return lm_database_failure(source->store, err);
  if (!table->listed)
    LM_TRY(each_row(table, STATE, table->place, list_chunks, NULL, err));
  return table->listed ? LM_OK : changed(table, err);
}

static void forget_snapshot(lm_source *source) {
  for (lm_sql_table *table = source->tables; table; table = table->next) {
    for (size_t i = 0; i < table->chunk_count; i++)
      for (size_t column = 0; table->chunks[i].columns && column < table->width; column++)
        lm_release(table->chunks[i].columns[column]);
    table->chunk_count = 0;
    table->listed = false;
  }
  lm_arena_free(&source->snapshot);
  source->snapshots++;
}

void lm_source_leave(lm_source *source) {
  if (--source->readers == 0 && source->follows) {
    forget_snapshot(source);
    sqlite3_exec(source->store->handle, "ROLLBACK", NULL, NULL, NULL);
  }
}

static void close_source(void *object) {
  lm_source *source = object;
  forget_snapshot(source);
  lm_release(source->store);
}

lm_source *lm_source_new(lm_database *store, bool follows) {
  lm_source *source = lm_shared_new(sizeof *source, close_source);
  if (source) {
    source->store = lm_retain(store);
    source->follows = follows;
  }
  return source;
}

lm_sql_table *lm_source_add(lm_source *source, const char *place) {
  lm_sql_table *table = lm_alloc_zeros(&source->shared.arena, 1, sizeof *table);
  if (!table || !(table->place = lm_arena_copy(&source->shared.arena, place, strlen(place))))
    return NULL;
  table->source = source;
  table->next = source->tables;
  return source->tables = table;
}

static lm_status join_parts(lm_batch *batch, lm_type type, lm_error *err) {
  static const char none[LM_SLACK];
  lm_concat concat = {.slots.count = batch->width, .type = type, .separator = lm_text(none, 0)};
  if (!(concat.slots.at = lm_alloc(lm_batch_arena(batch), batch->width, sizeof(size_t))))
    return lm_no_memory(err);
  for (size_t slot = 0; slot < batch->width; slot++)
    concat.slots.at[slot] = slot;
  return lm_concat_run(&concat.step, batch, err);
}

lm_status lm_source_read(const lm_sql_table *table, const lm_sql_chunk *chunk, size_t column,
                         lm_batch **out, lm_error *err) {
  const lm_sql_column *wanted = &table->columns[column];
  lm_decode decode = {.columns = {wanted->slots.count - 1, wanted->slots.at + 1}};
  lm_batch *batch = *out = lm_batch_new(0);
  if (!batch)
    return lm_no_memory(err);
  LM_TRY(lm_database_read_chunk(table->source->store, chunk->body, chunk->patched,
                                chunk->patched ? wanted->slots : decode.columns, batch, err));
  LM_TRY(lm_decode_run(&decode.step, batch, err));
  LM_TRY(lm_batch_spell(batch, LM_ALL_SLOTS, err));
  for (size_t slot = 0; slot < batch->width; slot++)
    if (batch->rows != chunk->rows ||
        lm_is_fixed(batch->columns[slot].type) != lm_is_fixed(wanted->type))
      return damaged(table, err);
  return batch->width > 1 ? join_parts(batch, wanted->type, err) : LM_OK;
}
