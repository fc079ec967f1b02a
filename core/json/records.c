#include "json/records.h"

#include "base/advice.h"
#include "base/vector.h"

#include <stdio.h>
#include <stdlib.h>

enum { BLOCK = 256 << 10 };

static void close_records(void *object) {
  lm_records *records = object;
  if (records->parser)
    yajl_free(records->parser);
  free(records->bytes);
  lm_release(records->input);
}

void *lm_records_new(size_t size, lm_input *input, const char *name) {
  lm_records *records = lm_shared_new(size, close_records);
  if (!records || !(records->name = lm_arena_copy(&records->shared.arena, name, strlen(name)))) {
    lm_release(records);
    return NULL;
  }
  records->input = lm_retain(input);
  records->line = 1;
  return records;
}

static lm_status too_long(const lm_records *records, lm_error *err) {
  return lm_fail(err, LM_EINPUT, "%s:%lld: a record is longer than the 64 MiB that one may hold",
                 records->name, (long long)records->line);
}

static lm_status skip_byte_order_mark(lm_records *records, lm_error *err) {
  if (records->size >= 3 && !memcmp(records->bytes, "\xEF\xBB\xBF", 3))
    records->start = 3;
  if (records->size >= 2 && memchr(records->bytes, 0, lm_min(records->size, 4)))
    return lm_fail(err, LM_EINPUT,
                   "%s:1: this is not UTF-8; name its encoding, " LM_ENCODING_ADVICE "\"UTF-16\"",
                   records->name);
  return LM_OK;
}

lm_status lm_records_refill(lm_records *records, lm_error *err) {
  size_t kept = records->size - records->start, got;
  if (kept > LM_MAX_CELL)
    return too_long(records, err);
  if (kept)
    memmove(records->bytes, records->bytes + records->start, kept);
  /* A long record is scanned again after each read, so the reads double. */
  size_t wanted = lm_max(BLOCK, kept);
  if (kept + wanted > records->capacity) {
    char *bytes = realloc(records->bytes, kept + wanted + LM_SLACK);
    if (!bytes)
      return lm_no_memory(err);
    records->bytes = bytes;
    records->capacity = kept + wanted;
  }
  LM_TRY(lm_input_fill(records->input, records->bytes + kept, wanted, &got, err));
  records->start = 0;
  records->size = kept + got;
  records->ended = got < wanted;
  if (records->begun)
    return LM_OK;
  records->begun = true;
  return skip_byte_order_mark(records, err);
}

lm_status lm_records_read(lm_records *records, lm_batch *batch, size_t bytes, lm_error *err) {
  lm_loose *loose = lm_loose_start(batch);
  if (!loose)
    return lm_no_memory(err);
  size_t row = 0;
  for (size_t used = 0; row < batch->rows && used < bytes; row++) {
    lm_cell record;
    LM_TRY(records->next(records, &record, err));
    if (!record.size)
      break;
    if (record.size > LM_MAX_CELL)
      return too_long(records, err);
    char *copy = lm_reserve(lm_batch_arena(batch), record.size);
    if (!copy)
      return lm_no_memory(err);
    lm_commit(lm_batch_arena(batch), lm_copy(copy, record.text, record.size));
    loose->raws[row] = lm_text(copy, record.size);
    loose->lines[row] = lm_number(records->line);
    used += record.size;
  }
  batch->rows = row;
  return LM_OK;
}

/* What people often write that JSON lacks, if the parser stopped on such a thing at `at`. */
static const char *usual_mistake(lm_cell given, size_t at) {
  size_t near = lm_min(given.size - at, sizeof "-Inf" - 1), before = at;
  if (memmem(given.text + at, near, "NaN", 3) || memmem(given.text + at, near, "Inf", 3))
    return "NaN and Infinity are no numbers there; write null";
  while (before && lm_json_is_space(given.text[before - 1]))
    before--;
  int byte = near ? given.text[at] : 0;
  if ((byte == ']' || byte == '}') && before && given.text[before - 1] == ',')
    return "a comma stands before a closing bracket; remove it";
  return byte == '`' ? "a ` stands outside any text; remove the fence round the document" : NULL;
}

void lm_json_mistake(yajl_handle parser, lm_cell given, char *to, size_t capacity) {
  const char *words =
      usual_mistake(given, lm_min(lm_max(yajl_get_bytes_consumed(parser), 1) - 1, given.size));
  unsigned char *message = yajl_get_error(parser, false, NULL, 0);
  const char *colon = message ? strstr((const char *)message, ": ") : NULL;
  if (!words)
    words = !colon                     ? "out of memory"
            : strstr(colon, "comment") ? "it has a comment; remove it"
            : strstr(colon, "EOF")     ? "it ends too early"
                                       : colon + 2;
  snprintf(to, capacity, "%.*s", (int)strcspn(words, ".\n"), words);
  yajl_free_error(parser, message);
}

int64_t lm_json_lines(lm_cell text) {
  int64_t count = 0;
  for (const char *at = text.text, *end = at + text.size;
       (at = memchr(at, '\n', (size_t)(end - at))); at++)
    count++;
  return count;
}

lm_status lm_json_check(lm_cell item, const char *name, long long line, lm_error *err) {
  yajl_handle parser = yajl_alloc(NULL, NULL, NULL);
  if (!parser)
    return lm_no_memory(err);
  yajl_config(parser, yajl_dont_validate_strings, true);
  lm_status status = LM_OK;
  if (yajl_parse(parser, (const unsigned char *)item.text, item.size) != yajl_status_ok) {
    char mistake[160];
    lm_json_mistake(parser, item, mistake, sizeof mistake);
    line += lm_json_lines(lm_text(item.text, lm_min(item.size, yajl_get_bytes_consumed(parser))));
    status = lm_fail(err, LM_EINPUT, "%s:%lld: this is not JSON: %s", name, line, mistake);
  }
  yajl_free(parser);
  return status;
}

/* Where the first line end from `start` on is, or `size`. */
static size_t find_line_end(const lm_records *records) {
  for (size_t at = records->start; at < records->size; at += sizeof(lm_vector)) {
    lm_vector bytes = lm_load_vector(records->bytes + at);
    uint32_t ends = lm_vector_bits((bytes == '\n') | (bytes == '\r'));
    if (ends)
      return lm_min(at + (size_t)__builtin_ctz(ends), records->size);
  }
  return records->size;
}

/* Takes a line, and sets *line to it without the spaces round it. */
static lm_status take_line(lm_records *records, lm_cell *line, lm_error *err) {
  size_t end;
  while ((end = find_line_end(records)) + 1 >= records->size && !records->ended)
    LM_TRY(lm_records_refill(records, err));
  const char *first = records->bytes + records->start, *last = records->bytes + end;
  bool pair = end + 1 < records->size && last[0] == '\r' && last[1] == '\n';
  records->start = lm_min(end + 1 + pair, records->size);
  while (first < last && lm_json_is_space(*first))
    first++;
  while (first < last && lm_json_is_space(last[-1]))
    last--;
  *line = lm_text_until(first, last);
  return LM_OK;
}

static lm_status next_line(lm_records *records, lm_cell *record, lm_error *err) {
  *record = LM_NULL;
  if (!records->begun)
    LM_TRY(lm_records_refill(records, err));
  while (!record->size && (records->start < records->size || !records->ended)) {
    records->line++;
    LM_TRY(take_line(records, record, err));
    records->skipped += !record->size;
  }
  return LM_OK;
}

lm_status lm_records_of_lines(lm_input *input, const char *name, lm_records **out, lm_error *err) {
  if (!(*out = lm_records_new(sizeof **out, input, name)))
    return lm_no_memory(err);
  (*out)->next = next_line;
  (*out)->line = 0;
  return LM_OK;
}
