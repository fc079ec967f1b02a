#include "fuse/rules.h"

#include "fuse/gap.h"
#include "value/decimal.h"

#include <stdlib.h>

/* The rows that have a value in the column, from `source` alone unless that is null. They last
 * until the next call. */
static lm_rows rows_with_values(lm_court *court, lm_group group, size_t column, lm_cell source) {
  const lm_cell *cells = lm_group_column(group, column).cells;
  lm_rows rows = {
      (void *)lm_buffer_room(&court->rows, (group.end - group.first) * sizeof(uint32_t)), 0};
  for (uint32_t row = group.first; rows.at && row < group.end; row++)
    if (cells[row].size && (!source.size || lm_same_text(lm_group_source(group, row), source)))
      rows.at[rows.count++] = row;
  return rows;
}

/* What counts of a value: equal texts, or equal numbers, are one opinion. */
typedef struct {
  lm_cell text;
  int64_t number;
  uint32_t row, votes;
} opinion;

static bool opinion_of(lm_court *court, lm_group group, size_t column, uint32_t row, opinion *out) {
  const lm_fused_column *rules = &group.fuse->columns[column];
  lm_column from = lm_group_column(group, column);
  lm_cell cell = from.cells[row];
  *out = (opinion){.row = row, .votes = 1};
  if (!lm_is_fixed(from.type))
    return !lm_loosen(court->arena, rules->ignored, cell, &out->text);
  out->number = rules->by_day ? lm_zone_day(group.fuse->zone, cell.number) : cell.number;
  return true;
}

static int compare_opinions(const opinion *a, const opinion *b) {
  return a->number != b->number ? (a->number > b->number ? 1 : -1)
                                : lm_compare(LM_BYTES, a->text, b->text);
}

static int by_row(const void *a, const void *b) {
  uint32_t first = ((const opinion *)a)->row, second = ((const opinion *)b)->row;
  return (first > second) - (first < second);
}

static int by_opinion(const void *a, const void *b) {
  int order = compare_opinions(a, b);
  return order ? order : by_row(a, b);
}

/* Leaves of `rows` the first to hold each opinion, and returns the opinions in that order; or NULL.
 */
static const opinion *count_votes(lm_court *court, lm_group group, size_t column, lm_rows *rows) {
  opinion *all = (void *)lm_buffer_room(&court->votes, rows->count * sizeof *all);
  for (size_t i = 0; i < rows->count; i++)
    if (!all || !opinion_of(court, group, column, rows->at[i], &all[i]))
      return NULL;
  bool sorted = rows->count > 2; /* Two are neighbours already. */
  if (sorted)
    qsort(all, rows->count, sizeof *all, by_opinion);
  size_t count = 0;
  for (size_t i = 0; i < rows->count; i++) {
    if (count && !compare_opinions(&all[count - 1], &all[i]))
      all[count - 1].votes++;
    else
      all[count++] = all[i];
  }
  if (sorted)
    qsort(all, count, sizeof *all, by_row);
  for (rows->count = 0; rows->count < count; rows->count++)
    rows->at[rows->count] = all[rows->count].row;
  return all;
}

static lm_status within_tolerance(lm_court *court, lm_group group, size_t column, bool *within,
                                  lm_error *err) {
  const lm_fused_column *rules = &group.fuse->columns[column];
  lm_column from = lm_group_column(group, column);
  lm_gap gap = {.type = from.type, .by_day = rules->by_day, .zone = group.fuse->zone};
  for (size_t row = group.first; row < group.end; row++)
    lm_gap_widen(&gap, from.cells[row]);
  lm_cell size;
  const char *reason = lm_gap_measure(&gap, court->arena, &size);
  *within = !reason && lm_decimal_compare(size, rules->tolerance) <= 0;
  return reason == lm_out_of_memory ? lm_no_memory(err) : LM_OK;
}

lm_status lm_rules_agree(lm_court *court, lm_group group, size_t column, bool *agree,
                         lm_error *err) {
  const lm_fused_column *rules = &group.fuse->columns[column];
  *agree = rules->is_quiet || rules->is_key;
  if (*agree || !(rules->tolerance.size || rules->ignored || rules->by_day || rules->asks_same))
    return LM_OK;
  if (rules->tolerance.size)
    return within_tolerance(court, group, column, agree, err);
  lm_rows rows = rows_with_values(court, group, column, LM_NULL);
  if (!rows.at || !count_votes(court, group, column, &rows))
    return lm_no_memory(err);
  size_t answer = rows.count == 1;
  if (!answer && rules->asks_same)
    LM_TRY(court->advisor->ask(court->advisor, LM_ASK_SAME, group, column, rows, &answer));
  *agree = answer;
  return LM_OK;
}

static int64_t characters(lm_cell text) {
  int64_t count = 0;
  for (size_t at = 0; at < text.size; at++)
    count += ((uint8_t)text.text[at] & 0xC0) != 0x80;
  return count;
}

/* Text orders as keys do: plain numbers by value, then the rest by bytes. */
static int compare_values(lm_type type, lm_cell a, lm_cell b) {
  lm_cell first = type == LM_TEXT ? lm_plain_number(a) : LM_NULL;
  lm_cell second = type == LM_TEXT ? lm_plain_number(b) : LM_NULL;
  if (first.size && second.size)
    return lm_decimal_compare(first, second);
  return first.size ? -1 : second.size ? 1 : lm_compare(type, a, b);
}

static bool beats(lm_pick pick, lm_type type, lm_cell challenger, lm_cell holder) {
  if (!challenger.size || !holder.size)
    return challenger.size > 0;
  if (pick == LM_PICK_LONGEST)
    return characters(challenger) > characters(holder);
  int order = compare_values(type, challenger, holder);
  return pick == LM_PICK_MIN ? order < 0 : order > 0;
}

static size_t extreme(lm_pick pick, lm_column by, lm_rows rows) {
  size_t best = 0;
  for (size_t i = 1; i < rows.count; i++)
    if (beats(pick, by.type, by.cells[rows.at[i]], by.cells[rows.at[best]]))
      best = i;
  return best;
}

static lm_status pick_among(lm_court *court, lm_group group, size_t column, lm_rows rows,
                            lm_error *err) {
  const lm_fused_column *rules = &group.fuse->columns[column];
  size_t best = 0;
  if (rules->pick == LM_PICK_ADVISED) {
    LM_TRY(court->advisor->ask(court->advisor, LM_ASK_PICK, group, column, rows, &best));
  } else if (rules->pick == LM_PICK_MAJORITY) {
    const opinion *opinions = count_votes(court, group, column, &rows);
    if (!opinions)
      return lm_no_memory(err);
    for (size_t i = 1; i < rows.count; i++)
      best = opinions[i].votes > opinions[best].votes ? i : best;
  } else if (rules->pick != LM_PICK_FIRST && rules->pick != LM_PICK_FOLLOW) {
    size_t by = rules->pick == LM_PICK_NEWEST ? rules->other : column;
    best = extreme(rules->pick, lm_group_column(group, by), rows);
  }
  court->won[column] = rows.at[best];
  return LM_OK;
}

lm_status lm_rules_choose(lm_court *court, lm_group group, size_t column, bool differ,
                          lm_error *err) {
  const lm_fused_column *rules = &group.fuse->columns[column];
  court->won[column] = rules->pick == LM_PICK_FOLLOW ? court->won[rules->other] : LM_NO_ROW;
  if (court->won[column] != LM_NO_ROW)
    return LM_OK;
  lm_rows rows = rows_with_values(court, group, column, rules->preferred);
  if (!rows.count && rules->preferred.size)
    rows = rows_with_values(court, group, column, LM_NULL);
  if (!rows.at)
    return lm_no_memory(err);
  if (rows.count > 1 && (differ || rules->pick == LM_PICK_NEWEST))
    return pick_among(court, group, column, rows, err);
  court->won[column] = rows.count ? rows.at[0] : LM_NO_ROW;
  return LM_OK;
}
