#include "report/report.h"

#include "key/fold.h"
#include "report/totals.h"
#include "value/arithmetic.h"
#include "value/conflicts.h"
#include "value/text.h"

enum { SUM_COLUMN, SUM_SOURCE, SUM_PART, SUM_AMOUNT, SUM_WIDTH };

typedef struct {
  const lm_report *report;
  const lm_column *in;
  lm_arena *arena;
  lm_groups groups;
  lm_cell *conflicts; /* Of each group, without those of the columns already counted. */
  size_t *counts;
  lm_totals *totals;
  lm_buffer sums[SUM_WIDTH]; /* Of cells. */
} reading;

/* False unless every key has source rows and then one row of the entity. */
static bool find_groups(reading *work, size_t rows) {
  lm_groups *groups = &work->groups;
  const lm_cell *keys = work->in[LM_REPORT_KEY].cells;
  groups->starts[0] = 0;
  for (uint32_t row = 0; row < rows; row++) {
    if (lm_source_of(groups, row) < work->report->source_count)
      continue;
    uint32_t start = groups->starts[groups->count];
    if (start == row || !lm_same_text(keys[start], keys[row]))
      return false;
    work->conflicts[groups->count] = work->in[LM_REPORT_CONFLICTS].cells[row];
    groups->starts[++groups->count] = row + 1;
  }
  return groups->starts[groups->count] == rows;
}

static void count_key(const reading *work, size_t group) {
  const lm_groups *groups = &work->groups;
  size_t start = groups->starts[group], end = lm_fused_row(groups, group), sources = 0;
  size_t *by_source = work->counts + LM_ENTITY_COUNTERS;
  size_t *first = by_source + lm_source_of(groups, start) * LM_SOURCE_COUNTERS;
  if ((uint8_t)work->in[LM_REPORT_KEY].cells[start].text[0] == LM_KEYLESS) {
    first[LM_SOURCE_KEYLESS]++;
    work->counts[LM_ROWS_OPEN]++;
    return;
  }
  for (size_t row = start; row < end; row++) {
    bool is_last = lm_source_of(groups, row) != lm_source_of(groups, row + 1);
    by_source[lm_source_of(groups, row) * LM_SOURCE_COUNTERS + LM_SOURCE_KEYS] += is_last;
    sources += is_last;
  }
  bool in_all = sources == work->report->source_count;
  first[LM_SOURCE_ONLY] += sources == 1;
  work->counts[LM_KEYS_IN_ALL] += in_all;
  work->counts[LM_ROWS_OPEN] += !in_all || end - start > sources || work->conflicts[group].size ||
                                work->in[LM_REPORT_FAILED].cells[end].size;
}

/* Takes a column's entries off the front of `*conflicts`, and says whether there were any. */
static bool take_conflict(lm_cell *conflicts, lm_cell name) {
  bool found = false;
  lm_cell rest = *conflicts;
  for (lm_conflict entry; lm_conflict_next(&rest, &entry) && lm_same_text(entry.column, name);) {
    *conflicts = rest;
    found = true;
  }
  return found;
}

static void count_agreement(const reading *work, const lm_reported_column *reported,
                            lm_column column, size_t *counts) {
  const lm_groups *groups = &work->groups;
  const lm_zone *zone = work->report->zone;
  for (size_t group = 0; group < groups->count; group++) {
    lm_cell first = LM_NULL;
    bool compared = false, equal = true;
    for (size_t row = groups->starts[group], end = lm_fused_row(groups, group); row < end; row++) {
      lm_cell cell = column.cells[row];
      if (!first.size) {
        first = cell;
      } else if (cell.size) {
        compared = true;
        equal &= reported->by_day
                     ? lm_zone_day(zone, cell.number) == lm_zone_day(zone, first.number)
                     : lm_same(column.type, cell, first);
      }
    }
    groups->disputed[group] = take_conflict(&work->conflicts[group], reported->name);
    if (groups->disputed[group])
      counts[LM_CELLS_DISPUTED]++;
    else
      counts[equal ? LM_CELLS_EQUAL : LM_CELLS_ACCEPTED] += compared;
  }
}

static const char *list_sum(reading *work, size_t column, size_t source, size_t part) {
  lm_cell own, base,
      row[SUM_WIDTH] = {lm_number((int64_t)column + 1), lm_number((int64_t)source + 1),
                        lm_number((int64_t)part + 1)};
  const char *reason = lm_sum_total(&work->totals[source].own[part], work->arena, &own);
  reason = reason ? reason : lm_sum_total(&work->totals[source].base[part], work->arena, &base);
  if (reason || lm_same_text(own, base))
    return reason;
  reason = lm_decimal_subtract(work->arena, own, base, &row[SUM_AMOUNT]);
  for (size_t i = 0; i < SUM_WIDTH; i++)
    lm_append(&work->sums[i], &row[i], sizeof row[i]);
  return reason;
}

static lm_status total(reading *work, size_t number, lm_column column, lm_error *err) {
  const lm_reported_column *reported = &work->report->columns[number];
  lm_slots holders = reported->holders;
  memset(work->totals, 0, work->report->source_count * sizeof *work->totals);
  const char *reason =
      lm_add_totals(work->totals, holders.at, holders.count, &work->groups, column, work->arena);
  for (size_t i = 0; i < holders.count; i++)
    for (size_t part = 0; part < LM_PART_COUNT && !reason; part++)
      reason = list_sum(work, number, holders.at[i], part);
  if (reason == lm_out_of_memory)
    return lm_no_memory(err);
  return reason ? lm_fail(err, LM_EINPUT, "%s: the total of %s %s", work->report->entity.text,
                          reported->name.text, reason)
                : LM_OK;
}

static lm_status give_sums(const reading *work, lm_batch *batch, lm_error *err) {
  lm_batch_restart(batch, work->sums[0].size / sizeof(lm_cell));
  for (size_t i = 0; i < SUM_WIDTH; i++) {
    if (work->sums[i].failed)
      return lm_no_memory(err);
    const lm_cell *cells = (const lm_cell *)(const void *)work->sums[i].bytes;
    LM_TRY(
        lm_batch_share(batch, (lm_column){i == SUM_AMOUNT ? LM_NUMERIC : LM_BIGINT, cells}, err));
  }
  return LM_OK;
}

static bool prepare(reading *work, size_t rows) {
  lm_groups *groups = &work->groups;
  groups->sources = work->in[LM_REPORT_SOURCE].cells;
  groups->starts = lm_alloc(work->arena, rows + 1, sizeof *groups->starts);
  groups->disputed = lm_alloc(work->arena, rows + 1, sizeof *groups->disputed);
  work->conflicts = lm_alloc(work->arena, rows + 1, sizeof *work->conflicts);
  work->counts = lm_alloc_zeros(work->arena, work->report->step.count_size, sizeof *work->counts);
  work->totals = lm_alloc(work->arena, work->report->source_count, sizeof *work->totals);
  for (size_t i = 0; i < SUM_WIDTH; i++)
    work->sums[i].arena = work->arena;
  return groups->starts && groups->disputed && work->conflicts && work->counts && work->totals;
}

lm_status lm_report_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_report *report = (const lm_report *)step;
  reading work = {.report = report, .in = batch->columns, .arena = lm_batch_arena(batch)};
  if (!prepare(&work, batch->rows))
    return lm_no_memory(err);
  if (!find_groups(&work, batch->rows))
    return lm_fail(err, LM_EIO, "%s does not have the keys of its sources; run lm check",
                   report->entity.text);
  for (size_t group = 0; group < work.groups.count; group++)
    count_key(&work, group);
  size_t *counts = work.counts + LM_ENTITY_COUNTERS + report->source_count * LM_SOURCE_COUNTERS;
  for (size_t i = 0; i < report->column_count; i++) {
    lm_column column = work.in[LM_REPORT_COLUMNS + i];
    count_agreement(&work, &report->columns[i], column, counts + i * LM_COLUMN_COUNTERS);
    if (report->columns[i].holders.count)
      LM_TRY(total(&work, i, column, err));
  }
  for (size_t i = 0; i < step->count_size; i++)
    lm_step_count(step, i, work.counts[i]);
  return give_sums(&work, batch, err);
}
