/* What the classes of typed values share. Their mistakes name the line of the user's code that
 * made them. */
#ifndef LM_BIND_CLASSES_H
#define LM_BIND_CLASSES_H

#include "bind/cell.h"
#include "value/decimal.h"

/* Makes a class that prints and concatenates, with these operators and methods. Each operator
 * has the table of methods as its upvalue, for an __index of the class's own. */
void lm_define_class(lua_State *L, const char *class_name, const luaL_Reg *operators,
                     const luaL_Reg *methods);

void lm_define_decimal(lua_State *L);
void lm_define_date_and_time(lua_State *L);

/* lm.decimal, lm.date and lm.time. */
int lm_new_decimal(lua_State *L);
int lm_new_date(lua_State *L);
int lm_new_time(lua_State *L);

/* Raises a 400. The format is that of lua_pushfstring. */
_Noreturn void lm_misused(lua_State *L, const char *format, ...);

/* Raises `reason`, after the value at `index`. */
_Noreturn void lm_refuse(lua_State *L, int index, const char *reason);

lua_Integer lm_check_whole(lua_State *L, int index);

/* The value at `index` as `type`, a number, a date or a time; any text of it lies in the value or
 * in `room`. Raises if it is nil or does not convert. */
lm_cell lm_check_value(lua_State *L, int index, lm_type type, const lm_zone *zone,
                       lm_decimal_room *room);

#endif
