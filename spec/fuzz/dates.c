/* The input is formats, one a line, then an empty line, then cells, one a line. A reader that
 * remembers shapes must agree with one that does not, and a value must survive being printed. */
#include "parse/date.h"
#include "value/calendar.h"
#include "value/convert.h"

#include <assert.h>

enum { MOST_FORMATS = 4 };

static lm_cell take_line(lm_cell *rest) {
  const char *end = memchr(rest->text, '\n', rest->size);
  lm_cell line = end ? lm_text_until(rest->text, end) : *rest;
  *rest = lm_text_until(line.text + line.size + (end != NULL), rest->text + rest->size);
  return line;
}

static void check_cell(lm_arena *arena, lm_date_reader readers[2], lm_cell text, lm_type type) {
  lm_cell value, again, printed;
  const char *reason = lm_date_read(&readers[0], text, type, &value);
  assert(reason == lm_date_read(&readers[1], text, type, &again));
  assert(value.size == again.size && value.number == again.number);
  if (lm_date_read_alike(&readers[0], &text, 1, type, &again))
    assert(!reason && value.number == again.number);
  if (!value.size)
    return;
  assert((type == LM_DATE ? lm_day_in_range : lm_time_in_range)(value.number));
  assert(!lm_convert(arena, NULL, type, value, LM_TEXT, &printed));
  assert(!lm_convert(arena, NULL, LM_TEXT, printed, type, &again) && again.number == value.number);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lm_arena arena = {0};
  lm_cell rest = lm_text(lm_arena_copy(&arena, (const char *)data, size), size), line;
  lm_date_format formats[MOST_FORMATS];
  lm_date_reading reading = {.formats = formats,
                             .zone = size % 2 ? lm_zone_find("America/Sao_Paulo") : NULL,
                             .pivot = 69,
                             .mismatch = "is not a date"};
  bool has_time = false;
  while (reading.count < MOST_FORMATS && (line = take_line(&rest)).size)
    if (!lm_date_format_compile(line, &formats[reading.count]))
      has_time |= lm_date_format_has_time(&formats[reading.count++]);

  lm_date_reader readers[2];
  lm_date_reader_start(&readers[0], &reading);
  lm_date_reader_start(&readers[1], &reading);
  readers[1].longest_shape = 0;
  while (rest.size) {
    line = take_line(&rest);
    if (line.size && !lm_text_normalize(&arena, line, &line)) {
      lm_cell value;
      lm_convert(&arena, reading.zone, LM_TEXT, line, LM_TIME, &value);
      check_cell(&arena, readers, line, has_time ? LM_TIME : LM_DATE);
    }
  }
  lm_arena_free(&arena);
  return 0;
}
