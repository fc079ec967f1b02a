/* lm.core.xlsx: reads workbooks. It is loaded, with libzip and expat, on first use. */
#include "bind/cell.h"

#include "xlsx/sheet.h"

#define BOOK "lm.book"
#define SHEET "lm.sheet"

/* sheet:read(rows, bytes) -> batch | nil */
static int sheet_read(lua_State *L) {
  lm_sheet *sheet = lm_check_object(L, 1, SHEET);
  size_t rows = lm_check_size(L, 2), bytes = lm_check_size(L, 3);
  luaL_argcheck(L, rows > 0, 2, "must be positive");
  lm_batch *batch = lm_push_batch(L, rows);
  lm_error err;
  lm_check(L, lm_sheet_read(sheet, batch, bytes, &err), &err);
  return batch->rows > 0;
}

/* Copies the string at `index` into the book, which outlasts its sheets. */
static lm_cell keep_text(lua_State *L, int index, lm_book *book) {
  size_t size;
  const char *text = luaL_checklstring(L, index, &size);
  return lm_text(lm_check_memory(L, lm_arena_copy(&book->shared.arena, text, size)), size);
}

/* The same for a list of them, or nil. */
static const lm_cell *keep_texts(lua_State *L, int index, lm_book *book, size_t *count) {
  *count = lua_istable(L, index) ? lua_rawlen(L, index) : 0;
  lm_cell *texts = lm_check_memory(L, lm_alloc(&book->shared.arena, *count, sizeof *texts));
  for (size_t i = 0; i < *count; i++, lua_pop(L, 1)) {
    lua_rawgeti(L, index, (lua_Integer)i + 1);
    texts[i] = keep_text(L, -1, book);
  }
  return texts;
}

/* book:sheet(part, options) -> sheet */
static int book_sheet(lua_State *L) {
  static const luaL_Reg methods[] = {{"read", sheet_read}, {NULL, NULL}};
  lm_book *book = lm_check_object(L, 1, BOOK);
  const char *part = luaL_checkstring(L, 2);
  luaL_checktype(L, 3, LUA_TTABLE);
  lm_sheet_options options = {0};
  options.nulls = keep_texts(L, lm_field(L, 3, "nulls"), book, &options.null_count);
  options.masks = keep_texts(L, lm_field(L, 3, "masks"), book, &options.mask_count);
  options.styles = keep_text(L, lm_field(L, 3, "styles"), book);
  options.from_1904 = lm_flag(L, 3, "from_1904");
  options.first_line = luaL_checkinteger(L, lm_field(L, 3, "first_line"));
  options.totals_line = luaL_optinteger(L, lm_field(L, 3, "totals_line"), 0);
  options.skip_totals = lm_flag(L, 3, "skip_totals");
  lm_sheet **owner = (lm_sheet **)lm_push_owner(L, SHEET, methods);
  lm_error err;
  lm_check(L, lm_sheet_open(book, part, options, owner, &err), &err);
  return 1;
}

/* book:load_strings(part) */
static int book_load_strings(lua_State *L) {
  lm_error err;
  lm_check(L, lm_book_load_strings(lm_check_object(L, 1, BOOK), luaL_checkstring(L, 2), &err),
           &err);
  return 0;
}

/* book:elements(part, parent, name) -> a list of attribute tables */
static int book_elements(lua_State *L) {
  lm_book *book = lm_check_object(L, 1, BOOK);
  const char *part = luaL_checkstring(L, 2), *parent = luaL_checkstring(L, 3);
  const char *name = luaL_checkstring(L, 4);
  lm_buffer found = {.arena = lm_push_scratch(L)};
  lm_error err;
  lm_check(L, lm_book_elements(book, part, parent, name, &found, &err), &err);
  lua_newtable(L);
  for (size_t at = 0; at < found.size; at++) {
    lua_newtable(L);
    for (; found.bytes[at]; lua_rawset(L, -3))
      for (int i = 0; i < 2; i++)
        at += strlen(lua_pushstring(L, found.bytes + at)) + 1;
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
  }
  return 1;
}

/* open(input, name) -> book */
static int open_book(lua_State *L) {
  static const luaL_Reg methods[] = {{"sheet", book_sheet},
                                     {"load_strings", book_load_strings},
                                     {"elements", book_elements},
                                     {NULL, NULL}};
  lm_input *input = lm_check_object(L, 1, LM_INPUT_CLASS);
  const char *name = luaL_checkstring(L, 2);
  lm_book **owner = (lm_book **)lm_push_owner(L, BOOK, methods);
  lm_error err;
  lm_check(L, lm_book_open(input, name, owner, &err), &err);
  return 1;
}

int luaopen_lm_core_xlsx(lua_State *L) {
  static const luaL_Reg functions[] = {{"open", open_book}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
