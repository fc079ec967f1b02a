/* lm.core.csv: the reader of CSV, and the step that makes its cells. */
#include "bind/bind.h"

#include "read/csv.h"

#define READER "lm.csv_reader"

static char check_separator(lua_State *L, int index) {
  size_t size;
  const char *text = luaL_checklstring(L, index, &size);
  luaL_argcheck(L, size == 1 && text[0] != '"' && !lm_is_line_end(text[0]), index, "bad separator");
  return text[0];
}

static size_t check_between(lua_State *L, int index, size_t low, size_t high) {
  size_t size = lm_check_size(L, index);
  luaL_argcheck(L, size >= low && size <= high, index, "out of range");
  return size;
}

/* reader:seek(line) */
static int reader_seek(lua_State *L) {
  lm_error err;
  lm_check(L, lm_csv_seek(lm_check_object(L, 1, READER), luaL_checkinteger(L, 2), &err), &err);
  return 0;
}

static void push_sample_row(lua_State *L, lm_batch *batch, const lm_csv_row *row,
                            const uint32_t *ends) {
  const char *text = batch->bytes.text + row->start;
  lua_createtable(L, (int)row->split.cells, 4);
  for (uint32_t i = 0, start = 0; i < row->split.cells && !row->split.flaw; start = ends[i++] + 1) {
    lm_cell cell;
    lm_error err;
    lm_check(L, lm_csv_sample_cell(batch, lm_text(text + start, ends[i] - start), &cell, &err),
             &err);
    lua_pushlstring(L, cell.text, cell.size);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  lua_pushinteger(L, row->line);
  lua_setfield(L, -2, "line");
  lua_pushinteger(L, row->line + row->split.lines);
  lua_setfield(L, -2, "next_line");
  lua_pushlstring(L, text, row->split.size);
  lua_setfield(L, -2, "raw");
}

/* reader:sample(separator, rows) -> rows */
static int reader_sample(lua_State *L) {
  lm_csv *csv = lm_check_object(L, 1, READER);
  char separator = check_separator(L, 2);
  size_t rows = lm_check_size(L, 3);
  lm_batch **batch = lm_push_batch_owner(L);
  lua_toclose(L, -1);
  lm_error err;
  lm_check(L, lm_csv_sample(csv, separator, rows, batch, &err), &err);
  const lm_csv_rows *found = (*batch)->payload;
  const uint32_t *ends = found->ends;
  lua_newtable(L);
  for (size_t i = 0; i < (*batch)->rows; ends += found->rows[i++].split.cells) {
    push_sample_row(L, *batch, &found->rows[i], ends);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static lm_csv_layout check_layout(lua_State *L, int index) {
  static const char *const totals[] = {"fault", "keep", "skip", NULL};
  lm_csv_layout layout;
  layout.separator = check_separator(L, lm_field(L, index, "separator"));
  layout.width = check_between(L, lm_field(L, index, "width"), 1, LM_CSV_MAX_COLUMNS);
  layout.padded = lm_check_size(L, lm_field(L, index, "padded"));
  layout.totals = luaL_checkoption(L, lm_field(L, index, "totals"), totals[0], totals);
  layout.spacing = (size_t)luaL_optinteger(L, lm_field(L, index, "spacing"), 0);
  layout.header.text = luaL_optlstring(L, lm_field(L, index, "header"), "", &layout.header.size);
  return layout;
}

/* reader:next(layout, rows, bytes) -> batch | nil, skipped */
static int reader_next(lua_State *L) {
  lm_csv *csv = lm_check_object(L, 1, READER);
  size_t rows = check_between(L, 3, 1, INT32_MAX), bytes = check_between(L, 4, 1, INT32_MAX);
  lm_csv_layout layout = check_layout(L, 2);
  size_t skipped = 0;
  lm_batch **batch = lm_push_batch_owner(L);
  lm_error err;
  lm_check(L, lm_csv_next(csv, layout, rows, bytes, batch, &skipped, &err), &err);
  if (!*batch)
    lua_pushnil(L);
  lua_pushinteger(L, (lua_Integer)skipped);
  return 2;
}

/* reader:body() -> size, rows */
static int reader_body(lua_State *L) {
  lm_csv_body body = lm_csv_body_of(lm_check_object(L, 1, READER));
  lua_pushinteger(L, (lua_Integer)body.size);
  lua_pushinteger(L, (lua_Integer)body.rows);
  return 2;
}

/* reader(input, name, portable?) -> reader */
static int new_reader(lua_State *L) {
  static const luaL_Reg methods[] = {{"seek", reader_seek},
                                     {"sample", reader_sample},
                                     {"next", reader_next},
                                     {"body", reader_body},
                                     {NULL, NULL}};
  lm_input *input = lm_check_object(L, 1, LM_INPUT_CLASS);
  const char *name = luaL_checkstring(L, 2);
  lm_splitter *split = lm_choose_splitter(lua_toboolean(L, 3));
  lm_csv **csv = (lm_csv **)lm_push_owner(L, READER, methods);
  lm_error err;
  lm_check(L, lm_csv_open(input, name, split, csv, &err), &err);
  return 1;
}

/* cells(trim, nulls) -> step */
static int new_cells(lua_State *L) {
  lua_settop(L, 2);
  lm_csv_cells *cells = lm_push_step(L, sizeof *cells, lm_csv_cells_run);
  cells->trim = lua_toboolean(L, 1);
  cells->nulls = lm_check_texts(L, 2, &cells->step, &cells->null_count);
  return 1;
}

/* is_totals(row) -> boolean */
static int is_totals(lua_State *L) {
  const char *row = luaL_checkstring(L, 1);
  lua_pushboolean(L, lm_csv_is_totals(row, lua_rawlen(L, 1), ','));
  return 1;
}

int luaopen_lm_core_csv(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"reader", new_reader}, {"cells", new_cells}, {"is_totals", is_totals}, {NULL, NULL}};
  luaL_newlib(L, functions);
  lua_pushinteger(L, LM_CSV_MAX_COLUMNS);
  lua_setfield(L, -2, "max_columns");
  return 1;
}
