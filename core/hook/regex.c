#include "hook/regex.h"

#include "value/unicode.h"

/* A match may take so many steps, and so many more for each byte; and so many KiB. */
enum { BASE_STEPS = 200000, STEPS_A_BYTE = 32, HEAP_KIB = 256 << 10 };

static const char too_hard[] =
    "takes too long to match; write the pattern without a repetition inside a repetition";

/* What one thread needs to match the cells of one batch. */
typedef struct {
  const lm_regex *regex;
  pcre2_match_data *data;
  pcre2_match_context *limits;
  const PCRE2_SIZE *spans;
} matcher;

static void close_regex(lm_step *step) {
  pcre2_code_free(((lm_regex *)step)->code);
}

lm_status lm_regex_compile(lm_regex *regex, lm_cell pattern, bool ignore_case, lm_error *err) {
  uint32_t options = PCRE2_UTF | PCRE2_UCP | PCRE2_NEVER_BACKSLASH_C | PCRE2_DOLLAR_ENDONLY;
  int failure;
  PCRE2_SIZE offset;
  regex->step.close = close_regex;
  regex->code =
      pcre2_compile((PCRE2_SPTR)pattern.text, pattern.size,
                    options | (ignore_case ? PCRE2_CASELESS : 0), &failure, &offset, NULL);
  if (!regex->code) {
    PCRE2_UCHAR message[256];
    pcre2_get_error_message(failure, message, sizeof message);
    return lm_fail(err, LM_EINPUT, "%s, after %zu bytes", (const char *)message, offset);
  }
  size_t jit_size = 0;
  if (pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE) == 0)
    pcre2_pattern_info(regex->code, PCRE2_INFO_JITSIZE, &jit_size);
  regex->jit = jit_size > 0;
  pcre2_pattern_info(regex->code, PCRE2_INFO_CAPTURECOUNT, &regex->groups);
  return LM_OK;
}

/* Positive for a match from `offset` on, PCRE2_ERROR_NOMATCH for none, and else it gave up. */
static int match(const matcher *self, lm_cell text, size_t offset, uint32_t options) {
  const pcre2_code *code = self->regex->code;
  PCRE2_SPTR subject = (PCRE2_SPTR)text.text;
  if (!offset)
    pcre2_set_match_limit(self->limits,
                          (uint32_t)lm_min(UINT32_MAX, BASE_STEPS + STEPS_A_BYTE * text.size));
  int found = PCRE2_ERROR_JIT_STACKLIMIT;
  if (self->regex->jit)
    found = pcre2_jit_match(code, subject, text.size, offset, options, self->data, self->limits);
  if (found == PCRE2_ERROR_JIT_STACKLIMIT)
    found = pcre2_match(code, subject, text.size, offset,
                        options | PCRE2_NO_JIT | PCRE2_NO_UTF_CHECK, self->data, self->limits);
  /* \K in a group that a lookaround calls can put a match's start anywhere. */
  bool astray = found > 0 && (self->spans[0] < offset || self->spans[0] > self->spans[1]);
  return astray ? PCRE2_ERROR_BADSUBSPATTERN : found;
}

static const char *why_not(int failure) {
  return failure == PCRE2_ERROR_NOMEMORY ? lm_out_of_memory : too_hard;
}

static lm_cell piece_text(const matcher *self, lm_piece piece, lm_cell text, int found) {
  const PCRE2_SIZE *span = self->spans + 2 * piece.group;
  if (piece.text.size || piece.group >= (size_t)found || span[0] == PCRE2_UNSET)
    return piece.text;
  return lm_text(text.text + span[0], span[1] - span[0]);
}

/* `text` needs LM_SLACK, which makes this quicker than lm_append. */
static void append(lm_buffer *out, lm_cell text) {
  char *room = text.size ? lm_buffer_room(out, text.size) : NULL;
  if (room)
    lm_buffer_keep(out, lm_copy(room, text.text, text.size));
}

static const char *replace(const matcher *self, lm_buffer *made, lm_cell text, lm_cell *out) {
  const lm_regex *regex = self->regex;
  int found = match(self, text, 0, 0);
  *out = text;
  if (found == PCRE2_ERROR_NOMATCH)
    return NULL;
  size_t done = made->size = 0;
  while (found > 0 && made->size <= LM_MAX_CELL) {
    append(made, lm_text(text.text + done, self->spans[0] - done));
    for (size_t i = 0; i < regex->piece_count; i++)
      append(made, piece_text(self, regex->pieces[i], text, found));
    done = self->spans[1];
    /* No empty match right after a match, or `.*` would replace twice. */
    found = regex->once || done == text.size ? PCRE2_ERROR_NOMATCH
                                             : match(self, text, done, PCRE2_NOTEMPTY_ATSTART);
  }
  append(made, lm_text(text.text + done, text.size - done));
  if (made->size > LM_MAX_CELL)
    return "grows past the 64 MiB that a cell may hold";
  if (found != PCRE2_ERROR_NOMATCH)
    return why_not(found);
  char *start = made->failed ? NULL : lm_reserve(made->arena, made->size);
  if (!start)
    return lm_out_of_memory;
  char *end = made->size ? lm_copy(start, made->bytes, made->size) : start;
  return lm_commit_text(made->arena, start, end, out);
}

static lm_status replace_all(const matcher *self, lm_batch *batch, lm_error *err) {
  const lm_cell *from = batch->columns[self->regex->from].cells;
  lm_buffer made = {.arena = lm_batch_arena(batch)};
  lm_cell *cells = lm_batch_add(batch, LM_TEXT);
  if (!cells)
    return lm_no_memory(err);
  for (size_t row = 0; row < batch->rows; row++) {
    const char *reason = from[row].size ? replace(self, &made, from[row], &cells[row]) : NULL;
    if (reason || !from[row].size)
      cells[row] = LM_NULL;
    if (reason)
      LM_TRY(lm_batch_fault(batch, row, self->regex->from, reason, err));
  }
  return LM_OK;
}

static lm_status extract_all(const matcher *self, lm_batch *batch, lm_error *err) {
  const lm_regex *regex = self->regex;
  const lm_cell *from = batch->columns[regex->from].cells;
  lm_cell **columns = lm_batch_add_several(batch, LM_TEXT, regex->piece_count);
  if (!columns)
    return lm_no_memory(err);
  for (size_t row = 0; row < batch->rows; row++) {
    int found = from[row].size ? match(self, from[row], 0, 0) : PCRE2_ERROR_NOMATCH;
    for (size_t i = 0; i < regex->piece_count; i++)
      columns[i][row] = found > 0 ? piece_text(self, regex->pieces[i], from[row], found) : LM_NULL;
    if (found <= 0 && found != PCRE2_ERROR_NOMATCH)
      LM_TRY(lm_batch_fault(batch, row, regex->from, why_not(found), err));
    else if (found <= 0 && from[row].size && !regex->optional)
      LM_TRY(lm_batch_fault(batch, row, regex->from,
                            "does not match the pattern; optional = true allows that", err));
  }
  return LM_OK;
}

static lm_status test_all(const matcher *self, lm_batch *batch, lm_error *err) {
  const lm_cell *from = batch->columns[self->regex->from].cells;
  lm_cell *cells = lm_batch_add(batch, LM_BOOLEAN);
  if (!cells)
    return lm_no_memory(err);
  for (size_t row = 0; row < batch->rows; row++) {
    lm_cell text = from[row];
    int found = text.size ? match(self, lm_text(text.text, strnlen(text.text, text.size)), 0, 0)
                          : PCRE2_ERROR_NOMATCH;
    if (found <= 0 && found != PCRE2_ERROR_NOMATCH)
      return found == PCRE2_ERROR_NOMEMORY ? lm_no_memory(err)
                                           : lm_fail(err, LM_EINPUT, "a text %s", too_hard);
    cells[row] = lm_number_if(found > 0, text.size);
  }
  return LM_OK;
}

static lm_status run_matching(lm_step *step, lm_batch *batch, lm_error *err,
                              lm_status (*run)(const matcher *, lm_batch *, lm_error *)) {
  const lm_regex *regex = (const lm_regex *)step;
  matcher self = {regex, pcre2_match_data_create_from_pattern(regex->code, NULL),
                  pcre2_match_context_create(NULL), NULL};
  lm_status status;
  if (self.data && self.limits) {
    self.spans = pcre2_get_ovector_pointer(self.data);
    pcre2_set_heap_limit(self.limits, HEAP_KIB);
    status = run(&self, batch, err);
  } else {
    status = lm_no_memory(err);
  }
  pcre2_match_data_free(self.data);
  pcre2_match_context_free(self.limits);
  return status;
}

lm_status lm_replace_run(lm_step *step, lm_batch *batch, lm_error *err) {
  return run_matching(step, batch, err, replace_all);
}

lm_status lm_extract_run(lm_step *step, lm_batch *batch, lm_error *err) {
  return run_matching(step, batch, err, extract_all);
}

lm_status lm_test_run(lm_step *step, lm_batch *batch, lm_error *err) {
  return run_matching(step, batch, err, test_all);
}
