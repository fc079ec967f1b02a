#include "xlsx/part.h"

#include "base/spill.h"

/* These are held in memory. */
enum { MAX_STRINGS = 1 << 30, MAX_ELEMENTS = 32 << 20 };

static void close_book(void *object) {
  lm_book *book = object;
  if (book->zip)
    zip_discard(book->zip);
}

static lm_status check_start(const char *name, const char *bytes, size_t size, lm_error *err) {
  if (size >= 4 && !memcmp(bytes, "\xD0\xCF\x11\xE0", 4))
    return lm_fail(err, LM_EINPUT,
                   "%s is an old .xls workbook, or has a password; save it as .xlsx without one",
                   name);
  if (size < 2 || memcmp(bytes, "PK", 2) != 0)
    return lm_fail(err, LM_EINPUT,
                   "%s is not an .xlsx workbook; save it as one, or if it is text use lm.csv",
                   name);
  return LM_OK;
}

static lm_status copy_input(lm_book *book, lm_input *input, lm_spill *copy, lm_error *err) {
  char block[64 << 10];
  for (size_t size = sizeof block; size == sizeof block; book->size += size) {
    LM_TRY(lm_input_fill(input, block, sizeof block, &size, err));
    if (!book->size)
      LM_TRY(check_start(book->name, block, size, err));
    LM_TRY(lm_spill_append(copy, block, size, err));
  }
  return LM_OK;
}

/* The archive takes over the copy's file. */
static lm_status open_archive(lm_book *book, lm_spill *copy, lm_error *err) {
  if (!(book->zip = zip_fdopen(copy->file, 0, NULL)))
    return lm_fail(err, LM_EINPUT, "%s is damaged or cut short; get a whole copy", book->name);
  copy->file = -1;
  return LM_OK;
}

lm_status lm_book_open(lm_input *input, const char *name, lm_book **out, lm_error *err) {
  lm_book *book = *out = lm_shared_new(sizeof *book, close_book);
  if (!book || !(book->name = lm_arena_copy(&book->shared.arena, name, strlen(name))))
    return lm_no_memory(err);
  book->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  book->strings.arena = &book->shared.arena;
  lm_spill *copy;
  lm_status status = lm_spill_open(&copy, err);
  if (status == LM_OK)
    status = copy_input(book, input, copy, err);
  if (status == LM_OK)
    status = open_archive(book, copy, err);
  lm_release(copy);
  return status;
}

static lm_status read_whole(lm_part *part, lm_book *book, const char *name, lm_error *err) {
  lm_status status = lm_part_open(part, book, name, err);
  if (status == LM_OK)
    status = lm_part_run(part, err);
  lm_part_close(part);
  return status;
}

typedef struct {
  lm_part part;
  bool phonetic; /* Within a reading aid, whose text is not the cell's. */
  size_t size;
} string_reader;

static void start_string(lm_part *part, const char *name, const char **attributes) {
  string_reader *self = (string_reader *)part;
  (void)attributes;
  self->phonetic |= lm_is_named(name, "rPh");
  part->collecting = !self->phonetic && lm_is_named(name, "t");
}

static void end_string(lm_part *part, const char *name) {
  string_reader *self = (string_reader *)part;
  self->phonetic &= !lm_is_named(name, "rPh");
  part->collecting = false;
  if (!lm_is_named(name, "si"))
    return;
  lm_cell text = lm_part_take_text(part, &part->book->shared.arena, true);
  lm_append(&part->book->strings, &text, sizeof text);
  self->size += text.size + sizeof text;
  if (self->size > MAX_STRINGS)
    lm_part_fail(part, "has more than the 1 GiB of shared text that a workbook may have");
}

lm_status lm_book_load_strings(lm_book *book, const char *part, lm_error *err) {
  string_reader reader = {.part = {.start = start_string, .end = end_string}};
  LM_TRY(read_whole(&reader.part, book, part, err));
  return book->strings.failed ? lm_no_memory(err) : LM_OK;
}

typedef struct {
  lm_part part;
  const char *parent, *element;
  bool inside;
  lm_buffer *out;
} element_reader;

static void start_element(lm_part *part, const char *name, const char **attributes) {
  element_reader *self = (element_reader *)part;
  self->inside |= lm_is_named(name, self->parent);
  if (!self->inside || !lm_is_named(name, self->element))
    return;
  for (size_t i = 0; attributes[i]; i++) {
    const char *word = i % 2 ? attributes[i] : lm_local_name(attributes[i]);
    word = i % 2 || *word ? word : attributes[i];
    lm_append(self->out, word, strlen(word) + 1);
  }
  lm_append(self->out, "", 1);
  if (self->out->size > MAX_ELEMENTS)
    lm_part_fail(part, "has more than 32 MiB of <%s> elements, which is the limit", name);
}

static void end_element(lm_part *part, const char *name) {
  element_reader *self = (element_reader *)part;
  self->inside &= !lm_is_named(name, self->parent);
}

lm_status lm_book_elements(lm_book *book, const char *part, const char *parent, const char *element,
                           lm_buffer *out, lm_error *err) {
  element_reader reader = {
      {.start = start_element, .end = end_element}, parent, element, false, out};
  LM_TRY(read_whole(&reader.part, book, part, err));
  return out->failed ? lm_no_memory(err) : LM_OK;
}
