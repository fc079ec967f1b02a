#include "sql/value.h"

#include "read/floats.h"
#include "value/convert.h"
#include "value/print.h"

#include <stdlib.h>

enum { DATE_SIZE = 10, LONGEST_TIME = 40, SHORT_TEXT = 255, SHORT_DIGITS = 18 };

static const char not_a_number[] = "is not a number";

/* Reads the spellings that SQL has and lm does not: +1, .5, 007 and 1e3. `at` ends in a NUL. */
static const char *read_loosely(const char *at, const char *end, lm_decimal_room *room,
                                lm_cell *out) {
  char digits[LM_MAX_DECIMAL];
  size_t count = 0, whole = SIZE_MAX;
  bool negative = *at == '-';
  for (at += negative || *at == '+'; lm_is_digit(*at) || (*at == '.' && whole == SIZE_MAX); at++) {
    if (*at == '.')
      whole = count;
    else
      digits[count++] = *at;
  }
  int64_t scale = (int64_t)(count - lm_min(whole, count));
  if ((*at | 32) == 'e' && lm_is_digit(at[1 + (at[1] == '-' || at[1] == '+')])) {
    char *rest;
    long exponent = strtol(at + 1, &rest, 10);
    if (exponent > 2L * LM_MAX_DIGITS || exponent < -2L * LM_MAX_DIGITS)
      return lm_too_many_digits;
    scale -= exponent;
    at = rest;
  }
  if (!count || at != end)
    return not_a_number;
  return lm_decimal_spell(lm_decimal_arena(room), negative, lm_text(digits, count), scale, out);
}

const char *lm_sql_read_decimal(lm_cell text, lm_decimal_room *room, lm_cell *out) {
  if (text.size > LM_MAX_DECIMAL)
    return lm_too_many_digits;
  char *end = mempcpy(room->bytes, text.text, text.size);
  *end = '\0';
  *out = lm_plain_number(lm_text_until(room->bytes, end));
  return out->size && out->size <= LM_MAX_DIGITS ? NULL : read_loosely(room->bytes, end, room, out);
}

const char *lm_sql_decimal(sqlite3_value *value, lm_decimal_room *room, lm_cell *out) {
  char spelled[LM_FLOAT_PRINT];
  switch (sqlite3_value_type(value)) {
  case SQLITE_INTEGER:
    *out = lm_text_until(room->bytes,
                         lm_print_fixed(room->bytes, LM_BIGINT, sqlite3_value_int64(value)));
    return NULL;
  case SQLITE_FLOAT:
    return lm_sql_read_decimal(
        lm_text_until(spelled, lm_print_float(spelled, sqlite3_value_double(value), 0)), room, out);
  default:
    return lm_sql_read_decimal(lm_sql_text(value), room, out);
  }
}

bool lm_sql_failed(sqlite3_context *context, sqlite3_value *value, const char *reason) {
  if (!reason)
    return false;
  char *message = value ? sqlite3_mprintf("\"%!.80s\" %s", lm_sql_text(value).text, reason)
                        : sqlite3_mprintf("a result %s", reason);
  if (message)
    sqlite3_result_error(context, message, -1);
  else
    sqlite3_result_error_nomem(context);
  sqlite3_free(message);
  return true;
}

bool lm_sql_argument(sqlite3_context *context, sqlite3_value *value, lm_decimal_room *room,
                     lm_cell *out) {
  return sqlite3_value_type(value) != SQLITE_NULL &&
         !lm_sql_failed(context, value, lm_sql_decimal(value, room, out));
}

bool lm_sql_short_decimal(sqlite3_value *value, lm_scaled *out) {
  const int64_t too_long = INT64_C(1000000000000000000);
  int type = sqlite3_value_type(value);
  if (type == SQLITE_INTEGER) {
    *out = (lm_scaled){sqlite3_value_int64(value), 0};
    return out->units < too_long && out->units > -too_long;
  }
  lm_cell text = type == SQLITE_TEXT ? lm_sql_text(value) : LM_NULL;
  if (!text.size || text.size > SHORT_DIGITS)
    return false;
  const char *first = text.text + (*text.text == '-'), *end = text.text + text.size, *at = first;
  int64_t units = 0;
  while (lm_is_digit(*at))
    units = units * 10 + (*at++ - '0');
  const char *places = at += at > first && *at == '.';
  while (lm_is_digit(*at))
    units = units * 10 + (*at++ - '0');
  *out = (lm_scaled){first > text.text ? -units : units, (int)(at - places)};
  return at == end && at > first;
}

lm_type lm_sql_moment(lm_cell text, const lm_zone *zone, int64_t *out) {
  if (text.size < DATE_SIZE || text.size > LONGEST_TIME)
    return LM_TEXT;
  char copy[LONGEST_TIME + LM_SLACK];
  lm_cell moment, spelled = lm_text(memcpy(copy, text.text, text.size), text.size);
  lm_type type = text.size == DATE_SIZE ? LM_DATE : LM_TIME;
  if (lm_convert(NULL, zone, LM_TEXT, spelled, type, &moment))
    return LM_TEXT;
  *out = moment.number;
  return type;
}

/* Text that ends in a NUL spares SQLite an allocation wherever it is read. */
static void result_text(sqlite3_context *context, lm_cell text, bool may_hold_nul) {
  char ended[SHORT_TEXT + 1];
  if (text.size > SHORT_TEXT || (may_hold_nul && memchr(text.text, 0, text.size))) {
    sqlite3_result_text64(context, text.text, text.size, SQLITE_TRANSIENT, SQLITE_UTF8);
    return;
  }
  *(char *)mempcpy(ended, text.text, text.size) = '\0';
  sqlite3_result_text(context, ended, -1, SQLITE_TRANSIENT);
}

static void result_printed(sqlite3_context *context, lm_type type, lm_cell cell) {
  lm_arena arena = {0};
  if (lm_printed(&arena, type, cell, &cell))
    result_text(context, cell, true);
  else
    sqlite3_result_error_nomem(context);
  lm_arena_free(&arena);
}

void lm_sql_result(sqlite3_context *context, lm_type type, lm_cell cell) {
  char spelled[LM_FIXED_PRINT];
  if (!cell.size && type != LM_CONFLICTS)
    sqlite3_result_null(context);
  else if (type == LM_BIGINT || type == LM_BOOLEAN)
    sqlite3_result_int64(context, cell.number);
  else if (lm_is_fixed(type))
    result_text(context, lm_text_until(spelled, lm_print_fixed(spelled, type, cell.number)), false);
  else if (type >= LM_CONFLICTS)
    result_printed(context, type, cell);
  else
    result_text(context, cell, type != LM_NUMERIC);
}

void lm_sql_result_scaled(sqlite3_context *context, lm_scaled number) {
  lm_decimal_room room;
  lm_cell decimal;
  if (!lm_sql_failed(context, NULL, lm_scaled_spell(lm_decimal_arena(&room), number, &decimal)))
    lm_sql_result(context, LM_NUMERIC, decimal);
}

static int compare_text(lm_cell a, lm_cell b) {
  int order = memcmp(a.text, b.text, lm_min(a.size, b.size));
  return order ? order : (a.size > b.size) - (a.size < b.size);
}

/* How many digits stand before the point of a canonical decimal that is at least 1; else 0. */
static size_t whole_digits(lm_cell text) {
  size_t whole = 0;
  while (whole < text.size && lm_is_digit(text.text[whole]))
    whole++;
  if (!whole || text.text[0] == '0' || whole == text.size)
    return whole && text.text[0] != '0' ? whole : 0;
  size_t at = whole + 1;
  while (at < text.size && lm_is_digit(text.text[at]))
    at++;
  return text.text[whole] == '.' && at == text.size && text.text[at - 1] > '0' ? whole : 0;
}

/* Text that is no number comes last. */
static int compare_decimals(void *unused, int a_size, const void *a_text, int b_size,
                            const void *b_text) {
  (void)unused;
  lm_decimal_room a_room, b_room;
  lm_cell a = lm_text(a_text, (size_t)a_size), b = lm_text(b_text, (size_t)b_size), x, y;
  size_t a_whole = whole_digits(a), b_whole = whole_digits(b);
  if (a_whole && b_whole)
    return a_whole == b_whole ? compare_text(a, b) : a_whole < b_whole ? -1 : 1;
  bool a_other = lm_sql_read_decimal(a, &a_room, &x), b_other = lm_sql_read_decimal(b, &b_room, &y);
  if (a_other || b_other)
    return a_other == b_other ? compare_text(a, b) : a_other - b_other;
  return lm_decimal_compare(x, y);
}

static bool is_printed_time(lm_cell text) {
  return text.size > DATE_SIZE && text.text[DATE_SIZE] == 'T' && text.text[text.size - 1] == 'Z';
}

/* A date equals every time of its day. */
static int compare_moments(void *zone, int a_size, const void *a_text, int b_size,
                           const void *b_text) {
  lm_cell a = lm_text(a_text, (size_t)a_size), b = lm_text(b_text, (size_t)b_size);
  if (a.size == b.size && (a.size == DATE_SIZE || (is_printed_time(a) && is_printed_time(b))))
    return compare_text(a, b);
  int64_t x = 0, y = 0;
  lm_type a_type = lm_sql_moment(a, zone, &x), b_type = lm_sql_moment(b, zone, &y);
  if (a_type == LM_TEXT || b_type == LM_TEXT)
    return compare_text(a, b);
  if (a_type == LM_TIME && b_type == LM_DATE)
    x = lm_zone_day(zone, x);
  if (b_type == LM_TIME && a_type == LM_DATE)
    y = lm_zone_day(zone, y);
  return (x > y) - (x < y);
}

static long double number_of(sqlite3_value *value) {
  return sqlite3_value_type(value) == SQLITE_INTEGER ? (long double)sqlite3_value_int64(value)
                                                     : sqlite3_value_double(value);
}

/* Reading a blob as text would make it text. */
static lm_cell bytes_of(sqlite3_value *value) {
  if (sqlite3_value_type(value) == SQLITE_TEXT)
    return lm_sql_text(value);
  const char *bytes = sqlite3_value_blob(value);
  return bytes ? lm_text(bytes, (size_t)sqlite3_value_bytes(value)) : lm_text("", 0);
}

int lm_sql_compare(lm_type type, sqlite3_value *a, sqlite3_value *b) {
  /* SQLite numbers its types in the order that their values have. */
  int a_kind = sqlite3_value_type(a), b_kind = sqlite3_value_type(b);
  if (a_kind < SQLITE_TEXT && b_kind < SQLITE_TEXT)
    return (number_of(a) > number_of(b)) - (number_of(a) < number_of(b));
  if (a_kind != b_kind)
    return a_kind - b_kind;
  lm_cell x = bytes_of(a), y = bytes_of(b);
  return type == LM_NUMERIC ? compare_decimals(NULL, (int)x.size, x.text, (int)y.size, y.text)
         : type == LM_TIME  ? compare_moments(NULL, (int)x.size, x.text, (int)y.size, y.text)
                            : compare_text(x, y);
}

void lm_sql_declare(sqlite3_str *sql, lm_type type, const char *zone) {
  static const char *const declared[LM_TYPE_COUNT] = {
      [LM_NUMERIC] = ("DECIMAL TEXT COLLATE " LM_DECIMAL_COLLATION),
      [LM_BIGINT] = "BIGINT",
      [LM_DATE] = "DATE TEXT",
      [LM_TIME] = "TIMESTAMP TEXT",
      [LM_BOOLEAN] = "BOOLEAN"};
  sqlite3_str_appendall(sql, declared[type] ? declared[type] : "TEXT");
  if (type == LM_DATE || type == LM_TIME)
    sqlite3_str_appendf(sql, " COLLATE \"" LM_TIME_COLLATION "%w\"", zone);
}

const lm_zone *lm_sql_zone_of(const char *collation) {
  const char *name = collation + strlen(LM_TIME_COLLATION);
  return *name ? lm_zone_find(name) : NULL;
}

static void add_time_collation(void *unused, sqlite3 *connection, int encoding, const char *name) {
  (void)unused;
  (void)encoding;
  if (lm_sql_is_time_collation(name))
    sqlite3_create_collation(connection, name, SQLITE_UTF8, (void *)lm_sql_zone_of(name),
                             compare_moments);
}

int lm_sql_add_collations(sqlite3 *connection) {
  sqlite3_collation_needed(connection, NULL, add_time_collation);
  return sqlite3_create_collation(connection, LM_DECIMAL_COLLATION, SQLITE_UTF8, NULL,
                                  compare_decimals);
}
