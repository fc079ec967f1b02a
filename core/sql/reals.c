#include "sql/reals.h"

#include "read/floats.h"
#include "sql/rounding.h"
#include "sql/value.h"
#include "value/text.h"

#include <float.h>
#include <math.h>

static const char no_float[] = "is out of the range of a float";

#define OF_ONE(name, formula)                                                                      \
  static double name(double x) {                                                                   \
    return formula;                                                                                \
  }
#define OF_TWO(name, formula)                                                                      \
  static double name(double x, double y) {                                                         \
    return formula;                                                                                \
  }

OF_ONE(root, x >= 0 ? sqrt(x) : NAN)
OF_ONE(natural_log, x > 0 ? log(x) : NAN)
OF_ONE(binary_log, x > 0 ? log2(x) : NAN)
OF_ONE(common_log, x > 0 ? log10(x) : NAN)
OF_ONE(degrees, 180 / M_PI * x)
OF_ONE(radians, M_PI / 180 * x)
OF_TWO(log_to_base, x > 1 && y > 0 ? log(y) / log(x) : NAN)
OF_TWO(power, y == 2 ? x * x : isnan(x) || isnan(y) || (x == 0 && y < 0) ? NAN : pow(x, y))
OF_TWO(add, x + y)
OF_TWO(subtract, x - y)
OF_TWO(multiply, (x * y))
OF_TWO(divide, y != 0 ? x / y : NAN)

static const lm_real_function functions[] = {
    {"sqrt", .of_one = root},       {"exp", .of_one = exp},         {"ln", .of_one = natural_log},
    {"log", .of_one = common_log},  {"log2", .of_one = binary_log}, {"log10", .of_one = common_log},
    {"degrees", .of_one = degrees}, {"radians", .of_one = radians}, {"sin", .of_one = sin},
    {"cos", .of_one = cos},         {"tan", .of_one = tan},         {"asin", .of_one = asin},
    {"acos", .of_one = acos},       {"atan", .of_one = atan},       {"sinh", .of_one = sinh},
    {"cosh", .of_one = cosh},       {"tanh", .of_one = tanh},       {"asinh", .of_one = asinh},
    {"acosh", .of_one = acosh},     {"atanh", .of_one = atanh},     {"log", .of_two = log_to_base},
    {"pow", .of_two = power},       {"power", .of_two = power},     {"atan2", .of_two = atan2},
    {"+", .of_two = add},           {"-", .of_two = subtract},      {"*", .of_two = multiply},
    {"/", .of_two = divide},
};
enum { FUNCTIONS = sizeof functions / sizeof *functions };

static size_t count_of(const lm_real_function *function) {
  return function->of_two ? 2 : 1;
}

const lm_real_function *lm_real_function_named(const char *name, size_t count) {
  for (const lm_real_function *one = functions; one < functions + FUNCTIONS; one++)
    if (!strcmp(one->name, name) && count_of(one) == count)
      return one;
  return NULL;
}

static inline int64_t bits_of(double value) {
  int64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static inline double float_of(int64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static bool read_units(lm_arena *arena, lm_column column, size_t rows, double *out) {
  lm_units units;
  if (!lm_units_read(arena, column.type, column.cells, rows, &units))
    return false;
  const uint64_t exact = UINT64_C(1) << DBL_MANT_DIG;
  uint64_t sizes = 0;
  double one = (double)lm_powers[units.scale];
  for (size_t row = 0, read = units.stride ? rows : 1; row < read; row++) {
    lm_cell own = units.cells[row];
    sizes |= (uint64_t)own.number + exact;
    out[row] = float_of(lm_number_or(
        (lm_cell){.number = bits_of((double)own.number / one), .size = own.size}, bits_of(NAN)));
  }
  for (size_t row = 1; !units.stride && row < rows; row++)
    out[row] = out[0];
  /* The quotient of two exact floats is the nearest one. */
  return sizes < 2 * exact;
}

static lm_status read_operand(const lm_real *self, size_t place, lm_batch *batch, double *out,
                              lm_error *err) {
  size_t slot = self->slots.at[place], rows = batch->rows;
  if (self->takes_float[place]) {
    const lm_cell *floats = batch->columns[slot].cells;
    for (size_t row = 0; row < rows; row++)
      out[row] = float_of(floats[row].number);
    return LM_OK;
  }
  if (read_units(lm_batch_arena(batch), batch->columns[slot], rows, out))
    return LM_OK;
  LM_TRY(lm_batch_spell(batch, lm_slot_bit(slot), err));
  for (size_t row = 0; row < rows; row++) {
    lm_cell decimal = batch->columns[slot].cells[row];
    out[row] = NAN;
    if (decimal.size && !lm_read_float(decimal.text, decimal.size, &out[row]))
      return lm_fail(err, LM_EINPUT, "sql: a number %s", no_float);
  }
  return LM_OK;
}

static lm_status add_floats(lm_batch *batch, const double *results, lm_error *err) {
  lm_cell *cells = lm_batch_add(batch, LM_BIGINT);
  if (!cells)
    return lm_no_memory(err);
  for (size_t row = 0, rows = batch->rows; row < rows; row++)
    cells[row] = lm_number(bits_of(results[row]));
  return LM_OK;
}

static lm_status add_figures(lm_batch *batch, const double *results, lm_error *err) {
  size_t rows = batch->rows;
  lm_cell *cells = lm_batch_add(batch, LM_FIGURES);
  lm_scaled *numbers = lm_alloc(lm_batch_arena(batch), rows, sizeof *numbers);
  if (!cells || !numbers)
    return lm_no_memory(err);
  return lm_round_floats(results, rows, numbers, cells)
             ? LM_OK
             : lm_fail(err, LM_EINPUT, "sql: a result %s", no_float);
}

lm_status lm_real_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_real *self = (const lm_real *)step;
  const lm_real_function function = *self->function;
  size_t rows = batch->rows;
  double *x = lm_alloc(lm_batch_arena(batch), self->slots.count * rows, sizeof *x);
  if (!x)
    return lm_no_memory(err);
  for (size_t place = 0; place < self->slots.count; place++)
    LM_TRY(read_operand(self, place, batch, x + place * rows, err));
  for (size_t row = 0; function.of_one && row < rows; row++)
    x[row] = function.of_one(x[row]);
  for (size_t row = 0; function.of_two && row < rows; row++)
    x[row] = function.of_two(x[row], x[rows + row]);
  return (self->gives_float ? add_floats : add_figures)(batch, x, err);
}

/* False for null, and after a failure. */
static bool read_argument(sqlite3_context *context, sqlite3_value *value, double *out) {
  if (sqlite3_value_type(value) == SQLITE_FLOAT) {
    *out = sqlite3_value_double(value);
    return true;
  }
  lm_decimal_room room;
  lm_cell decimal;
  return lm_sql_argument(context, value, &room, &decimal) &&
         !lm_sql_failed(context, value,
                        lm_read_float(decimal.text, decimal.size, out) ? NULL : no_float);
}

/* SQLite makes NaN null. */
static void call_function(sqlite3_context *context, int count, sqlite3_value **values) {
  const lm_real_function *function = sqlite3_user_data(context);
  double x, y = 0;
  if (read_argument(context, values[0], &x) && (count < 2 || read_argument(context, values[1], &y)))
    sqlite3_result_double(context, count < 2 ? function->of_one(x) : function->of_two(x, y));
}

static void give_decimal(sqlite3_context *context, int count, sqlite3_value **values) {
  (void)count;
  if (sqlite3_value_type(values[0]) == SQLITE_NULL)
    return;
  lm_scaled number;
  lm_cell cell;
  if (lm_round_floats((double[LM_FLOAT_LANES]){sqlite3_value_double(values[0])}, 1, &number, &cell))
    lm_sql_result_scaled(context, number);
  else
    lm_sql_failed(context, NULL, no_float);
}

int lm_sql_add_reals(sqlite3 *connection) {
  int result = sqlite3_create_function(connection, "lm_real", 1, LM_SQL_PURE, NULL, give_decimal,
                                       NULL, NULL);
  for (const lm_real_function *one = functions; !result && one < functions + FUNCTIONS; one++) {
    char name[32];
    sqlite3_snprintf(sizeof name, name, "lm_real %s", one->name);
    result = sqlite3_create_function(connection, name, (int)count_of(one), LM_SQL_PURE, (void *)one,
                                     call_function, NULL, NULL);
  }
  return result;
}
