#include "json/members.h"

#include "base/advice.h"
#include "value/decimal.h"
#include "value/print.h"
#include "value/text.h"
#include "json/records.h"

#include <stdarg.h>
#include <stdio.h>
#include <xxhash.h>

enum { MAX_NAME = 1024, BUCKETS = 2 * LM_MAX_COLUMNS };

static const char too_wide[] = "has more than the 16384 columns that a table may have";

/* What is known of a column, beside what the loose batch holds. */
typedef struct {
  lm_cell name;
  size_t row;   /* The last that had this member. */
  lm_type type; /* Of its value there. */
} member;

typedef struct {
  lm_loose *loose;
  lm_arena *arena;
  yajl_handle parser;
  lm_buffer members;
  uint16_t *buckets; /* Columns by the hash of their name, counted from 1. */

  size_t row, column;
  lm_cell record;
  lm_buffer present; /* The record's columns, as uint16_t. */
  bool escapes;      /* Whether a string of the record has any. */
  const char *reason;
  char words[MAX_NAME + 200];

  size_t depth, array_depth;           /* The latter of the outermost open array, or 0. */
  lm_buffer array;                     /* Its text so far. */
  size_t prefixes[LM_MAX_NESTING + 1]; /* How much of `path` names each open object. */
  char path[MAX_NAME + 1 + LM_SLACK];
  size_t path_size;
} reader;

static member *member_at(const reader *self, size_t column) {
  return (member *)(void *)self->members.bytes + column;
}

/* These two give what stops the parser. */
static int stop(reader *self, const char *reason) {
  self->reason = reason;
  return false;
}

__attribute__((format(printf, 2, 3))) static int stop_with(reader *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(self->words, sizeof self->words, format, arguments);
  va_end(arguments);
  return stop(self, self->words);
}

static int add_column(reader *self, lm_cell name) {
  if (lm_loose_width(self->loose) == LM_MAX_COLUMNS)
    return stop(self, too_wide);
  member added = {lm_text(lm_arena_copy(self->arena, name.text, name.size), name.size), SIZE_MAX,
                  LM_UNTYPED};
  lm_append(&self->members, &added, sizeof added);
  return (added.name.text && !self->members.failed && lm_loose_add(self->loose, LM_NULL)) ||
         stop(self, lm_out_of_memory);
}

/* Sets `column`. Records mostly have their members in one order, so the next is tried first. */
static int find_column(reader *self, lm_cell name) {
  if (++self->column < lm_loose_width(self->loose) &&
      lm_same_text(member_at(self, self->column)->name, name))
    return true;
  const char *reason = lm_text_normalize(self->arena, name, &name);
  if (reason)
    return stop(self, reason);
  if (!name.size || memchr(name.text, 0, name.size))
    return stop(self, "has a member whose name is empty or holds \\u0000");
  size_t bucket = XXH3_64bits(name.text, name.size) % BUCKETS;
  while (self->buckets[bucket] &&
         !lm_same_text(member_at(self, self->buckets[bucket] - 1U)->name, name))
    bucket = (bucket + 1) % BUCKETS;
  if (!self->buckets[bucket]) {
    if (!add_column(self, name))
      return false;
    self->buckets[bucket] = (uint16_t)lm_loose_width(self->loose);
  }
  self->column = self->buckets[bucket] - 1U;
  return true;
}

/* yajl points into the record, unless it had escapes to undo. */
static bool was_escaped(reader *self, const void *text) {
  bool escaped = (uintptr_t)text - (uintptr_t)self->record.text >= self->record.size;
  self->escapes |= escaped;
  return escaped;
}

/* An array is spelled anew, so that spaces and escapes make no difference. Every value in it is
 * followed by a comma, which a closing bracket takes back. */
static int spell(reader *self, const char *text, size_t size, const char *after) {
  lm_append(&self->array, text, size);
  lm_append_string(&self->array, after);
  return !self->array.failed || stop(self, lm_out_of_memory);
}

static int spell_string(reader *self, const void *text, size_t size, const char *after) {
  char *copy = lm_arena_copy(self->arena, text, size);
  if (copy && size)
    lm_print_json_text(&self->array, lm_text(copy, size));
  return copy ? spell(self, "\"\"", size ? 0 : 2, after) : stop(self, lm_out_of_memory);
}

static int spell_end(reader *self, const char *bracket) {
  self->array.size -= self->array.bytes[self->array.size - 1] == ',';
  return spell(self, bracket, 1, ",");
}

static int on_key(void *context, const unsigned char *text, size_t size) {
  reader *self = context;
  bool escaped = was_escaped(self, text);
  if (self->array_depth)
    return spell_string(self, text, size, ":");
  size_t prefix = self->prefixes[self->depth];
  if (prefix + size > MAX_NAME)
    return stop(self, "has a member whose name is longer than 1024 bytes");
  memcpy(self->path + prefix, text, size);
  self->path_size = prefix + size;
  /* Bytes that were just written are slow to read. */
  if (!find_column(self,
                   lm_text(prefix || escaped ? self->path : (const char *)text, self->path_size)))
    return false;
  member *found = member_at(self, self->column);
  if (found->row == self->row)
    return stop_with(self, "has the member \"%s\" twice", found->name.text);
  found->row = self->row;
  found->type = LM_UNTYPED;
  lm_append(&self->present, &(uint16_t){(uint16_t)self->column}, sizeof(uint16_t));
  return true;
}

static int put(reader *self, lm_type type, const char *text, size_t size) {
  if (self->array_depth)
    return spell(self, text, size, ",");
  if (size) {
    lm_loose_at(self->loose, self->column)->cells[self->row] = lm_text(text, size);
    member_at(self, self->column)->type = type;
  }
  return true;
}

static int on_null(void *context) {
  reader *self = context;
  return !self->array_depth || spell(self, "null", 4, ",");
}

static int on_boolean(void *context, int value) {
  static const char words[2][8 + LM_SLACK] = {"false", "true"};
  return put(context, LM_BOOLEAN, words[value != 0], value ? 4 : 5);
}

static int on_number(void *context, const char *text, size_t size) {
  int64_t whole;
  return put(context, lm_decimal_to_bigint(lm_text(text, size), &whole) ? LM_BIGINT : LM_NUMERIC,
             text, size);
}

static int on_string(void *context, const unsigned char *bytes, size_t size) {
  reader *self = context;
  const char *text = (const char *)bytes;
  bool escaped = was_escaped(self, text);
  if (self->array_depth)
    return spell_string(self, text, size, ",");
  if (escaped)
    text = lm_arena_copy(self->arena, text, size);
  return text ? put(self, LM_TEXT, text, size) : stop(self, lm_out_of_memory);
}

static int descend(reader *self) {
  return ++self->depth <= LM_MAX_NESTING ||
         stop(self, "has objects and arrays that lie more than 100 deep");
}

static int on_object(void *context) {
  reader *self = context;
  if (!descend(self))
    return false;
  if (self->array_depth)
    return spell(self, "{", 1, "");
  self->path[self->path_size] = '.';
  self->prefixes[self->depth] = self->depth > 1 ? self->path_size + 1 : 0;
  return true;
}

static int on_object_end(void *context) {
  reader *self = context;
  if (--self->depth > 0)
    return !self->array_depth || spell_end(self, "}");
  return yajl_get_bytes_consumed(self->parser) == self->record.size ||
         stop(self, "has more after its object; give each object a line of its own");
}

static int on_array(void *context) {
  reader *self = context;
  if (!self->array_depth) {
    self->array_depth = self->depth + 1;
    self->array.size = 0;
  }
  return descend(self) && spell(self, "[", 1, "");
}

static int on_array_end(void *context) {
  reader *self = context;
  if (!spell_end(self, "]"))
    return false;
  if (self->depth-- != self->array_depth)
    return true;
  self->array_depth = 0;
  const char *text = lm_arena_copy(self->arena, self->array.bytes, self->array.size);
  return text ? put(self, LM_TEXT, text, self->array.size - 1) : stop(self, lm_out_of_memory);
}

/* Whether `at` is an escape from \uD800 to \uDFFF whose second digit is one of `digits`. */
static bool is_surrogate(const char *at, const char *digits) {
  return at[0] == '\\' && at[1] == 'u' && (at[2] | 32) == 'd' && strchr(digits, at[3] | 32);
}

/* yajl would turn half a surrogate pair into another character. The record is sound JSON. */
static bool has_half_character(lm_cell record) {
  for (const char *at = record.text; at < record.text + record.size; at++) {
    if (is_surrogate(at, "89ab") && is_surrogate(at + 6, "cdef"))
      at += 6;
    else if (is_surrogate(at, "89abcdef"))
      return true;
    at += *at == '\\';
  }
  return false;
}

/* Sets `reason` unless the record is sound. */
static void parse(reader *self) {
  static const yajl_callbacks callbacks = {.yajl_null = on_null,
                                           .yajl_boolean = on_boolean,
                                           .yajl_number = on_number,
                                           .yajl_string = on_string,
                                           .yajl_start_map = on_object,
                                           .yajl_map_key = on_key,
                                           .yajl_end_map = on_object_end,
                                           .yajl_start_array = on_array,
                                           .yajl_end_array = on_array_end};
  if (!self->parser && (self->parser = yajl_alloc(&callbacks, NULL, self))) {
    yajl_config(self->parser, yajl_dont_validate_strings, true);
    yajl_config(self->parser, yajl_allow_multiple_values, true);
  }
  self->column = SIZE_MAX;
  self->depth = self->array_depth = self->present.size = 0;
  self->escapes = false;
  self->reason = self->parser ? NULL : lm_out_of_memory;
  if (*self->record.text != '{')
    stop(self, "is not an object such as {\"id\": 1}");
  if (self->reason)
    return;
  char mistake[160] = "it ends too early";
  yajl_status status =
      yajl_parse(self->parser, (const unsigned char *)self->record.text, self->record.size);
  if (status == yajl_status_error)
    lm_json_mistake(self->parser, self->record, mistake, sizeof mistake);
  if (!self->reason && self->depth)
    stop_with(self, "is not JSON: %s", mistake);
  else if (self->present.failed)
    stop(self, lm_out_of_memory);
  else if (!self->reason && self->escapes && has_half_character(self->record))
    stop(self, "has half of a surrogate pair in a \\u escape");
  if (self->reason) {
    yajl_free(self->parser);
    self->parser = NULL;
  }
}

static lm_status read_record(reader *self, const lm_members *members, lm_error *err) {
  const char *name = members->name;
  long long line = self->loose->lines[self->row].number;
  lm_cell normal;
  self->record = self->loose->raws[self->row];
  const char *flaw = lm_text_normalize(self->arena, self->record, &normal);
  if (flaw == lm_not_utf8)
    return lm_fail(err, LM_EINPUT,
                   "%s:%lld: this is not UTF-8; name its encoding, " LM_ENCODING_ADVICE
                   "\"windows-1252\"",
                   name, line);
  if (line == 1 && members->by_lines && *self->record.text == '[')
    return lm_fail(err, LM_EINPUT,
                   "%s starts with an array, not an object; for one array of objects, use lm.json",
                   name);
  parse(self);
  if (self->reason == too_wide)
    return lm_fail(err, LM_EINPUT, "%s %s", name, too_wide);
  /* Broken syntax fails a whole document, as it leaves in doubt where the next item starts. */
  if (self->reason && !members->by_lines)
    LM_TRY(lm_json_check(self->record, name, line, err));
  if (self->reason)
    return lm_batch_fault(self->loose->batch, self->row, LM_NO_SLOT, self->reason, err);
  const uint16_t *present = (const uint16_t *)(void *)self->present.bytes;
  bool is_normal = !flaw && normal.text == self->record.text && !self->escapes;
  for (size_t i = 0; i < self->present.size / sizeof *present; i++) {
    const member *found = member_at(self, present[i]);
    lm_loose_column *column = lm_loose_at(self->loose, present[i]);
    lm_cell *cell = &column->cells[self->row];
    column->name = found->name;
    if (found->type == LM_UNTYPED)
      continue;
    if (!is_normal && lm_text_normalize(self->arena, *cell, cell))
      return lm_no_memory(err);
    lm_loose_meet(column, found->type, *cell);
  }
  return LM_OK;
}

lm_status lm_members_run(lm_step *step, lm_batch *batch, lm_error *err) {
  const lm_members *members = (const lm_members *)step;
  lm_arena *arena = lm_batch_arena(batch);
  reader self = {.loose = batch->payload, .arena = arena};
  self.array.arena = self.members.arena = self.present.arena = arena;
  self.buckets = lm_alloc_zeros(arena, BUCKETS, sizeof *self.buckets);
  lm_status status = self.buckets ? LM_OK : lm_no_memory(err);
  for (; self.row < batch->rows && status == LM_OK; self.row++)
    status = read_record(&self, members, err);
  if (self.parser)
    yajl_free(self.parser);
  if (!members->keeps_raw)
    memset(self.loose->raws, 0, batch->rows * sizeof(lm_cell));
  return status;
}
