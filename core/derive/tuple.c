#include "derive/tuple.h"

#include "value/list.h"

/* The sign goes to the lowest bit, so that small numbers of either sign are short. */
static uint64_t without_sign(int64_t number) {
  return (uint64_t)number << 1 ^ -(uint64_t)(number < 0);
}

static int64_t with_sign(uint64_t word) {
  return (int64_t)(word >> 1 ^ -(word & 1));
}

LM_ALWAYS_INLINE char *put_cell(char *to, lm_column column, size_t row, bool last) {
  lm_cell cell = column.cells[row];
  if (!lm_is_fixed(column.type))
    return lm_copy(last ? to : lm_put_varint(to, (uint32_t)cell.size), lm_readable(cell),
                   cell.size);
  uint64_t word = without_sign(cell.number);
  size_t size = (size_t)(71 - __builtin_clzll(word | 1)) / 8 * (cell.size != 0);
  *to = (char)size;
  to += !last;
  lm_store64(to, word);
  return to + size;
}

LM_ALWAYS_INLINE void put_tuples(char *to, const lm_column *restrict columns, size_t width,
                                 size_t rows, lm_cell *restrict tuples) {
  for (size_t row = 0; row < rows; row++) {
    char *start = to;
    for (size_t i = 0; i + 1 < width; i++)
      to = put_cell(to, columns[i], row, false);
    to = put_cell(to, columns[width - 1], row, true);
    tuples[row] = lm_text_until(start, to);
  }
}

const lm_cell *lm_tuples_pack(lm_arena *arena, const lm_column *columns, size_t width,
                              size_t rows) {
  if (width == 1 && !lm_is_fixed(columns->type))
    return columns->cells;
  if (!width)
    return lm_alloc_zeros(arena, rows, sizeof(lm_cell));
  size_t room = rows * width * LM_VARINT_MAX + LM_SLACK;
  for (size_t i = 0; i < width; i++)
    for (size_t row = 0; row < rows; row++)
      room += columns[i].cells[row].size;
  lm_cell *tuples = lm_alloc(arena, rows, sizeof *tuples);
  char *to = lm_alloc(arena, room, 1);
  if (!tuples || !to)
    return NULL;
  if (width == 2) /* The commonest gets a loop of its own. */
    put_tuples(to, (lm_column[]){columns[0], columns[1]}, 2, rows, tuples);
  else
    put_tuples(to, columns, width, rows, tuples);
  return tuples;
}

/* Takes the first cell off a tuple. */
static lm_cell take_cell(lm_cell *tuple, bool fixed, bool last) {
  lm_cell cell = *tuple;
  if (!last)
    *tuple = lm_text_until(lm_get_item(tuple->text, false, &cell), tuple->text + tuple->size);
  if (!cell.size)
    return LM_NULL;
  return fixed ? lm_number(with_sign(lm_load_up_to(cell.text, cell.size))) : cell;
}

lm_status lm_tuples_unpack(lm_cell *tuples, const lm_type *types, size_t width, lm_batch *batch,
                           lm_error *err) {
  for (size_t i = 0; i < width; i++) {
    lm_cell *cells = lm_batch_add(batch, types[i]);
    if (!cells)
      return lm_no_memory(err);
    for (size_t row = 0, rows = batch->rows; row < rows; row++)
      cells[row] = take_cell(&tuples[row], lm_is_fixed(types[i]), i + 1 == width);
  }
  return LM_OK;
}
