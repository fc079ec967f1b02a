#include "store/encoding.h"

#include "value/calendar.h"

static uint8_t bytes_for(uint64_t largest) {
  return largest ? (uint8_t)((71 - __builtin_clzll(largest)) / 8) : 0;
}

static void plan_numbers(lm_encoding *plan) {
  const lm_cell *cells = plan->column.cells;
  int64_t low = INT64_MAX, high = INT64_MIN;
  bool counting = true, whole_seconds = plan->column.type == LM_TIME;
  for (size_t row = 0; row < plan->rows; row++) {
    if (!cells[row].size) {
      plan->has_nulls = true;
      continue;
    }
    int64_t number = cells[row].number;
    low = number < low ? number : low;
    high = number > high ? number : high;
    counting &= (uint64_t)number == (uint64_t)cells[0].number + row;
    whole_seconds = whole_seconds && number % LM_SECOND == 0;
  }
  lm_packing *packing = &plan->packing;
  *packing = (lm_packing){.base = (uint64_t)low, .unit = whole_seconds ? LM_SECOND : 1};
  if (counting && low < high)
    *packing = (lm_packing){.base = (uint64_t)cells[0].number, .unit = 1, .stride = 1};
  else if (low < high)
    packing->width = bytes_for(((uint64_t)high - (uint64_t)low) / packing->unit);
  plan->size += plan->rows * packing->width + (plan->has_nulls ? lm_null_bytes(plan->rows) : 0);
}

static size_t quick_hash(lm_cell text) {
  if (!text.size)
    return 0;
  uint64_t tail = text.size > 8 ? lm_load64(text.text + text.size - 8) : 0;
  uint64_t mixed = (lm_load_up_to(text.text, text.size) + text.size) * UINT64_C(0x9E3779B97F4A7C15);
  return (size_t)(((mixed ^ tail) * UINT64_C(0xD6E8FEB86659FD93)) >> 54);
}

/* Takes a dictionary if the column has few distinct texts, and gives up early if it has many. */
static bool plan_dictionary(lm_arena *arena, lm_encoding *plan) {
  uint16_t table[1024] = {0};
  uint8_t *codes = lm_alloc(arena, plan->rows, 1);
  lm_cell *entries = lm_alloc(arena, LM_MAX_ENTRIES, sizeof *entries);
  if (!codes || !entries)
    return false;
  size_t count = 0, bytes = 0, saved = 0;
  for (size_t row = 0; row < plan->rows; row++) {
    lm_cell text = plan->column.cells[row];
    size_t at = quick_hash(text);
    for (; table[at]; at = (at + 1) % 1024) {
      lm_cell entry = entries[table[at] - 1];
      if (entry.size == text.size && (entry.text == text.text || lm_same_text(entry, text)))
        break;
    }
    if (table[at]) {
      saved += text.size;
    } else if (count == LM_MAX_ENTRIES || (count == 64 && saved < bytes / 8)) {
      return true;
    } else {
      entries[count++] = text;
      table[at] = (uint16_t)count;
      bytes += text.size;
    }
    codes[row] = (uint8_t)(table[at] - 1);
  }
  size_t code_bytes = count > 1 ? plan->rows : 0;
  if (saved > code_bytes) {
    plan->codes = codes;
    plan->texts = entries;
    plan->text_count = count;
    plan->size += code_bytes;
  }
  return true;
}

static void plan_texts(lm_encoding *plan) {
  size_t shortest = SIZE_MAX, longest = 0, bytes = 0, present = 0;
  lm_cell prefix = LM_NULL;
  for (size_t i = 0; i < plan->text_count; i++) {
    lm_cell text = plan->texts[i];
    shortest = lm_min(shortest, text.size);
    longest = lm_max(longest, text.size);
    bytes += text.size;
    if (text.size && !present++)
      prefix = text;
    else if (text.size && prefix.size)
      prefix.size = lm_shared_prefix(prefix.text, text.text, lm_min(prefix.size, text.size));
  }
  /* Without a prefix a reader can point into the chunk, which is worth two bytes a row. */
  plan->prefix = prefix.size > 2 && present > 1 ? prefix : LM_NULL;
  shortest = lm_min(shortest, longest);
  plan->packing = (lm_packing){.base = shortest, .unit = 1, .width = bytes_for(longest - shortest)};
  plan->size += LM_TEXT_HEAD_SIZE + plan->text_count * plan->packing.width + plan->prefix.size +
                bytes - present * plan->prefix.size;
}

bool lm_encoding_choose(lm_arena *arena, lm_column column, size_t rows, lm_encoding *plan) {
  *plan = (lm_encoding){.size = LM_HEAD_SIZE + LM_PACKING_SIZE,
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
  for (size_t row = 0; packing.width && row < plan->rows; row++, to += packing.width) {
    uint64_t above = cells[row].size ? (uint64_t)cells[row].number - packing.base : 0;
    lm_store64(to, packing.unit == 1 ? above : above / LM_SECOND);
  }
  if (!plan->has_nulls)
    return;
  memset(to, 0, lm_null_bytes(plan->rows));
  for (size_t row = 0; row < plan->rows; row++)
    to[row / 8] = (char)(to[row / 8] | (cells[row].size ? 0 : 1 << row % 8));
}

static void write_texts(const lm_encoding *plan, char *to) {
  const lm_cell *texts = plan->texts;
  size_t count = plan->text_count, skipped = plan->prefix.size;
  lm_packing packing = plan->packing;
  lm_store32(to, (uint32_t)count);
  lm_store32(to + 4, (uint32_t)skipped);
  to += LM_TEXT_HEAD_SIZE;
  if (plan->codes && count > 1)
    to = mempcpy(to, plan->codes, plan->rows);
  for (size_t i = 0; packing.width && i < count; i++, to += packing.width)
    lm_store64(to, texts[i].size - packing.base);
  if (skipped)
    to = lm_copy(to, plan->prefix.text, skipped);
  for (size_t i = 0; i < count; i++)
    if (texts[i].size)
      to = lm_copy(to, texts[i].text + skipped, texts[i].size - skipped);
}

void lm_encoding_write(const lm_encoding *plan, char *to) {
  *to++ = (char)plan->column.type;
  *to++ = (char)((plan->has_nulls ? LM_HAS_NULLS : 0) | (plan->codes ? LM_HAS_DICTIONARY : 0));
  lm_store64(to, plan->packing.base);
  lm_store64(to + 8, plan->packing.unit);
  to[16] = (char)plan->packing.width;
  to[17] = (char)plan->packing.stride;
  (lm_is_fixed(plan->column.type) ? write_numbers : write_texts)(plan, to + LM_PACKING_SIZE);
}
