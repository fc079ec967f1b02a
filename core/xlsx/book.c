#include "xlsx/part.h"

#include <errno.h>
#include <stdio.h>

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

static lm_status no_temporary_file(lm_error *err) {
  char reason[128];
  return lm_fail(err, LM_EIO, "cannot use a temporary file: %s",
                 strerror_r(errno, reason, sizeof reason));
}

static lm_status copy_input(lm_book *book, lm_input *input, FILE *file, lm_error *err) {
  char block[64 << 10];
  for (size_t size = sizeof block; size == sizeof block; book->size += size) {
    LM_TRY(lm_input_fill(input, block, sizeof block, &size, err));
    if (!book->size)
      LM_TRY(check_start(book->name, block, size, err));
    if (fwrite(block, 1, size, file) < size)
      return no_temporary_file(err);
  }
  return fseek(file, 0, SEEK_SET) ? no_temporary_file(err) : LM_OK;
}

lm_status lm_book_open(lm_input *input, const char *name, lm_book **out, lm_error *err) {
  lm_book *book = *out = lm_shared_new(sizeof *book, close_book);
  if (!book || !(book->name = lm_arena_copy(&book->shared.arena, name, strlen(name))))
    return lm_no_memory(err);
  book->strings.arena = &book->shared.arena;
  FILE *file = tmpfile();
  if (!file)
    return no_temporary_file(err);
  lm_status status = copy_input(book, input, file, err);
  /* The source takes over the file, and the archive the source. */
  zip_source_t *source = status == LM_OK ? zip_source_filep_create(file, 0, -1, NULL) : NULL;
  if (!source) {
    (void)fclose(file);
    return status == LM_OK ? lm_no_memory(err) : status;
  }
  if ((book->zip = zip_open_from_source(source, ZIP_RDONLY, NULL)))
    return LM_OK;
  zip_source_free(source);
  return lm_fail(err, LM_EINPUT, "%s is damaged or cut short; get a whole copy", name);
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
  lm_cell text = lm_part_take_text(part, &part->book->shared.arena);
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
