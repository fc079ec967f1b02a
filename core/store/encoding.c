#include "store/encoding.h"

#include "value/calendar.h"
#include "value/units.h"

static uint8_t bytes_for(uint64_t largest) {
  return largest ? (uint8_t)((71 - __builtin_clzll(largest)) / 8) : 0;
}

static bool counts_up(const lm_cell *cells, size_t rows) {
  size_t row = 0;
  while (row < rows && cells[row].size &&
         (uint64_t)cells[row].number == (uint64_t)cells[0].number + row)
    row++;
  return row == rows && rows > 1 && cells[0].number < cells[rows - 1].number;
}

static void plan_numbers(lm_encoding *plan) {
  const lm_cell *cells = plan->column.cells;
  size_t rows = plan->rows, first = 0, sizes = sizeof(int64_t);
  if (counts_up(cells, rows)) {
    plan->packing = (lm_packing){.base = (uint64_t)cells[0].number, .unit = 1, .stride = 1};
    plan->least = cells[0];
    plan->most = cells[rows - 1];
    return;
  }
  while (first < rows && !cells[first].size)
    first++;
  int64_t usual = first < rows ? cells[first].number : 0, low = usual, high = usual, fractions = 0;
  for (size_t row = 0; row < rows; row++) {
    int64_t number = lm_number_or(cells[row], usual);
    low = number < low ? number : low;
    high = number > high ? number : high;
    sizes &= cells[row].size;
  }
  for (size_t row = 0; plan->column.type == LM_TIME && row < rows; row++)
    fractions |= lm_number_or(cells[row], 0) % LM_SECOND;
  uint64_t unit = plan->column.type == LM_TIME && !fractions ? LM_SECOND : 1;
  uint8_t width = bytes_for(((uint64_t)high - (uint64_t)low) / unit);
  plan->packing = (lm_packing){.base = (uint64_t)low, .unit = unit, .width = width};
  plan->least = lm_number_if(low, first < rows);
  plan->most = lm_number_if(high, first < rows);
  plan->has_nulls = !sizes;
  plan->size += rows * width + (plan->has_nulls ? lm_null_bytes(rows) : 0);
}

/* All of a text of up to 16 bytes, and the two ends of a longer one. */
typedef struct {
  uint64_t head, tail;
} sketch;

static sketch sketch_of(lm_cell text) {
  const char *bytes = lm_readable(text);
  size_t head = lm_min(text.size, 8);
  return (sketch){lm_load_up_to(bytes, head), lm_load_up_to(bytes + text.size - head, head)};
}

typedef struct {
  uint16_t table[1024]; /* Each an entry's number plus one, or 0. */
  sketch sketches[LM_MAX_ENTRIES];
  lm_cell *entries;
  size_t count;
} dictionary;

/* The place in the table that has the text, or is free for it. */
static uint16_t *place_of(dictionary *known, lm_cell text, sketch own) {
  uint64_t mixed = ((own.head + text.size) * UINT64_C(0x9E3779B97F4A7C15)) ^ own.tail;
  size_t at = (size_t)((mixed * UINT64_C(0xD6E8FEB86659FD93)) >> 54);
  for (; known->table[at]; at = (at + 1) % 1024) {
    lm_cell entry = known->entries[known->table[at] - 1];
    sketch other = known->sketches[known->table[at] - 1];
    if (!((other.head ^ own.head) | (other.tail ^ own.tail) | (entry.size ^ text.size)) &&
        (text.size <= sizeof own || entry.text == text.text || lm_same_text(entry, text)))
      break;
  }
  return &known->table[at];
}

/* Takes a dictionary if the column has few distinct texts, and gives up early if it has many. */
static bool plan_dictionary(lm_arena *arena, lm_encoding *plan) {
  const lm_cell *cells = plan->column.cells;
  size_t rows = plan->rows, bytes = 0, saved = 0;
  dictionary known;
  uint8_t *codes = lm_alloc(arena, rows, 1);
  if (!codes || !(known.entries = lm_alloc(arena, lm_min(rows, LM_MAX_ENTRIES), sizeof(lm_cell))))
    return false;
  memset(known.table, 0, sizeof known.table);
  known.count = 0;
  for (size_t row = 0, end = lm_is_constant(cells, rows) ? 1 : rows; row < end; row++) {
    sketch own = sketch_of(cells[row]);
    uint16_t *place = place_of(&known, cells[row], own);
    if (*place) {
      saved += cells[row].size;
    } else if (known.count == LM_MAX_ENTRIES || (known.count == 48 && saved < bytes / 16)) {
      return true;
    } else {
      known.sketches[known.count] = own;
      known.entries[known.count++] = cells[row];
      *place = (uint16_t)known.count;
      bytes += cells[row].size;
    }
    codes[row] = (uint8_t)(*place - 1);
  }
  if (known.count == 1 || saved > rows) {
    plan->codes = codes;
    plan->texts = known.entries;
    plan->text_count = known.count;
    plan->size += known.count > 1 ? rows : 0;
    plan->weight = known.count > 1 ? bytes + saved : bytes * rows;
  }
  return true;
}

/* Without a prefix a reader can point into the chunk, which is worth two bytes a row. */
static lm_cell common_prefix(const lm_cell *texts, size_t count) {
  size_t first = 0;
  while (first < count && !texts[first].size)
    first++;
  lm_cell prefix = first + 1 < count ? texts[first] : LM_NULL;
  for (size_t i = first + 1; i < count && prefix.size > 2; i++) {
    size_t shared = lm_shared_prefix(prefix.text, lm_readable(texts[i]),
                                     lm_min(prefix.size, texts[i].size | 1));
    if (__builtin_expect((texts[i].size != 0) & (lm_min(shared, texts[i].size) < prefix.size), 0))
      prefix.size = lm_min(shared, texts[i].size);
  }
  return prefix.size > 2 ? prefix : LM_NULL;
}

static void plan_texts(lm_encoding *plan) {
  size_t shortest = SIZE_MAX, longest = 0, bytes = 0, present = 0;
  for (size_t i = 0, count = plan->text_count; i < count; i++) {
    size_t size = plan->texts[i].size;
    shortest = lm_min(shortest, size);
    longest = lm_max(longest, size);
    bytes += size;
    present += size != 0;
  }
  plan->weight = plan->codes ? plan->weight : bytes;
  plan->prefix = common_prefix(plan->texts, plan->text_count);
  shortest = lm_min(shortest, longest);
  plan->packing = (lm_packing){.base = shortest, .unit = 1, .width = bytes_for(longest - shortest)};
  plan->size += LM_TEXT_HEAD_SIZE + plan->text_count * plan->packing.width + plan->prefix.size +
                bytes - present * plan->prefix.size;
}

/* The column as it is, unless it has several decimals and all are short. */
static lm_column unspelled(lm_arena *arena, lm_column column, size_t rows) {
  lm_units units;
  return column.type == LM_NUMERIC &&
                 lm_units_read(arena, LM_NUMERIC, column.cells, rows, &units) && units.stride
             ? (lm_column){LM_UNSPELLED(units.scale), units.cells}
             : column;
}

bool lm_encoding_choose(lm_arena *arena, lm_column column, size_t rows, lm_encoding *plan) {
  column = unspelled(arena, column, rows);
  *plan = (lm_encoding){.size = LM_HEAD_SIZE + LM_PACKING_SIZE + lm_is_unspelled(column.type),
                        .column = column,
                        .rows = rows,
                        .texts = column.cells,
                        .text_count = rows};
  if (lm_is_fixed(column.type)) {
    plan_numbers(plan);
    return true;
  }
  if (!plan_dictionary(arena, plan))
    return false;
  plan_texts(plan);
  return true;
}

static void write_numbers(const lm_encoding *plan, char *to) {
  const lm_cell *cells = plan->column.cells;
  lm_packing packing = plan->packing;
  size_t rows = plan->rows;
  for (size_t row = 0; packing.width && row < rows; row++, to += packing.width) {
    uint64_t above = (uint64_t)lm_number_or(cells[row], (int64_t)packing.base) - packing.base;
    lm_store64(to, packing.unit == 1 ? above : above / LM_SECOND);
  }
  for (size_t start = 0; plan->has_nulls && start < rows; start += 8) {
    unsigned nulls = 0;
    for (size_t row = start; row < lm_min(rows, start + 8); row++)
      nulls |= (unsigned)!cells[row].size << (row - start);
    *to++ = (char)nulls;
  }
}

static void write_texts(const lm_encoding *plan, char *to) {
  const lm_cell *texts = plan->texts;
  size_t count = plan->text_count, skipped = plan->prefix.size;
  lm_packing packing = plan->packing;
  lm_store32(to, (uint32_t)count);
  lm_store32(to + 4, (uint32_t)skipped);
  lm_store32(to + 8, (uint32_t)lm_min(plan->weight, UINT32_MAX));
  to += LM_TEXT_HEAD_SIZE;
  if (plan->codes && count > 1)
    to = mempcpy(to, plan->codes, plan->rows);
  for (size_t i = 0; packing.width && i < count; i++, to += packing.width)
    lm_store64(to, texts[i].size - packing.base);
  if (skipped)
    to = lm_copy(to, plan->prefix.text, skipped);
  for (size_t i = 0; i < count; i++) {
    __builtin_prefetch(texts[lm_min(i + 16, count - 1)].text);
    size_t start = lm_min(skipped, texts[i].size);
    to = lm_copy(to, lm_readable(texts[i]) + start, texts[i].size - start);
  }
}

void lm_encoding_write(const lm_encoding *plan, char *to) {
  lm_type type = plan->column.type;
  *to++ = (char)lm_spelled_type(type);
  *to++ = (char)((plan->has_nulls ? LM_HAS_NULLS : 0) | (plan->codes ? LM_HAS_DICTIONARY : 0) |
                 (lm_is_unspelled(type) ? LM_HAS_SCALE : 0));
  lm_store64(to, plan->packing.base);
  lm_store64(to + 8, plan->packing.unit);
  to[16] = (char)plan->packing.width;
  to[17] = (char)plan->packing.stride;
  to += LM_PACKING_SIZE;
  if (lm_is_unspelled(type))
    *to++ = (char)lm_scale_of(type);
  (lm_is_fixed(type) ? write_numbers : write_texts)(plan, to);
}
