#include "parse/steps.h"

#include "parse/number.h"
#include "value/decimal.h"
#include "value/text.h"

/* `values` holds what each reading gave, or null where it does not fit. */
static int64_t verdict_of(lm_type type, const lm_cell *values, size_t count) {
  int64_t verdict = 0;
  for (size_t i = 0; i < count; i++) {
    if (!values[i].size)
      continue;
    verdict |= 1 << i;
    for (size_t j = 0; j < i; j++)
      if (values[j].size && !lm_same(type, values[i], values[j]))
        verdict |= 1 << (LM_DIFFERS + i + j - 1);
  }
  return verdict;
}

lm_status lm_parse_dates_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_parse_dates *parse = (const lm_parse_dates *)step;
  const lm_cell *texts = batch->columns[parse->map.from].cells;
  lm_cell *cells = lm_batch_add(batch, parse->map.type);
  if (!cells)
    return lm_no_memory(err);
  lm_date_reader reader;
  lm_date_reader_start(&reader, parse->readings);
  lm_type type = parse->map.type;
  for (size_t row = 0, rows = batch->rows, alike = 0; row < rows; row++) {
    const lm_date_shape *before = reader.last;
    cells[row] = LM_NULL;
    const char *reason =
        texts[row].size ? lm_date_read(&reader, texts[row], type, &cells[row]) : NULL;
    if (reason)
      LM_TRY(lm_batch_fault(batch, row, parse->map.from, reason, err));
    /* Three cells of one shape are likely a column of fixed width. */
    alike = reader.last == before ? alike + 1 : 0;
    if (alike >= 2)
      row += lm_date_read_alike(&reader, &texts[row + 1], rows - row - 1, type, &cells[row + 1]);
  }
  return LM_OK;
}

static int64_t judge_date(lm_date_reader *readers, size_t count, lm_cell text) {
  if (lm_date_read_by_all(readers, count, text))
    return ((1 << count) - 1) | readers->had_time << LM_HAS_TIME;
  lm_cell values[LM_MAX_READINGS] = {0};
  bool has_time = false;
  for (size_t i = 0; i < count; i++) {
    lm_date_read(&readers[i], text, LM_TIME, &values[i]);
    has_time |= values[i].size && readers[i].had_time;
  }
  return verdict_of(LM_TIME, values, count) | has_time << LM_HAS_TIME;
}

lm_status lm_judge_dates_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_parse_dates *judge = (const lm_parse_dates *)step;
  const lm_cell *texts = batch->columns[judge->map.from].cells;
  lm_cell *verdicts = lm_batch_add(batch, LM_BIGINT);
  if (!verdicts)
    return lm_no_memory(err);
  lm_date_reader readers[LM_MAX_READINGS];
  for (size_t i = 0; i < judge->count; i++)
    lm_date_reader_start(&readers[i], &judge->readings[i]);
  for (size_t row = 0; row < batch->rows; row++) {
    verdicts[row] =
        texts[row].size ? lm_number(judge_date(readers, judge->count, texts[row])) : LM_NULL;
  }
  return LM_OK;
}

static bool is_whole(lm_cell decimal) {
  return !memchr(decimal.text, '.', decimal.size);
}

static const char stored_or_grouped[] =
    "may be a stored number or text with thousands, for the column has both; store all as numbers";

/* With stored_or_grouped, *out is the value that the text would have. */
static const char *read_number(const lm_parse_numbers *parse, lm_arena *arena, lm_cell cell,
                               char separator, lm_cell *out) {
  if (separator == '.' || parse->stored == LM_NONE_STORED || !lm_has_plain_mantissa(cell))
    return lm_number_read(arena, cell, separator, out);
  if (parse->stored == LM_STORED_OR_GROUPED && lm_may_be_grouped(cell) &&
      !lm_number_read(arena, cell, separator, out))
    return stored_or_grouped;
  return lm_number_read(arena, cell, '.', out);
}

const char *lm_parse_number_cell(const lm_map *map, lm_arena *arena, lm_type from, lm_cell cell,
                                 lm_cell *out) {
  (void)from;
  const lm_parse_numbers *parse = (const lm_parse_numbers *)map;
  const char *reason = read_number(parse, arena, cell, parse->separator, out);
  if (reason)
    *out = LM_NULL;
  if (reason || !parse->whole || !out->size)
    return reason == lm_not_a_number ? parse->mismatch : reason;
  lm_cell decimal = *out;
  *out = lm_number(0);
  if (lm_decimal_to_bigint(decimal, &out->number))
    return NULL;
  return is_whole(decimal) ? "is too large for a bigint; leave out whole = true"
                           : "is not a whole number";
}

const char *lm_judge_number_cell(const lm_map *map, lm_arena *arena, lm_type from, lm_cell cell,
                                 lm_cell *out) {
  (void)from;
  const lm_parse_numbers *judge = (const lm_parse_numbers *)map;
  lm_cell values[2];
  int64_t whole;
  if (lm_plain_number(cell).size == cell.size && lm_decimal_to_bigint(cell, &whole)) {
    *out = lm_number(3);
    return NULL;
  }
  for (size_t i = 0; i < 2; i++)
    if (read_number(judge, arena, cell, ".,"[i], &values[i]) == lm_out_of_memory)
      return lm_out_of_memory;
  /* Among whole numbers 1,250 can only be 1250. A 2,5 is bad, but still tells the separator. */
  if (judge->whole && values[0].size && values[1].size &&
      is_whole(values[0]) != is_whole(values[1]))
    values[is_whole(values[0])] = LM_NULL;
  *out = lm_number(verdict_of(LM_NUMERIC, values, 2));
  return NULL;
}
