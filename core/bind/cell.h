/* Cells as Lua values, and back. */
#ifndef LM_BIND_CELL_H
#define LM_BIND_CELL_H

#include "bind/bind.h"

/* The classes of typed values. A decimal's userdata is its spelling followed by LM_SLACK; a
 * date's or a time's is its int64_t. */
#define LM_DECIMAL_CLASS "lm.decimal"
#define LM_DATE_CLASS "lm.date"
#define LM_TIME_CLASS "lm.time"

/* Makes the three classes' metatables, with their operators and methods. */
void lm_define_values(lua_State *L);

void lm_push_cell(lua_State *L, lm_type type, lm_cell cell);

/* Pushes the value's spelling, or nil for null. */
void lm_push_printed(lua_State *L, lm_type type, lm_cell cell);

/* Reads an lm.decimal, lm.date or lm.time in place. False, changing nothing, for other values. */
bool lm_to_typed_value(lua_State *L, int index, lm_type *type, lm_cell *out);

/* Reads the Lua value at `index` as the type it has, copying any text into `arena`. nil and ""
 * are null. Returns NULL, or the reason why no cell can hold it (text.h). */
const char *lm_to_cell(lua_State *L, int index, lm_arena *arena, lm_type *type, lm_cell *out);

/* The same, converted to `type` in `zone`. */
const char *lm_to_typed_cell(lua_State *L, int index, lm_arena *arena, const lm_zone *zone,
                             lm_type type, lm_cell *out);

/* A cleared arena that a userdata, pushed on the stack, releases when the function returns. */
lm_arena *lm_push_scratch(lua_State *L);

/* Returns why a value was refused, or NULL; but raises if it is only that memory is missing. */
const char *lm_check_reason(lua_State *L, const char *reason);

#endif
