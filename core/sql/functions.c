#include "sql/functions.h"

#include "sql/plain.h"
#include "sql/value.h"
#include "value/convert.h"
#include "value/print.h"
#include "value/sum.h"

static void give(sqlite3_context *context, const char *reason, const lm_cell *decimal) {
  if (!lm_sql_failed(context, NULL, reason))
    lm_sql_result(context, LM_NUMERIC, *decimal);
}

static bool is_zero(lm_cell decimal) {
  return decimal.size == 1 && decimal.text[0] == '0';
}

const char *lm_sql_divide(lm_arena *arena, lm_cell a, lm_cell b, lm_cell *out) {
  bool is_one = b.size == 1 && b.text[0] == '1';
  *out = is_one ? a : LM_NULL;
  return is_one || is_zero(b) ? NULL : lm_decimal_divide(arena, a, b, out);
}

const char *lm_sql_remainder(lm_arena *arena, lm_cell a, lm_cell b, lm_cell *out) {
  char negated[1 + LM_MAX_DECIMAL + LM_SLACK] = "-";
  *out = LM_NULL;
  if (is_zero(b))
    return NULL;
  b = lm_decimal_abs(b);
  if (a.text[0] == '-')
    b = lm_text_until(negated, mempcpy(negated + 1, b.text, b.size));
  return lm_decimal_modulo(arena, a, b, out);
}

typedef struct {
  const char *name;
  int count;
  lm_rounding rounding;
  void (*call)(sqlite3_context *context, int count, sqlite3_value **values);
  lm_decimal_operator *operate;
  lm_type type;
} definition;

/* Applies an operator from left to right. */
static void operate(sqlite3_context *context, int count, sqlite3_value **values) {
  const definition *self = sqlite3_user_data(context);
  lm_decimal_room results[2], room;
  lm_cell result, operand;
  if (!count || !lm_sql_argument(context, values[0], &results[0], &result))
    return;
  for (int i = 1; i < count && result.size; i++) {
    lm_arena *arena = lm_decimal_arena(&results[i % 2]);
    if (!lm_sql_argument(context, values[i], &room, &operand) ||
        lm_sql_failed(context, NULL, self->operate(arena, result, operand, &result)))
      return;
    if (result.size) /* It may be an operand, whose room is used again. */
      result.text = memmove(results[i % 2].bytes, result.text, result.size);
  }
  give(context, NULL, &result);
}

static void compare(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  lm_decimal_room rooms[2];
  lm_cell a, b;
  if (!lm_sql_argument(context, values[0], &rooms[0], &a) ||
      !lm_sql_argument(context, values[1], &rooms[1], &b))
    return;
  int order = lm_decimal_compare(a, b);
  sqlite3_result_int(context, (order > 0) - (order < 0));
}

static void round_decimal(sqlite3_context *context, int count, sqlite3_value **values) {
  const definition *self = sqlite3_user_data(context);
  lm_decimal_room rooms[2];
  lm_cell decimal, result;
  if ((count > 1 && sqlite3_value_type(values[1]) == SQLITE_NULL) ||
      !lm_sql_argument(context, values[0], &rooms[0], &decimal))
    return;
  int64_t places = count > 1 ? sqlite3_value_int64(values[1]) : 0;
  places = places > LM_MAX_DIGITS    ? LM_MAX_DIGITS
           : places < -LM_MAX_DIGITS ? -LM_MAX_DIGITS
                                     : places;
  give(context,
       lm_decimal_round(lm_decimal_arena(&rooms[1]), decimal, (int)places, self->rounding, &result),
       &result);
}

/* SQLite carries on in floats where whole numbers overflow. */
static void to_bigint(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  lm_decimal_room room;
  lm_cell decimal;
  int64_t whole;
  int type = sqlite3_value_type(values[0]);
  if (type == SQLITE_INTEGER || type == SQLITE_NULL)
    sqlite3_result_value(context, values[0]);
  else if (type == SQLITE_TEXT && !lm_sql_decimal(values[0], &room, &decimal) &&
           lm_decimal_to_bigint(decimal, &whole))
    sqlite3_result_int64(context, whole);
  else
    lm_sql_failed(context, NULL, "is too large for a bigint; use CAST(... AS numeric)");
}

/* Text after a dot. Any other value stays as it is. */
static void put_dot(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  if (sqlite3_value_type(values[0]) != SQLITE_TEXT) {
    sqlite3_result_value(context, values[0]);
    return;
  }
  lm_cell text = lm_sql_text(values[0]);
  char *dotted = sqlite3_malloc64((sqlite3_uint64)text.size + 1);
  if (!dotted) {
    sqlite3_result_error_nomem(context);
    return;
  }
  dotted[0] = '.';
  if (text.size)
    memcpy(dotted + 1, text.text, text.size);
  sqlite3_result_text64(context, dotted, (sqlite3_uint64)text.size + 1, sqlite3_free, SQLITE_UTF8);
}

/* The zone that a second argument names, if any. False after a failure. */
static bool zone_of(sqlite3_context *context, sqlite3_value **values, const lm_zone **zone) {
  lm_cell name = lm_sql_text(values[1]);
  if ((*zone = sqlite3_get_auxdata(context, 1)) || !name.size)
    return true;
  if (lm_sql_failed(context, values[1], (*zone = lm_zone_find(name.text)) ? NULL : "is not a zone"))
    return false;
  sqlite3_set_auxdata(context, 1, (void *)*zone, NULL);
  return true;
}

/* Reads text as a value of a fixed size. */
static void read_fixed(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  const definition *self = sqlite3_user_data(context);
  const lm_zone *zone;
  lm_arena arena = {0};
  lm_cell value = lm_sql_text(values[0]);
  if (!value.size || !zone_of(context, values, &zone))
    return;
  if (self->type == LM_BOOLEAN && value.size == 1 && (*value.text | 1) == '1')
    sqlite3_result_int(context, *value.text == '1');
  else if (!(value.text = lm_arena_copy(&arena, value.text, value.size)))
    sqlite3_result_error_nomem(context);
  else if (!lm_sql_failed(context, values[0],
                          lm_convert(&arena, zone, LM_TEXT, value, self->type, &value)))
    lm_sql_result(context, self->type, value);
  lm_arena_free(&arena);
}

/* What a zone's clocks read at a time, to the millisecond that SQLite's date functions keep. */
static void read_clock(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  enum { TO_MILLISECONDS = 23 };
  const lm_zone *zone;
  if (!zone_of(context, values, &zone))
    return;
  int64_t time;
  char spelled[LM_FIXED_PRINT];
  if (lm_sql_moment(lm_sql_text(values[0]), zone, &time) != LM_TIME) {
    sqlite3_result_value(context, values[0]);
    return;
  }
  size_t size = (size_t)(lm_print_fixed(spelled, LM_TIME, lm_zone_clock(zone, time)) - spelled) - 1;
  lm_sql_result(context, LM_TEXT, lm_text(spelled, lm_min(size, TO_MILLISECONDS)));
}

typedef enum { SUM, AVERAGE, PLAIN_SUM, PLAIN_AVERAGE } total_kind;

typedef struct {
  lm_sum sum;
  lm_arena arena;
  int64_t count;
  bool is_inexact; /* It has a float that stands for no short decimal. */
} total;

static total *total_of(sqlite3_context *context) {
  char *bytes = sqlite3_aggregate_context(context, sizeof(total) + _Alignof(total));
  if (!bytes) {
    sqlite3_result_error_nomem(context);
    return NULL;
  }
  return (total *)(void *)(bytes + -(uintptr_t)bytes % _Alignof(total));
}

/* A total's term is one value, or the product of two. Most are short, and need no spelling. */
static bool short_term(int count, sqlite3_value **values, lm_scaled *out) {
  lm_scaled factor = {1, 0};
  if (!lm_sql_short_decimal(values[0], out) ||
      (count > 1 && !lm_sql_short_decimal(values[1], &factor)))
    return false;
  *out = (lm_scaled){out->units * factor.units, out->scale + factor.scale};
  return true;
}

static void add_long_term(sqlite3_context *context, total *self, int count, sqlite3_value **values,
                          int sign) {
  static const char zero[1 + LM_SLACK] = "0";
  lm_decimal_room rooms[4];
  lm_cell term, factor;
  if (!lm_sql_argument(context, values[0], &rooms[0], &term))
    return;
  if (count > 1 &&
      (!lm_sql_argument(context, values[1], &rooms[1], &factor) ||
       lm_sql_failed(context, NULL,
                     lm_decimal_multiply(lm_decimal_arena(&rooms[2]), term, factor, &term))))
    return;
  if (sign < 0 && lm_sql_failed(context, NULL,
                                lm_decimal_subtract(lm_decimal_arena(&rooms[3]), lm_text(zero, 1),
                                                    term, &term)))
    return;
  self->count += sign;
  self->is_inexact |= sqlite3_value_type(values[0]) == SQLITE_FLOAT && !lm_is_plain(term);
  lm_sql_failed(context, NULL, lm_sum_add(&self->sum, &self->arena, LM_NUMERIC, term));
}

static void change_total(sqlite3_context *context, int count, sqlite3_value **values, int sign) {
  total *self = total_of(context);
  lm_scaled term;
  if (self && short_term(count, values, &term)) {
    term.units *= sign;
    self->count += sign;
    lm_sql_failed(context, NULL, lm_sum_add_scaled(&self->sum, &self->arena, term));
  } else if (self) {
    add_long_term(context, self, count, values, sign);
  }
}

static void add_to_total(sqlite3_context *context, int count, sqlite3_value **values) {
  change_total(context, count, values, 1);
}

static void take_from_total(sqlite3_context *context, int count, sqlite3_value **values) {
  change_total(context, count, values, -1);
}

static void give_total(sqlite3_context *context) {
  total_kind kind = *(const total_kind *)sqlite3_user_data(context);
  total *self = total_of(context);
  lm_decimal_room room;
  lm_arena scratch = {0};
  lm_cell sum, count;
  if (self && self->count &&
      !lm_sql_failed(context, NULL, lm_sum_total(&self->sum, &scratch, &sum))) {
    count = lm_text_until(room.bytes, lm_print_fixed(room.bytes, LM_BIGINT, self->count));
    bool averages = kind == AVERAGE || kind == PLAIN_AVERAGE;
    const char *reason = averages ? lm_decimal_divide(&scratch, sum, count, &sum) : NULL;
    if (!reason &&
        (kind == PLAIN_AVERAGE || (kind == PLAIN_SUM && (self->is_inexact || lm_is_plain(sum)))))
      lm_plain_result(context, sum);
    else
      give(context, reason, &sum);
  }
  lm_arena_free(&scratch);
}

static void finish_total(sqlite3_context *context) {
  give_total(context);
  total *self = total_of(context);
  if (self)
    lm_arena_free(&self->arena);
}

static int add_total(sqlite3 *connection, const char *name, int count, total_kind kind) {
  static const total_kind kinds[] = {SUM, AVERAGE, PLAIN_SUM, PLAIN_AVERAGE};
  return sqlite3_create_window_function(connection, name, count, LM_SQL_PURE, (void *)&kinds[kind],
                                        add_to_total, finish_total, give_total, take_from_total,
                                        NULL);
}

int lm_sql_add_functions(sqlite3 *connection) {
  static const definition definitions[] = {
      {"lm_add", -1, .call = operate, .operate = lm_decimal_add},
      {"lm_subtract", -1, .call = operate, .operate = lm_decimal_subtract},
      {"lm_multiply", -1, .call = operate, .operate = lm_decimal_multiply},
      {"lm_divide", -1, .call = operate, .operate = lm_sql_divide},
      {"lm_remainder", -1, .call = operate, .operate = lm_sql_remainder},
      {"lm_compare", 2, .call = compare},
      {"lm_round", 1, .call = round_decimal, .rounding = LM_HALF_UP},
      {"lm_round", 2, .call = round_decimal, .rounding = LM_HALF_UP},
      {"lm_floor", 1, .call = round_decimal, .rounding = LM_FLOOR},
      {"lm_ceiling", 1, .call = round_decimal, .rounding = LM_CEILING},
      {"lm_trunc", 1, .call = round_decimal, .rounding = LM_DOWN},
      {"lm_decimal", 1, .call = operate},
      {"lm_bigint", 1, .call = to_bigint},
      {"lm_dotted", 1, .call = put_dot},
      {"lm_boolean", 2, .call = read_fixed, .type = LM_BOOLEAN},
      {"lm_timestamp", 2, .call = read_fixed, .type = LM_TIME},
      {"lm_clock", 2, .call = read_clock}};
  int result = add_total(connection, "lm_sum", 1, SUM);
  result = result ? result : add_total(connection, "lm_sum", 2, SUM);
  result = result ? result : add_total(connection, "lm_avg", 1, AVERAGE);
  for (size_t i = 0; !result && i < sizeof definitions / sizeof *definitions; i++)
    result =
        sqlite3_create_function(connection, definitions[i].name, definitions[i].count, LM_SQL_PURE,
                                (void *)&definitions[i], definitions[i].call, NULL, NULL);
  return result;
}

int lm_sql_replace_totals(sqlite3 *connection) {
  int result = add_total(connection, "sum", 1, PLAIN_SUM);
  return result ? result : add_total(connection, "avg", 1, PLAIN_AVERAGE);
}
