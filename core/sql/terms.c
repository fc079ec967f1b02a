#include "sql/terms.h"

#include "sql/value.h"

/* How many rows SQLite is told that a join finds for each one, and what finding them costs. */
enum { JOINED_ROWS = 4, PROBE_COST = 10 };

typedef enum { UNFIT, FITS, FITS_BY_DAY } fit;

static unsigned accepted_by(int operation) {
  switch (operation) {
  case SQLITE_INDEX_CONSTRAINT_EQ:
  case SQLITE_INDEX_CONSTRAINT_IS:
    return LM_EQUAL;
  case SQLITE_INDEX_CONSTRAINT_LT:
    return LM_BELOW;
  case SQLITE_INDEX_CONSTRAINT_LE:
    return LM_BELOW | LM_EQUAL;
  case SQLITE_INDEX_CONSTRAINT_GT:
    return LM_ABOVE;
  case SQLITE_INDEX_CONSTRAINT_GE:
    return LM_ABOVE | LM_EQUAL;
  default:
    return 0;
  }
}

static fit read_moment(lm_type type, const lm_term *term, sqlite3_value *value, lm_cell *out) {
  *out = lm_number(0);
  lm_type given = lm_sql_moment(lm_sql_text(value), term->zone, &out->number);
  if (given == LM_TIME && type == LM_DATE)
    out->number = lm_zone_day(term->zone, out->number);
  return given == LM_TEXT ? UNFIT : given == LM_DATE && type == LM_TIME ? FITS_BY_DAY : FITS;
}

/* Reads a value that is not null as a cell of `type`. Text has no slack, and may lie in `room`. */
static fit read_value(lm_type type, const lm_term *term, sqlite3_value *value,
                      lm_decimal_room *room, lm_cell *out) {
  int given = sqlite3_value_type(value);
  if (given == SQLITE_BLOB)
    return UNFIT;
  if (type == LM_DATE || type == LM_TIME)
    return read_moment(type, term, value, out);
  if (type == LM_TEXT) {
    *out = lm_sql_text(value);
    return out->size && (given == SQLITE_TEXT || term->accepted == LM_EQUAL) ? FITS : UNFIT;
  }
  lm_cell decimal;
  if (lm_sql_decimal(value, room, &decimal))
    return UNFIT;
  *out = type == LM_NUMERIC ? decimal : lm_number(0);
  return type == LM_NUMERIC || lm_decimal_to_bigint(decimal, &out->number) ? FITS : UNFIT;
}

static bool is_own_collation(lm_type type, const char *collation) {
  if (type == LM_DATE || type == LM_TIME)
    return lm_sql_is_time_collation(collation);
  if (type == LM_NUMERIC || type == LM_TEXT)
    return sqlite3_stricmp(collation, type == LM_TEXT ? "BINARY" : LM_DECIMAL_COLLATION) == 0;
  return lm_is_fixed(type);
}

/* False if a scan cannot make the comparison. *settles is whether SQLite need not make it again. */
static bool make_term(const lm_sql_table *table, sqlite3_index_info *offer, int i, lm_term *term,
                      bool *settles) {
  const struct sqlite3_index_constraint *offered = &offer->aConstraint[i];
  *term = (lm_term){(size_t)offered->iColumn, accepted_by(offered->op),
                    offered->op == SQLITE_INDEX_CONSTRAINT_IS, table->zone};
  if (!offered->usable || offered->iColumn < 0 || !term->accepted)
    return false;
  lm_type type = table->columns[term->column].type;
  /* A row would come once for each value of an IN that its day equals. */
  if ((type == LM_DATE || type == LM_TIME) && sqlite3_vtab_in(offer, i, -1))
    return false;
  const char *collation = sqlite3_vtab_collation(offer, i);
  bool own = is_own_collation(type, collation);
  if (own && lm_sql_is_time_collation(collation))
    term->zone = lm_sql_zone_of(collation);
  sqlite3_value *constant;
  lm_decimal_room room;
  lm_cell cell;
  *settles = own && sqlite3_vtab_rhs_value(offer, i, &constant) == SQLITE_OK &&
             sqlite3_value_type(constant) != SQLITE_NULL &&
             read_value(type, term, constant, &room, &cell) != UNFIT;
  /* Equal spellings are equal values. */
  return own || (type != LM_CONFLICTS && type < LM_LIST && term->accepted == LM_EQUAL &&
                 sqlite3_stricmp(collation, "BINARY") == 0);
}

static bool choose_rowid(sqlite3_index_info *offer) {
  for (int i = 0; i < offer->nConstraint; i++) {
    const struct sqlite3_index_constraint *offered = &offer->aConstraint[i];
    if (offered->usable && offered->iColumn < 0 && offered->op == SQLITE_INDEX_CONSTRAINT_EQ) {
      offer->aConstraintUsage[i].argvIndex = 1;
      offer->estimatedRows = 1;
      offer->estimatedCost = PROBE_COST + JOINED_ROWS;
      return true;
    }
  }
  return false;
}

void lm_terms_choose(const lm_sql_table *table, sqlite3_index_info *offer, lm_plan *plan) {
  if ((plan->by_rowid = choose_rowid(offer)))
    return;
  double all = (double)table->estimate + 1, rows = all;
  bool joins = false;
  for (int i = 0; i < offer->nConstraint && plan->count < LM_MAX_TERMS; i++) {
    lm_term term;
    bool settles;
    if (!make_term(table, offer, i, &term, &settles))
      continue;
    plan->terms[plan->count++] = term;
    offer->aConstraintUsage[i].argvIndex = (int)plan->count;
    offer->aConstraintUsage[i].omit = settles;
    joins |= term.accepted == LM_EQUAL && !settles;
    rows /= 2;
  }
  bool keyed = lm_plan_has_key(table, plan, ~0U);
  if (keyed || joins)
    rows = keyed ? 1 : JOINED_ROWS / (double)plan->count;
  offer->estimatedRows = (sqlite3_int64)rows + 1;
  offer->estimatedCost = PROBE_COST + rows + (keyed || joins ? 0 : all);
}

lm_status lm_terms_bind(lm_scan_cursor *scan, sqlite3_value **values, lm_arena *arena,
                        bool *possible, lm_error *err) {
  scan->given = scan->by_day = 0;
  *possible = true;
  for (size_t i = 0; i < scan->plan->count && *possible; i++) {
    const lm_term *term = &scan->plan->terms[i];
    lm_type type = scan->table->columns[term->column].type;
    lm_cell *cell = &scan->values[i];
    lm_decimal_room room;
    bool is_null = sqlite3_value_type(values[i]) == SQLITE_NULL;
    *cell = LM_NULL;
    fit how = is_null ? FITS : read_value(type, term, values[i], &room, cell);
    *possible = is_null ? term->nulls_meet : how != UNFIT || term->accepted != LM_EQUAL;
    if (how == UNFIT)
      continue;
    if (!is_null && !lm_is_fixed(type) &&
        !(cell->text = lm_arena_copy(arena, cell->text, cell->size)))
      return lm_no_memory(err);
    scan->given |= 1U << i;
    scan->by_day |= (unsigned)(how == FITS_BY_DAY) << i;
  }
  return LM_OK;
}
