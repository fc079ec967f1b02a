#include "value/print.h"

#include "base/vector.h"
#include "value/calendar.h"
#include "value/conflicts.h"
#include "value/digits.h"

static char *two_digits(char *to, uint32_t number) {
  static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                              "25262728293031323334353637383940414243444546474849"
                              "50515253545556575859606162636465666768697071727374"
                              "75767778798081828384858687888990919293949596979899";
  memcpy(to, pairs + (size_t)(number % 100) * 2, 2);
  return to + 2;
}

static char *print_bigint(char *to, int64_t number) {
  *to = '-';
  return lm_put_whole(to + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number);
}

static char *print_date(char *to, int64_t days) {
  lm_civil date = lm_civil_from_days((int32_t)days);
  to = two_digits(two_digits(to, (uint32_t)date.year / 100), (uint32_t)date.year);
  *to++ = '-';
  to = two_digits(to, (uint32_t)date.month);
  *to++ = '-';
  return two_digits(to, (uint32_t)date.day);
}

static char *print_clock(char *to, int64_t time, char between) {
  int64_t days = lm_day_of(time);
  uint64_t in_day = (uint64_t)time - (uint64_t)days * LM_DAY;
  uint32_t seconds = (uint32_t)(in_day / LM_SECOND), micros = (uint32_t)(in_day % LM_SECOND);
  to = print_date(to, days);
  *to++ = between;
  to = two_digits(to, seconds / 3600);
  *to++ = ':';
  to = two_digits(to, seconds / 60 % 60);
  *to++ = ':';
  to = two_digits(to, seconds % 60);
  if (!micros)
    return to;
  *to++ = '.';
  return two_digits(two_digits(two_digits(to, micros / 10000), micros / 100), micros);
}

char *lm_print_spaced_time(char *to, int64_t time) {
  return stpcpy(print_clock(to, time, ' '), "+00");
}

char *lm_print_fixed(char *to, lm_type type, int64_t number) {
  switch (type) {
  case LM_DATE:
    return print_date(to, number);
  case LM_TIME:
    return stpcpy(print_clock(to, number, 'T'), "Z");
  case LM_BOOLEAN:
    return stpcpy(to, number ? "true" : "false");
  default:
    return print_bigint(to, number);
  }
}

static char *escape(char *to, char byte) {
  static const char letters[128] = {['"'] = '"',  ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r',
                                    ['\t'] = 't', ['\b'] = 'b',  ['\f'] = 'f'};
  *to++ = '\\';
  if ((*to++ = letters[(uint8_t)byte]))
    return to;
  to = stpcpy(to - 1, "u00");
  *to++ = (char)('0' + byte / 16);
  *to++ = "0123456789abcdef"[byte % 16];
  return to;
}

void lm_print_json_text(lm_buffer *out, lm_cell text) {
  if (!text.size) {
    lm_append_string(out, "null");
    return;
  }
  lm_append(out, "\"", 1);
  char *to;
  for (size_t at = 0; at < text.size && (to = lm_buffer_room(out, 32));) {
    lm_vector bytes = lm_load_vector(text.text + at);
    uint32_t special = lm_vector_bits((bytes == '"') | (bytes == '\\') | ((bytes & ~31) == 0));
    size_t plain = (size_t)__builtin_ctz(special | ~lm_vector_mask(text.size - at));
    memcpy(to, &bytes, sizeof bytes);
    to += plain;
    at += plain;
    if (plain < sizeof bytes && at < text.size)
      to = escape(to, text.text[at++]);
    lm_buffer_keep(out, to);
  }
  lm_append(out, "\"", 1);
}

static void print_conflicts(lm_buffer *out, lm_cell conflicts) {
  lm_cell column = LM_NULL;
  lm_append_string(out, "{");
  for (lm_conflict entry; lm_conflict_next(&conflicts, &entry); column = entry.column) {
    if (lm_same_text(column, entry.column)) {
      lm_append_string(out, ", ");
    } else {
      lm_append(out, "], ", column.size ? 3 : 0);
      lm_print_json_text(out, entry.column);
      lm_append_string(out, ": [");
    }
    lm_append_string(out, "{\"src\": ");
    lm_print_json_text(out, entry.source);
    lm_append_string(out, ", \"value\": ");
    lm_print_json_text(out, entry.value);
    lm_append_string(out, "}");
  }
  lm_append_string(out, column.size ? "]}" : "}");
}

static void print_scalar(lm_buffer *out, lm_type type, lm_cell cell) {
  char *room;
  if (!lm_is_fixed(type))
    lm_append(out, cell.text, cell.size);
  else if (cell.size && (room = lm_buffer_room(out, LM_FIXED_PRINT)))
    lm_buffer_keep(out, lm_print_fixed(room, type, cell.number));
}

static void print_list(lm_buffer *out, lm_type item_type, lm_cell list) {
  for (lm_cell item; lm_list_next(&list, item_type, &item);) {
    print_scalar(out, item_type, item);
    lm_append(out, ", ", list.size ? 2 : 0);
  }
}

void lm_print(lm_buffer *out, lm_type type, lm_cell cell) {
  if (type == LM_CONFLICTS)
    print_conflicts(out, cell);
  else if (type >= LM_LIST)
    print_list(out, lm_item_type(type), cell);
  else
    print_scalar(out, type, cell);
}

bool lm_printed(lm_arena *arena, lm_type type, lm_cell cell, lm_cell *out) {
  static const char none[LM_SLACK + 2] = "{}";
  *out = type == LM_CONFLICTS ? lm_text(none, 2) : cell;
  if (!cell.size || type < LM_CONFLICTS)
    return true;
  if (lm_is_fixed(type)) {
    char *start = lm_reserve(arena, LM_FIXED_PRINT);
    if (!start)
      return false;
    lm_commit(arena, lm_print_fixed(start, type, cell.number));
    *out = lm_text_until(start, arena->next);
    return true;
  }
  lm_buffer text = {.arena = arena};
  lm_print(&text, type, cell);
  *out = lm_text(text.bytes, text.size);
  return !text.failed;
}

char *lm_print_hex(char *to, lm_cell bytes, char ten) {
  const char *digits = ten == 'a' ? "0123456789abcdef" : "0123456789ABCDEF";
  for (size_t at = 0; at < bytes.size; at++) {
    *to++ = digits[(uint8_t)bytes.text[at] >> 4];
    *to++ = digits[(uint8_t)bytes.text[at] & 15];
  }
  return to;
}
