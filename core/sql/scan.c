#include "sql/scan.h"

#include <xxhash.h>

void lm_scan_unload(lm_scan_cursor *scan) {
  for (size_t column = 0; column < scan->table->width; column++) {
    lm_release(scan->columns[column]);
    scan->columns[column] = NULL;
  }
}

static lm_status load(lm_scan_cursor *scan, size_t column, lm_batch **out, lm_error *err) {
  lm_status status =
      lm_source_read(scan->table, &scan->table->chunks[scan->chunk], column, out, err);
  if (status) {
    lm_release(*out);
    *out = NULL;
  }
  return status;
}

lm_status lm_scan_cells(lm_scan_cursor *scan, size_t column, const lm_cell **out, lm_error *err) {
  lm_sql_table *table = scan->table;
  lm_sql_chunk *chunk = &table->chunks[scan->chunk];
  if (scan->keeps && !chunk->columns &&
      !(chunk->columns =
            lm_alloc_zeros(&table->source->snapshot, table->width, sizeof(lm_batch *))))
    return lm_no_memory(err);
  if (!scan->keeps && scan->loaded != scan->chunk) {
    lm_scan_unload(scan);
    scan->loaded = scan->chunk;
  }
  lm_batch **batch = &(scan->keeps ? chunk->columns : scan->columns)[column];
  if (!*batch)
    LM_TRY(load(scan, column, batch, err));
  *out = (*batch)->columns[(*batch)->width - 1].cells;
  return LM_OK;
}

static unsigned equalities(const lm_plan *plan) {
  unsigned terms = 0;
  for (size_t i = 0; i < plan->count; i++)
    terms |= (unsigned)(plan->terms[i].accepted == LM_EQUAL) << i;
  return terms;
}

/* The equality on a column among `terms`, or LM_NO_SLOT. */
static size_t equality_on(const lm_plan *plan, unsigned terms, size_t column) {
  for (size_t i = 0; i < plan->count; i++)
    if (terms >> i & 1 && plan->terms[i].accepted == LM_EQUAL && plan->terms[i].column == column)
      return i;
  return LM_NO_SLOT;
}

bool lm_plan_has_key(const lm_sql_table *table, const lm_plan *plan, unsigned terms) {
  for (size_t i = 0; i < table->key_size; i++)
    if (equality_on(plan, terms, table->key[i].slot) == LM_NO_SLOT)
      return false;
  return table->key_size > 0 && table->key_size <= LM_MAX_TERMS;
}

static lm_status fold_key(const lm_scan_cursor *scan, lm_batch *batch, lm_error *err) {
  const lm_sql_table *table = scan->table;
  lm_key_part parts[LM_MAX_TERMS];
  for (size_t i = 0; i < table->key_size; i++) {
    size_t column = table->key[i].slot;
    size_t term = equality_on(scan->plan, scan->given & ~scan->by_day, column);
    parts[i] = table->key[i];
    parts[i].slot = i;
    LM_TRY(
        lm_batch_share(batch, (lm_column){table->columns[column].type, &scan->values[term]}, err));
  }
  lm_fold fold = {
      .part_count = table->key_size, .parts = parts, .zone = table->zone, .id = LM_NO_SLOT};
  return lm_fold_run(&fold.step, batch, err);
}

/* Narrows the scan to the one chunk that may hold its key. */
static lm_status seek_key(lm_scan_cursor *scan, lm_error *err) {
  lm_batch *batch = lm_batch_new(1);
  lm_status status = batch ? fold_key(scan, batch, err) : lm_no_memory(err);
  while (!status && scan->end - scan->chunk > 1) {
    size_t middle = (scan->chunk + scan->end) / 2;
    lm_cell id = batch->columns[batch->width - 1].cells[0];
    if (!id.size) /* Loosening left nothing, so the row has no key. */
      break;
    bool is_later = lm_compare(LM_BYTES, id, scan->table->chunks[middle].first) >= 0;
    *(is_later ? &scan->chunk : &scan->end) = middle;
  }
  lm_release(batch);
  return status;
}

/* A cell as term `i` compares it. */
static lm_cell seen_by(const lm_scan_cursor *scan, size_t i, lm_cell cell) {
  bool by_day = scan->by_day >> i & 1 && cell.size;
  return by_day ? lm_number(lm_zone_day(scan->plan->terms[i].zone, cell.number)) : cell;
}

static lm_type type_of(const lm_scan_cursor *scan, size_t i) {
  return scan->table->columns[scan->plan->terms[i].column].type;
}

static uint32_t hash_more(uint32_t hash, lm_type type, lm_cell cell) {
  const void *bytes = lm_is_fixed(type) ? (const void *)&cell.number : cell.text;
  return (uint32_t)XXH3_64bits_withSeed(bytes, cell.size, hash);
}

static lm_status check_stop(const lm_scan_cursor *scan, lm_error *err) {
  const lm_source *source = scan->table->source;
  return source->stop && source->stop(source->context) ? lm_fail(err, LM_EBUSY, "stopped") : LM_OK;
}

static lm_status hash_chunk(lm_scan_cursor *scan, uint32_t *buckets, lm_error *err) {
  lm_plan *plan = scan->plan;
  const lm_sql_chunk *chunk = &scan->table->chunks[scan->chunk];
  lm_hashed_row *rows = plan->rows + 1 + chunk->before;
  for (size_t i = 0; i < plan->count; i++) {
    const lm_cell *cells;
    if (plan->terms[i].accepted != LM_EQUAL)
      continue;
    LM_TRY(lm_scan_cells(scan, plan->terms[i].column, &cells, err));
    for (size_t row = 0; row < chunk->rows; row++)
      rows[row].hash = hash_more(rows[row].hash, type_of(scan, i), seen_by(scan, i, cells[row]));
  }
  for (size_t row = chunk->rows; row--;) {
    uint32_t hash = rows[row].hash, *bucket = &buckets[hash & plan->mask];
    rows[row] = (lm_hashed_row){*bucket, (uint32_t)scan->chunk, (uint32_t)row, hash};
    *bucket = (uint32_t)(&rows[row] - plan->rows);
  }
  return check_stop(scan, err);
}

/* Backwards, so that each bucket lists its rows in the table's order. */
static lm_status hash_table(lm_scan_cursor *scan, lm_error *err) {
  lm_plan *plan = scan->plan;
  lm_sql_table *table = scan->table;
  for (plan->mask = 1; plan->mask < table->rows;)
    plan->mask = plan->mask * 2 + 1;
  uint32_t *buckets = lm_alloc_zeros(&table->source->snapshot, plan->mask + 1UL, sizeof *buckets);
  plan->rows = lm_alloc_zeros(&table->source->snapshot, table->rows + 1, sizeof *plan->rows);
  if (!buckets || !plan->rows)
    return lm_no_memory(err);
  for (scan->chunk = table->chunk_count; scan->chunk--;)
    LM_TRY(hash_chunk(scan, buckets, err));
  plan->buckets = buckets;
  plan->hashed_by_day = scan->by_day & equalities(plan);
  return LM_OK;
}

static bool meets(const lm_scan_cursor *scan, size_t i, lm_cell cell) {
  lm_cell value = scan->values[i];
  if (!cell.size || !value.size)
    return cell.size == value.size;
  lm_type type = type_of(scan, i);
  unsigned accepted = scan->plan->terms[i].accepted;
  cell = seen_by(scan, i, cell);
  if (accepted == LM_EQUAL)
    return lm_same(type, cell, value);
  int order = lm_compare(type, cell, value);
  return accepted & (order < 0 ? LM_BELOW : order > 0 ? LM_ABOVE : LM_EQUAL);
}

/* Moves to the first row of the chunk, from the current one and before `end`, that meets the terms.
 * A term's column is read only if the terms before it leave a row. */
static lm_status find_row(lm_scan_cursor *scan, size_t end, lm_error *err) {
  for (unsigned open = scan->given; open && scan->row < end;) {
    size_t i = (size_t)__builtin_ctz(open), row = scan->row;
    const lm_cell *cells;
    LM_TRY(lm_scan_cells(scan, scan->plan->terms[i].column, &cells, err));
    while (row < end && !meets(scan, i, cells[row]))
      row++;
    open = (row == scan->row ? open : scan->given) & ~(1U << i);
    scan->row = row;
  }
  return LM_OK;
}

static lm_status find_hashed(lm_scan_cursor *scan, lm_error *err) {
  while (scan->next) {
    lm_hashed_row found = scan->plan->rows[scan->next];
    scan->next = found.next;
    if (found.hash != scan->hash)
      continue;
    scan->chunk = found.chunk;
    scan->row = found.row;
    LM_TRY(find_row(scan, found.row + 1UL, err));
    if (scan->row == found.row)
      return LM_OK;
  }
  scan->chunk = scan->end;
  return LM_OK;
}

static lm_status find_in_order(lm_scan_cursor *scan, lm_error *err) {
  for (; scan->chunk < scan->end; scan->chunk++, scan->row = 0) {
    size_t rows = scan->table->chunks[scan->chunk].rows;
    LM_TRY(find_row(scan, rows, err));
    if (scan->row < rows)
      break;
    LM_TRY(check_stop(scan, err));
  }
  return LM_OK;
}

lm_status lm_scan_next(lm_scan_cursor *scan, lm_error *err) {
  scan->row++;
  if (scan->plan->by_rowid) {
    scan->chunk = scan->end;
    return LM_OK;
  }
  return scan->hashed ? find_hashed(scan, err) : find_in_order(scan, err);
}

static bool has_key(const lm_scan_cursor *scan) {
  unsigned usable = scan->given & ~scan->by_day;
  for (size_t i = 0; i < scan->plan->count; i++)
    usable &= ~((unsigned)!scan->values[i].size << i);
  return usable == (scan->given & ~scan->by_day) &&
         lm_plan_has_key(scan->table, scan->plan, usable);
}

void lm_scan_seek(lm_scan_cursor *scan, int64_t rowid) {
  const lm_sql_table *table = scan->table;
  size_t row = (size_t)rowid - 1;
  scan->keeps = true;
  scan->chunk = 0;
  scan->end = row < table->rows ? table->chunk_count : 0;
  while (scan->end - scan->chunk > 1) {
    size_t middle = (scan->chunk + scan->end) / 2;
    *(row >= table->chunks[middle].before ? &scan->chunk : &scan->end) = middle;
  }
  scan->row = scan->end ? row - table->chunks[scan->chunk].before : 0;
}

lm_status lm_scan_start(lm_scan_cursor *scan, lm_error *err) {
  lm_plan *plan = scan->plan;
  const lm_sql_table *table = scan->table;
  if (plan->snapshot != table->source->snapshots) {
    plan->snapshot = table->source->snapshots;
    plan->runs = 0;
    plan->buckets = NULL;
  }
  /* Keeping and hashing cost about as much as the runs before have. */
  bool keyed = !plan->buckets && has_key(scan);
  unsigned equal = equalities(plan);
  scan->keeps = plan->buckets || plan->runs++ > (keyed ? table->chunk_count : 0);
  scan->hashed = scan->keeps && equal && !(equal & ~scan->given) && table->rows < UINT32_MAX;
  if (scan->hashed && !plan->buckets)
    LM_TRY(hash_table(scan, err));
  scan->hashed = scan->hashed && plan->buckets && plan->hashed_by_day == (scan->by_day & equal);
  scan->chunk = scan->row = scan->hash = 0;
  scan->end = table->chunk_count;
  if (!scan->hashed) {
    LM_TRY(keyed ? seek_key(scan, err) : LM_OK);
    return find_in_order(scan, err);
  }
  for (size_t i = 0; i < plan->count; i++)
    if (equal >> i & 1)
      scan->hash = hash_more(scan->hash, type_of(scan, i), scan->values[i]);
  scan->next = plan->buckets[scan->hash & plan->mask];
  return find_hashed(scan, err);
}
