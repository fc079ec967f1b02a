#include "sql/sliding.h"

#include "sql/value.h"

typedef struct candidate {
  struct candidate *earlier, *later;
  sqlite3_value *value;
  int64_t place;
} candidate;

/* The values that no later one beats, so that the best is the first. Rows leave as they entered. */
typedef struct {
  candidate *first, *last;
  int64_t entered, left;
} frame;

static frame *frame_of(sqlite3_context *context) {
  frame *self = sqlite3_aggregate_context(context, sizeof *self);
  if (!self)
    sqlite3_result_error_nomem(context);
  return self;
}

static void drop(frame *self, candidate *one) {
  *(one == self->first ? &self->first : &one->earlier->later) = one->later;
  *(one == self->last ? &self->last : &one->later->earlier) = one->earlier;
  sqlite3_value_free(one->value);
  sqlite3_free(one);
}

static lm_type type_named(const char *name) {
  return strcmp(name, "numeric") == 0     ? LM_NUMERIC
         : strcmp(name, "timestamp") == 0 ? LM_TIME
                                          : LM_TEXT;
}

static void enter(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  frame *self = frame_of(context);
  if (!self || self->entered++ < self->left || sqlite3_value_type(values[0]) == SQLITE_NULL)
    return;
  bool is_max = *(const bool *)sqlite3_user_data(context);
  lm_type type = type_named(lm_sql_text(values[1]).text);
  while (self->last) {
    int order = lm_sql_compare(type, values[0], self->last->value);
    if (is_max ? order < 0 : order > 0)
      break;
    drop(self, self->last);
  }
  candidate *one = sqlite3_malloc(sizeof *one);
  sqlite3_value *value = one ? sqlite3_value_dup(values[0]) : NULL;
  if (!value) {
    sqlite3_free(one);
    sqlite3_result_error_nomem(context);
    return;
  }
  *one = (candidate){.earlier = self->last, .value = value, .place = self->entered};
  *(self->last ? &self->last->later : &self->first) = one;
  self->last = one;
}

static void leave(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count, (void)values;
  frame *self = frame_of(context);
  if (!self)
    return;
  self->left++;
  if (self->first && self->first->place == self->left)
    drop(self, self->first);
}

static void give(sqlite3_context *context) {
  const frame *self = sqlite3_aggregate_context(context, 0);
  if (self && self->first)
    sqlite3_result_value(context, self->first->value);
}

static void finish(sqlite3_context *context) {
  give(context);
  for (frame *self = sqlite3_aggregate_context(context, 0); self && self->first;)
    drop(self, self->first);
}

static int add(sqlite3 *connection, const char *name, const bool *is_max) {
  return sqlite3_create_window_function(connection, name, 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                        (void *)is_max, enter, finish, give, leave, NULL);
}

int lm_sliding_add_functions(sqlite3 *connection) {
  static const bool no = false, yes = true;
  int result = add(connection, "lm_sliding_min", &no);
  return result ? result : add(connection, "lm_sliding_max", &yes);
}
