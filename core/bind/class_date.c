/* The classes lm.date and lm.time. What one is compared with may also be text. */
#include "bind/classes.h"

#include "value/arithmetic.h"
#include "value/calendar.h"
#include "value/scaled.h"

static int64_t check_moment(lua_State *L, int index, lm_type type, const lm_zone *zone) {
  lm_decimal_room room;
  return lm_check_value(L, index, type, zone, &room).number;
}

/* LM_DATE, LM_TIME, or LM_TEXT for any other value. */
static lm_type class_of(lua_State *L, int index) {
  if (luaL_testudata(L, index, LM_DATE_CLASS))
    return LM_DATE;
  return luaL_testudata(L, index, LM_TIME_CLASS) ? LM_TIME : LM_TEXT;
}

static int give(lua_State *L, lm_type type, lm_wide moment) {
  if (moment != (int64_t)moment ||
      !(type == LM_DATE ? lm_day_in_range : lm_time_in_range)((int64_t)moment))
    lm_misused(L, "the result falls outside the years 1 to 9999");
  lm_push_cell(L, type, lm_number((int64_t)moment));
  return 1;
}

static int check_part(lua_State *L, int index) {
  lua_Integer part = lm_check_whole(L, index);
  return part >= 0 && part <= 9999 ? (int)part : 0;
}

/* lm.date(text | date | time, zone?), lm.date(year, month, day) and time:date(zone?) */
int lm_new_date(lua_State *L) {
  if (lua_type(L, 2) != LUA_TNUMBER)
    return give(L, LM_DATE, check_moment(L, 1, LM_DATE, lm_check_zone(L, 2)));
  lm_civil date = {check_part(L, 1), check_part(L, 2), check_part(L, 3)};
  if (!lm_civil_exists(date))
    lm_misused(L, "there is no day %I in month %I of the year %I", lua_tointeger(L, 3),
               lua_tointeger(L, 2), lua_tointeger(L, 1));
  return give(L, LM_DATE, lm_days_from_civil(date));
}

/* lm.time(text | date | time, zone?) and date:time(zone?) */
int lm_new_time(lua_State *L) {
  return give(L, LM_TIME, check_moment(L, 1, LM_TIME, lm_check_zone(L, 2)));
}

/* The first operand less the second, in days or microseconds. */
static int64_t difference(lua_State *L) {
  lm_type a = class_of(L, 1), b = class_of(L, 2), type = a == LM_TEXT ? b : a;
  if (b != LM_TEXT && b != type)
    lm_misused(L, "a date and a time meet only in a zone; use time:date(zone) or date:time(zone)");
  int64_t first = check_moment(L, 1, type, NULL);
  return first - check_moment(L, 2, type, NULL);
}

static int equal(lua_State *L) {
  lua_pushboolean(L, class_of(L, 1) == class_of(L, 2) && difference(L) == 0);
  return 1;
}

static int less(lua_State *L) {
  lua_pushboolean(L, difference(L) < 0);
  return 1;
}

static int at_most(lua_State *L) {
  lua_pushboolean(L, difference(L) <= 0);
  return 1;
}

/* A number of days for a date, or of seconds for a time, in the type's own unit. */
static lm_wide check_span(lua_State *L, int index, lm_type type) {
  lm_decimal_room rooms[2];
  lm_cell span = lm_check_value(L, index, LM_NUMERIC, NULL, &rooms[0]);
  static const char million[7 + LM_SLACK] = "1000000";
  lm_cell unit = lm_text(million, type == LM_DATE ? 1 : 7);
  int64_t units;
  if (lm_decimal_multiply(lm_decimal_arena(&rooms[1]), span, unit, &span) ||
      !lm_decimal_to_bigint(span, &units))
    lm_refuse(L, index,
              type == LM_DATE ? "is not a whole number of days"
                              : "is not a number of seconds with at most six places");
  return units;
}

static int add(lua_State *L) {
  int own = class_of(L, 1) == LM_TEXT ? 2 : 1;
  lm_type type = class_of(L, own);
  return give(L, type, check_moment(L, own, type, NULL) + check_span(L, 3 - own, type));
}

/* Seconds are an integer if they are whole, else a decimal. */
static int give_seconds(lua_State *L, int64_t micros) {
  lm_decimal_room room;
  lm_cell seconds;
  if (micros % LM_SECOND == 0)
    lua_pushinteger(L, micros / LM_SECOND);
  else if (!lm_scaled_spell(lm_decimal_arena(&room), (lm_scaled){micros, 6}, &seconds))
    lm_push_cell(L, LM_NUMERIC, seconds);
  return 1;
}

static int subtract(lua_State *L) {
  lm_type type = class_of(L, 1), other = class_of(L, 2);
  if (other == LM_TEXT && lua_type(L, 2) != LUA_TSTRING)
    return give(L, type, check_moment(L, 1, type, NULL) - check_span(L, 2, type));
  if (type == LM_TIME || other == LM_TIME)
    return give_seconds(L, difference(L));
  lua_pushinteger(L, difference(L));
  return 1;
}

/* date:add_months(count) -> date */
static int add_months(lua_State *L) {
  lm_civil date = lm_civil_from_days(check_moment(L, 1, LM_DATE, NULL));
  int start = date.year * 12 + date.month - 1, past = 10000 * 12;
  lm_wide months = (lm_wide)lm_check_whole(L, 2) + start;
  if (months < 12 || months >= past)
    return give(L, LM_DATE, LM_LAST_DAY + 1);
  date = (lm_civil){(int)months / 12, (int)months % 12 + 1, date.day};
  while (!lm_civil_exists(date))
    date.day--;
  return give(L, LM_DATE, lm_days_from_civil(date));
}

enum { DATE_FIELDS = 4, TIME_FIELDS = 8 };

static const char *const field_names[] = {"year", "month",  "day",    "weekday",
                                          "hour", "minute", "second", "microsecond"};

static void split(int64_t clock, int64_t fields[static TIME_FIELDS]) {
  int64_t days = lm_day_of(clock), micros = clock - days * LM_DAY;
  int64_t seconds = micros / LM_SECOND;
  lm_civil date = lm_civil_from_days(days);
  memcpy(fields,
         (int64_t[]){date.year, date.month, date.day, lm_weekday(days), seconds / 3600,
                     seconds / 60 % 60, seconds % 60, micros % LM_SECOND},
         TIME_FIELDS * sizeof *fields);
}

/* A field, in UTC for a time; or else a method. */
static int get(lua_State *L) {
  lm_type type = class_of(L, 1);
  const char *name = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
  for (size_t i = 0; i < (type == LM_DATE ? DATE_FIELDS : TIME_FIELDS); i++) {
    if (strcmp(name, field_names[i]) == 0) {
      int64_t fields[TIME_FIELDS];
      split(check_moment(L, 1, LM_TIME, NULL), fields);
      lua_pushinteger(L, fields[i]);
      return 1;
    }
  }
  lua_rawget(L, lua_upvalueindex(1));
  return 1;
}

/* time:fields(zone?) -> { year, month, day, weekday, hour, minute, second, microsecond } */
static int all_fields(lua_State *L) {
  const lm_zone *zone = lm_check_zone(L, 2);
  int64_t clock = lm_zone_clock(zone, check_moment(L, 1, LM_TIME, zone)), fields[TIME_FIELDS];
  if (!lm_time_in_range(clock))
    return give(L, LM_TIME, clock);
  split(clock, fields);
  lua_createtable(L, 0, TIME_FIELDS);
  for (size_t i = 0; i < TIME_FIELDS; i++) {
    lua_pushinteger(L, fields[i]);
    lua_setfield(L, -2, field_names[i]);
  }
  return 1;
}

void lm_define_date_and_time(lua_State *L) {
  static const luaL_Reg operators[] = {{"__add", add}, {"__sub", subtract}, {"__eq", equal},
                                       {"__lt", less}, {"__le", at_most},   {"__index", get},
                                       {NULL, NULL}};
  static const luaL_Reg of_date[] = {
      {"time", lm_new_time}, {"add_months", add_months}, {NULL, NULL}};
  static const luaL_Reg of_time[] = {{"date", lm_new_date}, {"fields", all_fields}, {NULL, NULL}};
  lm_define_class(L, LM_DATE_CLASS, operators, of_date);
  lm_define_class(L, LM_TIME_CLASS, operators, of_time);
}
