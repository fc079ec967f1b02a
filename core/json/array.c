/* Finds the items of one array in a JSON document, and checks the syntax around them. Most items it
 * only skims for their end, as lm_members parses them anyway, and does so on all threads. */
#include "json/records.h"

#include "base/vector.h"

#include <stdio.h>

/* Offsets in `records.bytes`. An item's span starts at the end of what came before it. */
typedef struct {
  size_t start, end;
} span;

typedef struct {
  lm_records records;
  const lm_cell *path;
  size_t path_size;
  size_t depth;
  size_t entered; /* How many of the open containers lead to the array, itself included. */
  bool wanted;    /* Whether the next value is the next of them. */
  bool found, done;
  size_t fed;  /* Where the parser's current bytes start. */
  size_t mark; /* What lies before this is in `items`, or is not needed. */
  lm_buffer items;
  size_t taken;
  const char *mistake;
  char key[64];  /* The last member of the innermost object on the path. */
  char hint[64]; /* Such a member that holds an array. */
} array;

static size_t position(const array *self) {
  return self->fed + yajl_get_bytes_consumed(self->records.parser);
}

static bool is_inside(const array *self) {
  return self->entered > self->path_size;
}

static int end_value(void *context) {
  array *self = context;
  span item = {self->mark, position(self)};
  self->wanted = false;
  if (is_inside(self) && self->depth > self->entered)
    return true;
  if (is_inside(self))
    lm_append(&self->items, &item, sizeof item);
  self->mark = item.end;
  return true;
}

static int on_boolean(void *context, int value) {
  (void)value;
  return end_value(context);
}

static int on_number(void *context, const char *text, size_t size) {
  (void)text;
  (void)size;
  return end_value(context);
}

static int on_string(void *context, const unsigned char *text, size_t size) {
  return on_number(context, (const char *)text, size);
}

static int on_key(void *context, const unsigned char *text, size_t size) {
  array *self = context;
  if (self->depth != self->entered && self->depth != 1)
    return true;
  snprintf(self->key, sizeof self->key, "%.*s", (int)lm_min(size, sizeof self->key), text);
  const lm_cell *name = self->depth == self->entered ? &self->path[self->depth - 1] : NULL;
  self->wanted = name && !is_inside(self) && name->size == size && !memcmp(name->text, text, size);
  if (self->wanted && self->found && self->depth == self->path_size)
    self->mistake = "the member that holds the rows comes twice";
  return !self->mistake;
}

static int open_container(array *self, bool is_array) {
  if (is_array && !self->hint[0] && self->depth == lm_max(self->entered, 1))
    memcpy(self->hint, self->key, sizeof self->hint);
  if (self->wanted && is_array == (self->entered == self->path_size)) {
    self->entered++;
    self->found |= is_array;
    self->mark = position(self);
  }
  self->wanted = false;
  if (++self->depth > self->entered + LM_MAX_NESTING)
    self->mistake = "objects and arrays lie more than 100 deep";
  return !self->mistake;
}

static int on_object(void *context) {
  return open_container(context, false);
}

static int on_array(void *context) {
  return open_container(context, true);
}

static int on_close(void *context) {
  array *self = context;
  self->entered -= self->depth-- == self->entered;
  return end_value(self);
}

/* Gives up the bytes before `offset`, counting their lines. */
static void skip_to(lm_records *records, size_t offset) {
  if (offset > records->start) {
    records->line +=
        lm_json_lines(lm_text(records->bytes + records->start, offset - records->start));
    records->start = offset;
  }
}

static bool has_items(const array *self) {
  return self->taken < self->items.size / sizeof(span);
}

static lm_cell take_item(array *self) {
  lm_records *records = &self->records;
  span item = ((const span *)(void *)self->items.bytes)[self->taken++];
  while (records->bytes[item.start] == ',' || lm_json_is_space(records->bytes[item.start]))
    item.start++;
  skip_to(records, item.start);
  return lm_text(records->bytes + item.start, item.end - item.start);
}

static lm_status not_json(array *self, lm_error *err) {
  lm_records *records = &self->records;
  /* Skimming ends a broken item in the wrong place, so the mistake may lie well before. */
  while (has_items(self)) {
    lm_cell item = take_item(self);
    LM_TRY(lm_json_check(item, records->name, records->line, err));
  }
  char words[160];
  lm_cell given = lm_text(records->bytes + self->fed, self->done ? 0 : records->size - self->fed);
  lm_json_mistake(records->parser, given, words, sizeof words);
  skip_to(records, self->done ? records->size : lm_min(position(self), records->size));
  if (self->mistake)
    return lm_fail(err, LM_EINPUT, "%s:%lld: %s", records->name, (long long)records->line,
                   self->mistake);
  return lm_fail(err, LM_EINPUT, "%s:%lld: this is not JSON: %s%s", records->name,
                 (long long)records->line, words,
                 strstr(words, "trailing") ? "; for one object a line, use lm.jsonl" : "");
}

static lm_status no_array(const array *self, lm_error *err) {
  const char *lack = self->path_size ? "has no array under that member" : "is not an array";
  if (self->hint[0])
    return lm_fail(err, LM_EINPUT, "%s %s; member names the one to read, and \"%s\" holds one",
                   self->records.name, lack, self->hint);
  return lm_fail(err, LM_EINPUT, "%s %s; give an array of objects, or use lm.jsonl",
                 self->records.name, lack);
}

/* Where the brackets close that open at `at`; or 0 if only the parser can tell. */
static size_t object_end(const char *bytes, size_t at, size_t size) {
  size_t depth = 0, escaped = SIZE_MAX;
  for (bool quoted = false; at < size; at += sizeof(lm_vector)) {
    lm_vector own = lm_load_vector(bytes + at), curled = own | 32; /* Makes [ a {, and ] a }. */
    uint32_t marks = lm_vector_bits((own == '"') | (own == '\\') | (own == '\n') | (curled == '{') |
                                    (curled == '}'));
    for (marks &= lm_vector_mask(size - at); marks; marks &= marks - 1) {
      size_t here = at + (size_t)__builtin_ctz(marks);
      char byte = bytes[here];
      if (byte == '"') {
        quoted ^= here != escaped;
      } else if (byte == '\\') {
        escaped = here + (here != escaped);
      } else if (byte == '\n' ? quoted
                              : !quoted && (byte | 32) == '{' && ++depth > LM_MAX_NESTING) {
        return 0;
      } else if (!quoted && (byte | 32) == '}' && !--depth) {
        return here + 1;
      }
    }
  }
  return 0;
}

static size_t after_spaces(const lm_records *records, size_t at) {
  while (at < records->size && lm_json_is_space(records->bytes[at]))
    at++;
  return at;
}

/* Takes the objects that follow an item. The parser, which has just read that, never sees them. */
static void skim(array *self) {
  const lm_records *records = &self->records;
  for (;;) {
    size_t comma = after_spaces(records, self->fed), open = after_spaces(records, comma + 1);
    if (open >= records->size || records->bytes[comma] != ',' || records->bytes[open] != '{')
      return;
    span item = {open, object_end(records->bytes, open, records->size)};
    if (!item.end)
      return;
    lm_append(&self->items, &item, sizeof item);
    self->fed = self->mark = item.end;
  }
}

/* Gives the parser pieces that end in a brace, until one ends an item. They double, since a text
 * that a piece cuts is lexed again. */
static lm_status feed(array *self, lm_error *err) {
  const lm_records *records = &self->records;
  for (size_t least = 0; self->fed < records->size; least = 2 * least + 1) {
    const char *start = records->bytes + self->fed;
    size_t left = records->size - self->fed;
    const char *brace = least < left ? memchr(start + least, '}', left - least) : NULL;
    size_t size = brace ? (size_t)(brace - start) + 1 : left;
    if (yajl_parse(records->parser, (const unsigned char *)start, size) != yajl_status_ok)
      return not_json(self, err);
    self->fed += size;
    if (brace && is_inside(self) && self->depth == self->entered && self->mark == self->fed) {
      skim(self);
      least = 0;
    }
  }
  return self->items.failed ? lm_no_memory(err) : LM_OK;
}

static lm_status find_items(array *self, lm_error *err) {
  lm_records *records = &self->records;
  self->items.size = self->taken = 0;
  if (records->ended) {
    self->done = true;
    if (yajl_complete_parse(records->parser) != yajl_status_ok)
      return not_json(self, err);
    return self->found ? LM_OK : no_array(self, err);
  }
  skip_to(records, self->mark);
  size_t kept = records->size - records->start;
  LM_TRY(lm_records_refill(records, err));
  self->mark = records->start;
  self->fed = records->start + kept;
  return feed(self, err);
}

static lm_status next_item(lm_records *records, lm_cell *record, lm_error *err) {
  array *self = (array *)records;
  *record = LM_NULL;
  while (!has_items(self) && !self->done)
    LM_TRY(find_items(self, err));
  if (self->done)
    return LM_OK;
  *record = take_item(self);
  return LM_OK;
}

lm_status lm_records_of_array(lm_input *input, const char *name, const lm_cell *path, size_t count,
                              lm_records **out, lm_error *err) {
  static const yajl_callbacks callbacks = {.yajl_null = end_value,
                                           .yajl_boolean = on_boolean,
                                           .yajl_number = on_number,
                                           .yajl_string = on_string,
                                           .yajl_start_map = on_object,
                                           .yajl_map_key = on_key,
                                           .yajl_end_map = on_close,
                                           .yajl_start_array = on_array,
                                           .yajl_end_array = on_close};
  array *self = lm_records_new(sizeof *self, input, name);
  if (!(*out = (lm_records *)self) || !(self->records.parser = yajl_alloc(&callbacks, NULL, self)))
    return lm_no_memory(err);
  yajl_config(self->records.parser, yajl_dont_validate_strings, true);
  lm_arena *arena = self->items.arena = &self->records.shared.arena;
  lm_cell *names = lm_alloc(arena, count, sizeof *names);
  for (size_t i = 0; i < count; i++)
    if (!names ||
        !(names[i] = lm_text(lm_arena_copy(arena, path[i].text, path[i].size), path[i].size)).text)
      return lm_no_memory(err);
  self->records.next = next_item;
  self->path = names;
  self->path_size = count;
  self->wanted = true;
  return LM_OK;
}
