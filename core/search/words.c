#include "search/words.h"

#include "value/conflicts.h"
#include "value/convert.h"
#include "value/decimal.h"
#include "value/letters.h"
#include "value/print.h"
#include "value/unicode.h"

/* Stands between two values. It is a word to the index, and no text gives it. */
static const char BETWEEN[] = ". ";

typedef enum { GAP, LETTER, WORD, UNSEEN } role;

/* Thai, Lao, Burmese, Khmer, Chinese and Japanese put no spaces between words. */
static bool is_unspaced(int32_t code) {
  return (code >= 0xE00 && code <= 0x109F) || (code >= 0x1780 && code <= 0x17FF) ||
         (code >= 0x2E80 && code <= 0x9FFF) || (code >= 0xF900 && code <= 0xFAFF) ||
         (code >= 0x20000 && code <= 0x3FFFF);
}

static role role_of(int32_t code) {
  if (code < 0x80)
    return lm_is_ascii_letter(code) || lm_is_digit((char)code) ? LETTER : GAP;
  utf8proc_category_t category = utf8proc_category(code);
  if (category == UTF8PROC_CATEGORY_CF)
    return UNSEEN;
  if (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO)
    return is_unspaced(code) ? WORD : LETTER;
  return category == UTF8PROC_CATEGORY_SO ? WORD : GAP;
}

/* Ends the word that began at `start`, if one did. A plain number loses its trailing zeros. */
static char *end_word(char *start, char *to) {
  if (to == start)
    return to;
  *to = ' ';
  lm_cell number = lm_is_digit(*start) ? lm_plain_number(lm_text_until(start, to)) : LM_NULL;
  to = number.size ? start + number.size : to;
  *to = ' ';
  return to + 1;
}

static void append_text(lm_buffer *out, lm_arena *scratch, lm_cell text) {
  if (lm_fold_case(scratch, text, &text) || lm_remove_accents(scratch, text, &text))
    out->failed = true;
  char *to = out->failed ? NULL : lm_buffer_room(out, 2 * text.size + 1), *start = to;
  if (!to)
    return;
  for (const char *at = text.text, *end = at + text.size; at < end;) {
    int32_t code = lm_next_code(&at);
    bool is_point =
        code == '.' && to > start && lm_is_digit(to[-1]) && at < end && lm_is_digit(*at);
    role kind = is_point ? LETTER : role_of(code);
    if (kind == GAP || kind == WORD)
      start = to = end_word(start, to);
    if (kind == LETTER || kind == WORD)
      to = lm_put_code(to, code);
    if (kind == WORD)
      start = to = end_word(start, to);
  }
  lm_buffer_keep(out, end_word(start, to));
}

static void append_time(lm_buffer *out, const lm_zone *zone, int64_t time) {
  char *to = lm_buffer_room(out, 2 * (size_t)LM_FIXED_PRINT);
  if (!to)
    return;
  char *end = lm_print_fixed(to, LM_DATE, lm_zone_day(zone, time));
  to[4] = to[7] = ' ';
  end = lm_print_fixed(stpcpy(end, time < 0 ? " .b" : " ."), LM_BIGINT, time < 0 ? -time : time);
  lm_buffer_keep(out, stpcpy(end, " "));
}

static void append_value(lm_buffer *out, lm_arena *scratch, const lm_zone *zone, lm_type type,
                         lm_cell cell) {
  if (!cell.size)
    return;
  if (type == LM_TIME)
    append_time(out, zone, cell.number);
  else if (lm_printed(scratch, type, cell, &cell))
    append_text(out, scratch, cell);
  else
    out->failed = true;
  lm_append_string(out, BETWEEN);
}

/* Conflicts hold their values as text, in which a time ends in +00. */
static void append_conflicts(lm_buffer *out, lm_arena *scratch, const lm_zone *zone, lm_cell cell) {
  for (lm_conflict entry; lm_conflict_next(&cell, &entry);) {
    lm_cell text = entry.value, time;
    bool is_time = text.size > 3 && !memcmp(text.text + text.size - 3, "+00", 3) &&
                   !lm_convert(scratch, NULL, LM_TEXT, text, LM_TIME, &time);
    append_value(out, scratch, zone, is_time ? LM_TIME : LM_TEXT, is_time ? time : text);
  }
}

static void append_cell(lm_buffer *out, const lm_words *words, lm_batch *batch, size_t i,
                        size_t row) {
  lm_column column = batch->columns[words->slots.at[i]];
  lm_arena *scratch = lm_batch_arena(batch);
  lm_cell cell = column.cells[row];
  if (column.type == LM_CONFLICTS)
    append_conflicts(out, scratch, words->zone, cell);
  else if (column.type < LM_LIST)
    append_value(out, scratch, words->zone, column.type, cell);
  else
    for (lm_cell item; lm_list_next(&cell, lm_item_type(column.type), &item);)
      append_value(out, scratch, words->zone, lm_item_type(column.type), item);
}

/* Gives a copy of what `text` holds, and empties it. */
static lm_status take_text(lm_buffer *text, lm_cell *out, lm_error *err) {
  *out = text->size ? lm_text(lm_arena_copy(text->arena, text->bytes, text->size), text->size)
                    : LM_NULL;
  text->size = 0;
  return text->failed || (out->size && !out->text) ? lm_no_memory(err) : LM_OK;
}

lm_status lm_words_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_words *words = (const lm_words *)step;
  lm_cell *cells = lm_batch_add(batch, LM_TEXT);
  if (!cells)
    return lm_no_memory(err);
  lm_buffer text = {.arena = lm_batch_arena(batch)};
  for (size_t row = 0; row < batch->rows; row++) {
    for (size_t i = 0; i < words->slots.count; i++)
      append_cell(&text, words, batch, i, row);
    LM_TRY(take_text(&text, &cells[row], err));
  }
  return LM_OK;
}

static bool holds_phrase(const lm_find_words *find, const lm_buffer *text) {
  for (size_t i = 0; i < find->phrase_count && !text->failed; i++)
    if (memmem(text->bytes, text->size, find->phrases[i].text, find->phrases[i].size))
      return true;
  return false;
}

lm_status lm_find_words_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_find_words *find = (const lm_find_words *)step;
  lm_cell *cells = lm_batch_add(batch, LM_LIST + LM_TEXT);
  if (!cells)
    return lm_no_memory(err);
  lm_buffer text = {.arena = lm_batch_arena(batch)}, names = text;
  for (size_t row = 0; row < batch->rows; row++) {
    for (size_t i = 0; i < find->words.slots.count; i++) {
      text.size = 0;
      lm_append_string(&text, " ");
      append_cell(&text, &find->words, batch, i, row);
      if (holds_phrase(find, &text))
        lm_list_append(&names, LM_TEXT, find->names[i]);
    }
    names.failed |= text.failed;
    LM_TRY(take_text(&names, &cells[row], err));
  }
  return LM_OK;
}
