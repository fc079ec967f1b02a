/* lm.core.regex: the steps that take a pattern. */
#include "bind/bind.h"

#include "hook/regex.h"

/* groups(pattern) -> count, names | nil, message */
static int groups(lua_State *L) {
  lm_regex *regex = lm_push_step(L, sizeof *regex, lm_replace_run);
  lm_error err;
  if (lm_regex_compile(regex, lm_check_text(L, 1, &regex->step), false, &err) != LM_OK) {
    luaL_pushfail(L);
    lua_pushstring(L, err.message);
    return 2;
  }
  uint32_t count, size;
  PCRE2_SPTR entry; /* Two bytes of number, then the name. */
  pcre2_pattern_info(regex->code, PCRE2_INFO_NAMECOUNT, &count);
  pcre2_pattern_info(regex->code, PCRE2_INFO_NAMEENTRYSIZE, &size);
  pcre2_pattern_info(regex->code, PCRE2_INFO_NAMETABLE, &entry);
  lua_pushinteger(L, regex->groups);
  for (lua_newtable(L); count--; entry += size) {
    lua_pushinteger(L, entry[0] << 8 | entry[1]);
    lua_setfield(L, -2, (const char *)entry + 2);
  }
  return 2;
}

/* (slot, pattern) -> step */
static lm_regex *push_regex(lua_State *L, lm_step_run *run, bool ignore_case) {
  lm_regex *regex = lm_push_step(L, sizeof *regex, run);
  regex->from = lm_check_slot(L, 1, &regex->step);
  lm_cell pattern = lm_check_text(L, 2, &regex->step);
  lm_error err;
  lm_check(L, lm_regex_compile(regex, pattern, ignore_case, &err), &err);
  return regex;
}

/* (slot, pattern, pieces, options) -> step */
static int new_regex(lua_State *L, lm_step_run *run) {
  luaL_checktype(L, 3, LUA_TTABLE);
  luaL_checktype(L, 4, LUA_TTABLE);
  lm_regex *regex = push_regex(L, run, lm_flag(L, 4, "ignore_case"));
  lm_step *step = &regex->step;
  regex->once = lm_flag(L, 4, "once");
  regex->optional = lm_flag(L, 4, "optional");
  regex->piece_count = lua_rawlen(L, 3);
  regex->pieces = lm_step_alloc(L, step, regex->piece_count, sizeof(lm_piece));
  for (size_t i = 0; i < regex->piece_count; i++, lua_pop(L, 1)) {
    if (lua_rawgeti(L, 3, (lua_Integer)i + 1) == LUA_TSTRING)
      regex->pieces[i] = (lm_piece){lm_check_text(L, -1, step), regex->groups + 1};
    else
      regex->pieces[i].group = lm_min(lm_check_size(L, -1), regex->groups + 1);
  }
  return 1;
}

static int new_replace(lua_State *L) {
  return new_regex(L, lm_replace_run);
}

static int new_extract(lua_State *L) {
  return new_regex(L, lm_extract_run);
}

static int new_test(lua_State *L) {
  lm_step *step = &push_regex(L, lm_test_run, false)->step;
  step->spelling = LM_SPELL_NAMED;
  step->is_cellwise = true;
  return 1;
}

int luaopen_lm_core_regex(lua_State *L) {
  static const luaL_Reg functions[] = {{"groups", groups},
                                       {"replace", new_replace},
                                       {"extract", new_extract},
                                       {"test", new_test},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
