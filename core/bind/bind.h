/* What every binding shares. Each file here is one Lua module, `lm.core.NAME`, whose types are
 * declared in lua/meta/NAME.lua. Slots and rows count from 1 in Lua and from 0 in C. */
#ifndef LM_BIND_H
#define LM_BIND_H

#include "table/step.h"
#include "value/loosen.h"
#include "value/zone.h"

#include <lauxlib.h>
#include <lua.h>

/* Raises `err` as an lm.Error. */
_Noreturn void lm_raise(lua_State *L, const lm_error *err);

/* Raises `err` unless `status` is LM_OK. */
void lm_check(lua_State *L, lm_status status, const lm_error *err);

/* Returns `memory`, or raises if it is NULL. */
__attribute__((returns_nonnull)) void *lm_check_memory(lua_State *L, void *memory);

/* Pushes an owner of nothing yet: a userdata, with one user value, that holds a reference to an
 * lm_shared and drops it on :close(), __close or __gc. Store the object in it next, so that no
 * later error can leak it. The class gets `methods`, which may be NULL, on its first use. */
void **lm_push_owner(lua_State *L, const char *class_name, const luaL_Reg *methods);

/* The object of the owner at `index`, which must still be open. */
void *lm_check_object(lua_State *L, int index, const char *class_name);

/* Pushes a new batch with no columns. */
lm_batch *lm_push_batch(lua_State *L, size_t rows);

/* Pushes an owner for a batch that C is about to make. */
lm_batch **lm_push_batch_owner(lua_State *L);

/* The batch at `index`, with every column spelled. */
lm_batch *lm_check_batch(lua_State *L, int index);

/* The same for a caller that reads no decimal. */
lm_batch *lm_check_unspelled(lua_State *L, int index);

/* Pushes a new, cleared step of `size` bytes for the caller to fill in. */
void *lm_push_step(lua_State *L, size_t size, lm_step_run *run);

/* The same for one that needs fewer than all columns spelled. */
void *lm_push_step_spelling(lua_State *L, size_t size, lm_step_run *run, lm_spelling spelling);

/* The same for an lm_map that reads the slot given as argument 1. */
void *lm_push_map(lua_State *L, size_t size, lm_type type, lm_map_cell *convert);

/* The step given as argument 1, which must be of the kind that `run` runs. */
void *lm_check_step(lua_State *L, lm_step_run *run);

/* Cleared memory that lasts as long as the step. */
void *lm_step_alloc(lua_State *L, lm_step *step, size_t count, size_t size);

/* Gives the step `count` counters, which Lua reads with step:counts(). */
void lm_step_counters(lua_State *L, lm_step *step, size_t count);

/* Reads a slot, or a list of them, and notes that the step needs it. `step` may be NULL for one. */
size_t lm_check_slot(lua_State *L, int index, lm_step *step);
lm_slots lm_check_slots(lua_State *L, int index, lm_step *step);

/* Reads a list of positions that count from 1 into `arena`, counting from 0. */
lm_slots lm_check_slot_list(lua_State *L, int index, lm_arena *arena);

/* Reads a slot that `batch` has. */
size_t lm_check_batch_slot(lua_State *L, int index, const lm_batch *batch);

/* Copies the string at `index` into the step, with a NUL and LM_SLACK after it. */
lm_cell lm_check_text(lua_State *L, int index, lm_step *step);

/* The same for a list of strings. */
lm_cell *lm_check_texts(lua_State *L, int index, lm_step *step, size_t *count);

/* Pushes an array of the strings in the list at `index`, ending in NULL. The list must outlast it.
 */
const char **lm_check_strings(lua_State *L, int index);

size_t lm_check_size(lua_State *L, int index);
lm_type lm_check_type(lua_State *L, int index);

/* A list of names from lm_looseness_names, or nil. */
lm_looseness lm_check_looseness(lua_State *L, int index);

/* As lm_zone_find, but it raises if memory is what is missing. */
const lm_zone *lm_find_zone(lua_State *L, const char *name);

/* A region name, or nil for UTC. */
const lm_zone *lm_check_zone(lua_State *L, int index);

/* The value of field `name` of the table at `index`, as a condition. */
bool lm_flag(lua_State *L, int index, const char *name);

/* Pushes the field `name` of the table at `index`, and returns where it is. */
int lm_field(lua_State *L, int index, const char *name);

#endif
