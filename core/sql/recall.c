#include "sql/recall.h"

#include "sql/value.h"

/* NULL for a number that names no site, where nothing is remembered. */
static lm_recall_site *site_of(sqlite3_context *context, int count, sqlite3_value **values) {
  lm_recall *recall = sqlite3_user_data(context);
  uint64_t number = count ? (uint64_t)sqlite3_value_int64(values[0]) : LM_RECALL_SITES;
  return number < LM_RECALL_SITES ? &recall->sites[number] : NULL;
}

/* False if the value is a float or a blob, or does not fit. */
static bool add_to_key(lm_recall_site *site, sqlite3_value *value) {
  int type = sqlite3_value_type(value);
  int64_t number = type == SQLITE_INTEGER ? sqlite3_value_int64(value) : 0;
  lm_cell bytes =
      type == SQLITE_TEXT ? lm_sql_text(value) : lm_text((const char *)&number, sizeof number);
  char head[] = {(char)type, (char)sqlite3_value_subtype(value), (char)bytes.size};
  if (type == SQLITE_FLOAT || type == SQLITE_BLOB ||
      site->key_size + sizeof head + bytes.size > LM_RECALL_KEY)
    return false;
  memcpy(site->key + site->key_size, head, sizeof head);
  memcpy(site->key + site->key_size + sizeof head, bytes.text, bytes.size);
  site->key_size += sizeof head + bytes.size;
  return true;
}

static bool find(lm_recall_site *site, int count, sqlite3_value **values) {
  site->key_size = 0;
  for (int i = 0; i < count; i++)
    if (site->memo.off || !add_to_key(site, values[i])) {
      site->key_size = 0;
      return false;
    }
  site->found = (lm_result){0};
  lm_arena_free(&site->arena);
  lm_cell key = lm_text(site->key, site->key_size);
  lm_result found;
  if (!key.size || !lm_memo_find(&site->memo, LM_BYTES, key, &site->arena, &found))
    return false;
  site->found = found;
  return true;
}

static void recalls(sqlite3_context *context, int count, sqlite3_value **values) {
  lm_recall_site *site = site_of(context, count, values);
  sqlite3_result_int(context, site && find(site, count - 1, values + 1));
}

static void recalled(sqlite3_context *context, int count, sqlite3_value **values) {
  const lm_recall_site *site = site_of(context, count, values);
  lm_cell cell = site ? site->found.cell : LM_NULL;
  if (cell.size && site->found.type == LM_BIGINT)
    sqlite3_result_int64(context, cell.number);
  else if (cell.size)
    sqlite3_result_text(context, cell.text, (int)cell.size, SQLITE_TRANSIENT);
}

/* Keeps only what a cell holds exactly. */
static void remember(sqlite3_context *context, int count, sqlite3_value **values) {
  lm_recall_site *site = site_of(context, count, values);
  sqlite3_value *value = values[1];
  sqlite3_result_value(context, value);
  int type = sqlite3_value_type(value);
  lm_result result = {.type = type == SQLITE_INTEGER ? LM_BIGINT : LM_TEXT, .cell = LM_NULL};
  if (type == SQLITE_INTEGER)
    result.cell = lm_number(sqlite3_value_int64(value));
  else if (type == SQLITE_TEXT && !sqlite3_value_subtype(value))
    result.cell = lm_sql_text(value);
  if (!site)
    return;
  if (site->key_size && (result.cell.size || type == SQLITE_NULL))
    lm_memo_keep(&site->memo, LM_BYTES, lm_text(site->key, site->key_size), result);
  site->key_size = 0;
}

int lm_recall_add_functions(sqlite3 *connection, lm_recall *recall) {
  static const struct {
    const char *name;
    int count;
    void (*run)(sqlite3_context *, int, sqlite3_value **);
  } functions[] = {
      {"lm_recalls", -1, recalls}, {"lm_recalled", 1, recalled}, {"lm_remember", 2, remember}};
  int result = SQLITE_OK;
  for (size_t i = 0; i < sizeof functions / sizeof *functions && !result; i++)
    result =
        sqlite3_create_function(connection, functions[i].name, functions[i].count,
                                SQLITE_UTF8 | SQLITE_SUBTYPE, recall, functions[i].run, NULL, NULL);
  return result;
}

void lm_recall_forget(lm_recall *recall) {
  for (size_t i = 0; i < LM_RECALL_SITES; i++) {
    lm_memo_close(&recall->sites[i].memo);
    lm_arena_free(&recall->sites[i].arena);
  }
  memset(recall, 0, sizeof *recall);
}
