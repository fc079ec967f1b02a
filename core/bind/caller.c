#include "bind/caller.h"

#include "value/convert.h"

/* The stack of call_rest. From NAMES on, each row argument has its metatable and then its names. */
enum { WORK = 1, CALLEE, RAISED, FUNCTION, PLACES, NAMES };

typedef struct {
  lm_call *call;
  lm_memo *memo; /* Or NULL. */
  lm_batch *batch;
  lm_arena *arena;
  size_t row;
  bool calling;      /* An error now is the function's. */
  lm_buffer results; /* Of lm_results. */
  lm_buffer origins; /* Of uint32_t: the row that each new row came from. */
  lm_buffer faults;  /* Of lm_fault, with new rows' numbers. */
  size_t left_out;
} work;

static size_t result_count(const work *self) {
  return self->results.size / sizeof(lm_results);
}

static size_t rows_made(const work *self) {
  return self->origins.size / sizeof(uint32_t);
}

static lm_results *results_at(lua_State *L, work *self, size_t place) {
  while (result_count(self) <= place) {
    lm_results empty = {.cells.arena = self->arena, .types.arena = self->arena};
    lm_buffer_room(&empty.cells, (self->batch->rows + 1) * sizeof(lm_cell));
    lm_buffer_room(&empty.types, self->batch->rows + 1);
    lm_append(&self->results, &empty, sizeof empty);
    lm_check_memory(L, self->results.failed ? NULL : self);
  }
  return (lm_results *)(void *)self->results.bytes + place;
}

static void make_row(work *self) {
  uint32_t origin = (uint32_t)self->row;
  lm_append(&self->origins, &origin, sizeof origin);
}

/* The row stays, with no results, for a settling step to deal with. */
static void refuse(lua_State *L, work *self, const char *reason) {
  lm_fault fault = {.row = self->call->giving == LM_GIVES_ROWS ? rows_made(self) : self->row};
  fault.reason = lm_check_memory(L, lm_arena_copy(self->arena, reason, strlen(reason)));
  lm_append(&self->faults, &fault, sizeof fault);
  for (size_t place = 0; place < result_count(self); place++)
    lm_results_resize(results_at(L, self, place), fault.row);
  make_row(self);
}

static const char *shown(lua_State *L, int index) {
  int type = lua_type(L, index);
  if (type == LUA_TTABLE || type == LUA_TFUNCTION || type == LUA_TTHREAD)
    return lua_pushfstring(L, "a %s", lua_typename(L, type));
  if (type == LUA_TSTRING)
    return lua_rawlen(L, index) > 80 ? "text"
                                     : lua_pushfstring(L, "\"%s\"", lua_tostring(L, index));
  return luaL_tolstring(L, index, NULL);
}

/* Reads the value at `index` for the result at `place`. Returns NULL or the row's reason. */
static const char *to_result(lua_State *L, work *self, int index, size_t place, lm_result *out) {
  const lm_call *call = self->call;
  lm_type wanted = place < call->type_count ? call->types[place] : LM_ANY_TYPE;
  const char *reason = lm_to_cell(L, index, self->arena, &out->type, &out->cell);
  if (!reason && out->cell.size && wanted != LM_ANY_TYPE && wanted != out->type) {
    reason = lm_convert(self->arena, call->zone, out->type, out->cell, wanted, &out->cell);
    out->type = wanted;
  }
  if (!reason)
    return NULL;
  lm_check_memory(L, reason == lm_out_of_memory ? NULL : self);
  const char *value = reason == lm_not_utf8 ? "text" : shown(L, index);
  return lua_pushfstring(L, "makes %s return %s, which %s", call->label, value, reason);
}

/* Spreads the table at `index` over the results. Returns NULL or the row's reason. */
static const char *take_row(lua_State *L, work *self, int index) {
  const char *label = self->call->label;
  if (!lua_istable(L, index))
    return lua_pushfstring(L, "makes %s return %s, which is not a row", label, shown(L, index));
  size_t row = rows_made(self);
  int key = lua_gettop(L) + 1;
  for (lua_pushnil(L); lua_next(L, index); lua_settop(L, key)) {
    lua_pushvalue(L, key);
    int found = lua_gettable(L, PLACES);
    if (found == LUA_TSTRING)
      return lua_pushfstring(L, "makes %s return %s", label, lua_tostring(L, -1));
    if (found != LUA_TNUMBER)
      continue;
    size_t place = (size_t)lua_tointeger(L, -1) - 1;
    lm_results *results = results_at(L, self, place);
    if (lm_results_size(results) > row)
      return lua_pushfstring(L, "makes %s return a column in two letter cases; keep one", label);
    lm_result result;
    const char *reason = to_result(L, self, key + 1, place, &result);
    if (reason)
      return lua_pushfstring(L, "%s (column %s)", reason, shown(L, key));
    lm_results_set(results, row, result);
  }
  make_row(self);
  return NULL;
}

static const char *take_rows(lua_State *L, work *self, int index) {
  size_t count = lua_istable(L, index) ? lua_rawlen(L, index) : 0, before = self->origins.size;
  lua_pushnil(L);
  /* An empty table is a list of no rows, unless it is a row that was passed, all of nulls. */
  if (!lua_toboolean(L, index) ||
      (lua_istable(L, index) && !lua_getmetatable(L, index) && !lua_next(L, index))) {
    self->left_out++;
    return NULL;
  }
  const char *reason = count ? NULL : take_row(L, self, index);
  for (size_t i = 1; i <= count && !reason; i++) {
    lua_settop(L, index);
    lua_rawgeti(L, index, (lua_Integer)i);
    reason = take_row(L, self, index + 1);
  }
  if (reason)
    self->origins.size = before;
  return reason;
}

static void push_slot(lua_State *L, const work *self, size_t slot) {
  lm_column column = self->batch->columns[slot];
  lm_cell cell = column.cells[self->row];
  if (column.type == LM_TEXT && cell.size)
    lua_pushlstring(L, cell.text, cell.size);
  else
    lm_push_cell(L, column.type, cell);
}

static bool is_null(const work *self, size_t slot) {
  return slot != LM_NO_SLOT && !self->batch->columns[slot].cells[self->row].size;
}

static void push_argument(lua_State *L, const work *self, const lm_argument *argument, int names) {
  int count = (int)argument->slots.count;
  if (is_null(self, argument->present)) {
    lua_pushnil(L);
  } else if (argument->passing == LM_PASS_VALUE) {
    push_slot(L, self, argument->slots.at[0]);
  } else if (argument->passing == LM_PASS_LIST) {
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
      push_slot(L, self, argument->slots.at[i]);
      lua_rawseti(L, -2, i + 1);
    }
  } else {
    lua_createtable(L, 0, count + 1); /* Growing it for a new column would cost more. */
    for (int i = 0; i < count; i++) {
      lua_pushvalue(L, names + 1 + i);
      push_slot(L, self, argument->slots.at[i]);
      lua_rawset(L, -3);
    }
    lua_pushvalue(L, names);
    lua_setmetatable(L, -2);
  }
}

/* Leaves the function's two results on the stack. */
static void call_function(lua_State *L, work *self) {
  const lm_call *call = self->call;
  lua_pushvalue(L, FUNCTION);
  int names = NAMES;
  for (size_t i = 0; i < call->argument_count; i++) {
    const lm_argument *argument = &call->arguments[i];
    push_argument(L, self, argument, names);
    names += argument->passing == LM_PASS_ROW ? 1 + (int)argument->slots.count : 0;
  }
  self->calling = true;
  lua_call(L, (int)call->argument_count, 2);
  self->calling = false;
}

/* Returns NULL or the row's reason. `index` is the first free one. */
static const char *call_on_row(lua_State *L, work *self, int index) {
  const lm_call *call = self->call;
  lm_memo *memo = self->memo;
  lm_type type = memo ? self->batch->columns[call->subject].type : LM_TEXT;
  lm_cell value = memo ? self->batch->columns[call->subject].cells[self->row] : LM_NULL;
  lm_result result;
  if (!memo || !lm_memo_find(memo, type, value, self->arena, &result)) {
    call_function(L, self);
    if (lua_isnil(L, index) && !lua_isnil(L, index + 1))
      return lua_pushfstring(L, "is refused by %s: %s", call->label,
                             luaL_tolstring(L, index + 1, NULL));
    if (call->giving == LM_GIVES_ROWS)
      return take_rows(L, self, index);
    const char *reason = NULL;
    if (call->giving == LM_GIVES_TRUTH)
      result = (lm_result){LM_BOOLEAN, lm_number(lua_toboolean(L, index))};
    else if ((reason = to_result(L, self, index, 0, &result)))
      return reason;
    if (memo)
      lm_memo_keep(memo, type, value, result);
  }
  lm_results_set(results_at(L, self, 0), self->row, result);
  return NULL;
}

/* Whether an error is a Ctrl-C, as lua5.4 words it or as lm does (signals.c). */
static bool is_interruption(const char *message, size_t size) {
  static const char luas[] = "interrupted!";
  size_t tail = sizeof luas - 1;
  return (size >= tail && strcmp(message + size - tail, luas) == 0) ||
         strcmp(message, "Error 409: interrupted") == 0;
}

/* Takes the error at RAISED for the row's fault, unless it is Ctrl-C or a failure of the system. */
static void note_error(lua_State *L, work *self) {
  static const char of_system[] = "Error 500: ";
  size_t size;
  self->calling = false;
  const char *message = luaL_tolstring(L, RAISED, &size);
  if (is_interruption(message, size) || strncmp(message, of_system, sizeof of_system - 1) == 0) {
    lua_settop(L, RAISED);
    lua_error(L);
  }
  /* One of lm's own errors is quoted without its status. */
  if (size >= sizeof of_system && strncmp(message, "Error 4", strlen("Error 4")) == 0 &&
      message[9] == ':')
    message += sizeof of_system - 1;
  refuse(L, self, lua_pushfstring(L, "makes %s fail: %s", self->call->label, message));
  lua_settop(L, RAISED);
  self->row++;
}

/* Goes on from the row where the last error left off, so that a call needs no pcall of its own. */
static int call_rest(lua_State *L) {
  work *self = lua_touserdata(L, WORK);
  if (self->calling)
    note_error(L, self);
  lm_field(L, CALLEE, "fn");
  lm_field(L, CALLEE, "places");
  int count = (int)lua_rawlen(L, CALLEE);
  luaL_checkstack(L, count + (int)self->call->argument_count + 2 * LUA_MINSTACK, "columns");
  for (int i = 1; i <= count; i++)
    lua_rawgeti(L, CALLEE, i);
  for (int top = lua_gettop(L); self->row < self->batch->rows; self->row++) {
    if (is_null(self, self->call->subject))
      continue;
    const char *reason = call_on_row(L, self, top + 1);
    if (reason)
      refuse(L, self, reason);
    lua_settop(L, top);
  }
  return 0;
}

static lm_status finish(work *self, lm_error *err) {
  lm_call *call = self->call;
  lm_batch *batch = self->batch;
  if (self->origins.failed || self->faults.failed)
    return lm_no_memory(err);
  size_t rows = rows_made(self);
  if (call->giving == LM_GIVES_ROWS && (self->left_out || rows != batch->rows)) {
    lm_step_count(&call->step, 0, self->left_out);
    lm_step_count(&call->step, 1, rows + self->left_out - batch->rows);
    LM_TRY(lm_batch_take(batch, (const uint32_t *)(void *)self->origins.bytes, rows, err));
  }
  const lm_fault *faults = (const lm_fault *)(void *)self->faults.bytes;
  for (size_t i = 0; i < self->faults.size / sizeof *faults; i++)
    LM_TRY(lm_batch_fault(batch, faults[i].row, call->subject, faults[i].reason, err));
  lm_results *results = (lm_results *)(void *)self->results.bytes;
  for (size_t place = 0; place < result_count(self); place++) {
    bool typed = place < call->type_count && call->types[place] != LM_ANY_TYPE;
    LM_TRY(lm_results_add(&results[place], typed ? call->types[place] : LM_TEXT, batch, err));
  }
  return LM_OK;
}

void lm_call_on_batch(lua_State *L, int index, lm_call *call, lm_seat *seat, lm_batch *batch) {
  work self = {.call = call, .memo = call->remembers ? &seat->memo : NULL, .batch = batch};
  self.arena = self.results.arena = self.origins.arena = self.faults.arena = lm_batch_arena(batch);
  if (call->type_count)
    results_at(L, &self, call->type_count - 1);
  lua_pushnil(L);
  for (int status = LUA_ERRRUN; status != LUA_OK;) {
    lua_pushcfunction(L, call_rest);
    lua_pushlightuserdata(L, &self);
    lua_pushvalue(L, index);
    lua_rotate(L, -4, -1);
    status = lua_pcall(L, 3, 0, 0);
    if (status != LUA_OK && (status == LUA_ERRMEM || !self.calling))
      lua_error(L);
  }
  lm_error err;
  lm_check(L, finish(&self, &err), &err);
}
