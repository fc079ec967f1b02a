#include "bind/cell.h"

#include "value/conflicts.h"
#include "value/convert.h"
#include "value/print.h"

lm_arena *lm_push_scratch(lua_State *L) {
  void **owner = lm_push_owner(L, "lm.scratch", NULL);
  lua_toclose(L, -1);
  lm_shared *scratch = *owner = lm_check_memory(L, lm_shared_new(sizeof *scratch, NULL));
  return &scratch->arena;
}

static void set_class(lua_State *L, const char *class_name) {
  if (luaL_getmetatable(L, class_name) == LUA_TNIL) {
    lua_pop(L, 1);
    lm_define_values(L);
    luaL_getmetatable(L, class_name);
  }
  lua_setmetatable(L, -2);
}

static void push_scalar(lua_State *L, lm_type type, lm_cell cell) {
  if (!cell.size) {
    lua_pushnil(L);
  } else if (type == LM_BIGINT) {
    lua_pushinteger(L, cell.number);
  } else if (type == LM_BOOLEAN) {
    lua_pushboolean(L, cell.number != 0);
  } else if (type == LM_DATE || type == LM_TIME) {
    *(int64_t *)lua_newuserdatauv(L, sizeof(int64_t), 0) = cell.number;
    set_class(L, type == LM_DATE ? LM_DATE_CLASS : LM_TIME_CLASS);
  } else if (type == LM_NUMERIC) {
    memcpy(lua_newuserdatauv(L, cell.size + LM_SLACK, 0), cell.text, cell.size);
    set_class(L, LM_DECIMAL_CLASS);
  } else {
    lua_pushlstring(L, cell.text, cell.size);
  }
}

/* { column = { { src = "t_a", value = "x" }, ... }, ... } */
static void push_conflicts(lua_State *L, lm_cell conflicts) {
  lua_newtable(L);
  for (lm_conflict entry; lm_conflict_next(&conflicts, &entry); lua_pop(L, 2)) {
    lua_pushlstring(L, entry.column.text, entry.column.size);
    luaL_getsubtable(L, -2, lua_tostring(L, -1));
    lua_createtable(L, 0, 2);
    push_scalar(L, LM_TEXT, entry.source);
    lua_setfield(L, -2, "src");
    push_scalar(L, LM_TEXT, entry.value);
    lua_setfield(L, -2, "value");
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
  }
}

static int length_with_nulls(lua_State *L) {
  lua_pushvalue(L, lua_upvalueindex(1));
  return 1;
}

/* Lua's own length may stop at any nil. */
static void push_list(lua_State *L, lm_type item_type, lm_cell list) {
  lua_newtable(L);
  lua_Integer count = 0;
  bool has_null = false;
  for (lm_cell item; lm_list_next(&list, item_type, &item); has_null |= !item.size) {
    push_scalar(L, item_type, item);
    lua_rawseti(L, -2, ++count);
  }
  if (!has_null)
    return;
  lua_createtable(L, 0, 1);
  lua_pushinteger(L, count);
  lua_pushcclosure(L, length_with_nulls, 1);
  lua_setfield(L, -2, "__len");
  lua_setmetatable(L, -2);
}

void lm_push_cell(lua_State *L, lm_type type, lm_cell cell) {
  if (type == LM_CONFLICTS)
    push_conflicts(L, cell);
  else if (type >= LM_LIST && cell.size)
    push_list(L, lm_item_type(type), cell);
  else
    push_scalar(L, type, cell);
}

void lm_push_printed(lua_State *L, lm_type type, lm_cell cell) {
  char spelled[LM_FIXED_PRINT];
  if (lm_is_fixed(type) && cell.size) {
    push_scalar(L, LM_TEXT, lm_text_until(spelled, lm_print_fixed(spelled, type, cell.number)));
  } else if (type == LM_CONFLICTS || (type >= LM_LIST && cell.size)) {
    lua_pushnil(L);
    lm_cell text;
    lm_check_memory(L, lm_printed(lm_push_scratch(L), type, cell, &text) ? L : NULL);
    push_scalar(L, LM_TEXT, text);
    lua_replace(L, -3);
    lua_pop(L, 1);
  } else {
    push_scalar(L, LM_TEXT, cell);
  }
}

static const char *copy_text(lm_arena *arena, const char *text, size_t size, lm_cell *out) {
  if (size > LM_MAX_CELL)
    return "is longer than the 64 MiB that a cell may hold";
  *out = lm_text(lm_arena_copy(arena, text, size), size);
  return out->text ? NULL : lm_out_of_memory;
}

bool lm_to_typed_value(lua_State *L, int index, lm_type *type, lm_cell *out) {
  const void *value = lua_touserdata(L, index);
  if (luaL_testudata(L, index, LM_DECIMAL_CLASS)) {
    *type = LM_NUMERIC;
    *out = lm_text(value, lua_rawlen(L, index) - LM_SLACK);
    return true;
  }
  bool date = luaL_testudata(L, index, LM_DATE_CLASS);
  if (!date && !luaL_testudata(L, index, LM_TIME_CLASS))
    return false;
  *type = date ? LM_DATE : LM_TIME;
  *out = lm_number(*(const int64_t *)value);
  return true;
}

/* `kind` is the value's lua_type. */
static inline const char *scalar_to_cell(lua_State *L, int index, int kind, lm_arena *arena,
                                         lm_type *type, lm_cell *out) {
  *type = LM_TEXT;
  *out = LM_NULL;
  switch (kind) {
  case LUA_TNIL:
    return NULL;
  case LUA_TSTRING: {
    size_t size;
    const char *text = lua_tolstring(L, index, &size);
    const char *reason = copy_text(arena, text, size, out);
    return reason ? reason : lm_text_normalize(arena, *out, out);
  }
  case LUA_TBOOLEAN:
    *type = LM_BOOLEAN;
    *out = lm_number(lua_toboolean(L, index));
    return NULL;
  case LUA_TNUMBER: {
    int whole;
    *type = LM_BIGINT;
    *out = lm_number(lua_tointegerx(L, index, &whole));
    /* Past 2^53 a float is whole only because it was rounded. */
    bool exact = (whole && out->number < INT64_C(1) << 53 && out->number > -(INT64_C(1) << 53)) ||
                 lua_isinteger(L, index);
    return exact ? NULL : "is a float, which is not exact; use lm.decimal \"1.5\"";
  }
  default:
    if (!lm_to_typed_value(L, index, type, out))
      return "is not text, an integer, a boolean, an lm.decimal, an lm.date or an lm.time";
    return *type == LM_NUMERIC ? copy_text(arena, out->text, out->size, out) : NULL;
  }
}

/* The items take the type of the first. Nulls keep their places, up to the last item. */
static const char *list_to_cell(lua_State *L, int index, lm_arena *arena, lm_type *type,
                                lm_cell *out) {
  lua_Integer last = 0;
  index = lua_absindex(L, index);
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    lua_Integer position = lua_isinteger(L, -2) ? lua_tointeger(L, -2) : 0;
    if (position < 1 || position > LM_MAX_CELL) {
      lua_pop(L, 2);
      return "is a table that is not a list";
    }
    last = position > last ? position : last;
  }
  lm_buffer list = {.arena = arena};
  lm_type common = LM_TYPE_COUNT;
  for (lua_Integer i = 1; i <= last; i++) {
    lm_type own;
    lm_cell item;
    int kind = lua_rawgeti(L, index, i);
    const char *reason = scalar_to_cell(L, -1, kind, arena, &own, &item);
    lua_pop(L, 1);
    common = item.size && common == LM_TYPE_COUNT ? own : common;
    if (reason || (item.size && (reason = lm_convert(arena, NULL, own, item, common, &item))))
      return reason;
    lm_list_append(&list, common, item);
  }
  *type = common == LM_TYPE_COUNT ? LM_TEXT : (lm_type)(LM_LIST + common);
  *out = common == LM_TYPE_COUNT ? LM_NULL : lm_text(list.bytes, list.size);
  return list.failed ? lm_out_of_memory : NULL;
}

const char *lm_check_reason(lua_State *L, const char *reason) {
  lm_check_memory(L, reason == lm_out_of_memory ? NULL : L);
  return reason;
}

const char *lm_to_cell(lua_State *L, int index, lm_arena *arena, lm_type *type, lm_cell *out) {
  int kind = lua_type(L, index);
  return lm_check_reason(L, kind == LUA_TTABLE ? list_to_cell(L, index, arena, type, out)
                                               : scalar_to_cell(L, index, kind, arena, type, out));
}

const char *lm_to_typed_cell(lua_State *L, int index, lm_arena *arena, const lm_zone *zone,
                             lm_type type, lm_cell *out) {
  if (type == LM_BYTES && lua_type(L, index) == LUA_TSTRING)
    return lm_check_reason(L, copy_text(arena, lua_tostring(L, index), lua_rawlen(L, index), out));
  lm_type own;
  const char *reason = lm_to_cell(L, index, arena, &own, out);
  return reason || !out->size ? reason
                              : lm_check_reason(L, lm_convert(arena, zone, own, *out, type, out));
}
