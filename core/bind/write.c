/* lm.core.write: the steps that spell rows, and the outputs that take their bytes. */
#include "bind/cell.h"

#include "value/print.h"
#include "write/csv.h"
#include "write/display.h"
#include "write/json.h"
#include "write/output.h"
#include "write/table.h"

#include <sys/stat.h>

#define OUTPUT "lm.output"

/* csv(slots, verbatim) -> step */
static int new_csv(lua_State *L) {
  lua_settop(L, 2);
  lm_write_csv *csv = lm_push_step(L, sizeof *csv, lm_write_csv_run);
  csv->slots = lm_check_slots(L, 1, &csv->step);
  csv->verbatim = lua_toboolean(L, 2);
  lm_step_counters(L, &csv->step, 1);
  return 1;
}

/* json(slots, before, after) -> step */
static int new_json(lua_State *L) {
  lua_settop(L, 3);
  size_t count;
  lm_write_json *json = lm_push_step(L, sizeof *json, lm_write_json_run);
  json->slots = lm_check_slots(L, 1, &json->step);
  json->before = lm_check_texts(L, 2, &json->step, &count);
  luaL_argcheck(L, count == json->slots.count, 2, "one text for each slot expected");
  json->after = lm_check_text(L, 3, &json->step);
  return 1;
}

static size_t width_at(lua_State *L, int list, size_t place) {
  lua_geti(L, list, (lua_Integer)place + 1);
  size_t width = lua_isnil(L, -1) ? 0 : lm_check_size(L, lua_gettop(L));
  lua_pop(L, 1);
  return width;
}

/* widen(widths, batch, slots) */
static int widen(lua_State *L) {
  lm_batch *batch = lm_check_batch(L, 2);
  for (size_t i = 0, count = (size_t)luaL_len(L, 3); i < count; i++, lua_settop(L, 3)) {
    size_t width = width_at(L, 1, i);
    lm_error err;
    lua_geti(L, 3, (lua_Integer)i + 1);
    lm_check(L, lm_table_widen(batch, lm_check_batch_slot(L, 4, batch), &width, &err), &err);
    lua_pushinteger(L, (lua_Integer)width);
    lua_seti(L, 1, (lua_Integer)i + 1);
  }
  return 0;
}

/* table(slots, widths) -> step */
static int new_table(lua_State *L) {
  lua_settop(L, 2);
  lm_write_table *table = lm_push_step(L, sizeof *table, lm_write_table_run);
  table->slots = lm_check_slots(L, 1, &table->step);
  table->widths = lm_step_alloc(L, &table->step, table->slots.count, sizeof *table->widths);
  for (size_t i = 0; i < table->slots.count; i++)
    table->widths[i] = width_at(L, 2, i);
  return 1;
}

static void push_buffer(lua_State *L, const lm_buffer *buffer) {
  lua_pushlstring(L,
                  lm_check_memory(L, buffer->failed ? NULL
                                     : buffer->size ? buffer->bytes
                                                    : ""),
                  buffer->size);
}

/* json_string(text) -> string */
static int json_string(lua_State *L) {
  size_t size;
  const char *text = luaL_checklstring(L, 1, &size);
  lm_buffer out = {.arena = lm_push_scratch(L)};
  if (size)
    lm_print_json_text(&out,
                       lm_text(lm_check_memory(L, lm_arena_copy(out.arena, text, size)), size));
  else
    lm_append_string(&out, "\"\"");
  push_buffer(L, &out);
  return 1;
}

/* display(text, upper_case?) -> string, width */
static int display(lua_State *L) {
  lm_cell text;
  text.text = luaL_checklstring(L, 1, &text.size);
  bool upper_case = lua_toboolean(L, 2);
  lm_buffer out = {.arena = lm_push_scratch(L)};
  size_t width = lm_display(&out, text, upper_case);
  push_buffer(L, &out);
  lua_pushinteger(L, (lua_Integer)width);
  return 2;
}

/* output:write(string | batch, skip?) -> wanted */
static int output_write(lua_State *L) {
  lm_output *output = lm_check_object(L, 1, OUTPUT);
  lm_cell bytes;
  if (lua_type(L, 2) == LUA_TSTRING)
    bytes.text = lua_tolstring(L, 2, &bytes.size);
  else
    bytes = lm_check_batch(L, 2)->bytes;
  size_t skip = lua_isnoneornil(L, 3) ? 0 : lm_check_size(L, 3);
  lm_error err;
  if (skip < bytes.size)
    lm_check(L, lm_output_write(output, bytes.text + skip, bytes.size - skip, &err), &err);
  lua_pushboolean(L, !lm_output_unread(output));
  return 1;
}

/* Unlike the time of its last change, these outlast a file's renaming. */
static int push_version(lua_State *L, const struct stat *file) {
  lua_pushfstring(L, "%I %I %I.%I", (lua_Integer)file->st_ino, (lua_Integer)file->st_size,
                  (lua_Integer)file->st_mtim.tv_sec, (lua_Integer)file->st_mtim.tv_nsec);
  return 1;
}

/* version(path) -> string | nil */
static int version(lua_State *L) {
  struct stat file;
  return stat(luaL_checkstring(L, 1), &file) ? 0 : push_version(L, &file);
}

/* output:finish() -> version | nil */
static int output_finish(lua_State *L) {
  lm_output *output = lm_check_object(L, 1, OUTPUT);
  lm_error err;
  lm_check(L, lm_output_finish(output, &err), &err);
  struct stat file;
  return fstat(lm_output_descriptor(output), &file) ? 0 : push_version(L, &file);
}

/* output:commit() */
static int output_commit(lua_State *L) {
  lm_error err;
  lm_check(L, lm_output_commit(lm_check_object(L, 1, OUTPUT), &err), &err);
  return 0;
}

static lm_output **push_output(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"write", output_write}, {"finish", output_finish}, {"commit", output_commit}, {NULL, NULL}};
  return (lm_output **)lm_push_owner(L, OUTPUT, methods);
}

/* stream(file, name) -> output */
static int new_stream(lua_State *L) {
  const luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
  const char *name = luaL_checkstring(L, 2);
  luaL_argcheck(L, stream->closef, 1, "already closed");
  (void)fflush(stream->f);
  lm_error err;
  lm_check(L, lm_output_stream(fileno(stream->f), name, push_output(L), &err), &err);
  return 1;
}

/* draft(path, name) -> output */
static int new_draft(lua_State *L) {
  const char *path = luaL_checkstring(L, 1), *name = luaL_checkstring(L, 2);
  luaL_argcheck(L, path[0] == '/', 1, "an absolute path expected");
  lm_error err;
  lm_check(L, lm_output_draft(path, name, push_output(L), &err), &err);
  return 1;
}

int luaopen_lm_core_write(lua_State *L) {
  static const luaL_Reg functions[] = {{"csv", new_csv},
                                       {"json", new_json},
                                       {"json_string", json_string},
                                       {"display", display},
                                       {"widen", widen},
                                       {"table", new_table},
                                       {"stream", new_stream},
                                       {"draft", new_draft},
                                       {"version", version},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
