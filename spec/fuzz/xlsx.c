/* Reads any bytes as a workbook. Few get past a zip's checksums, so unless they start as a zip does
 * they are packed into one first, as the part that is read as strings, elements and a sheet. */
#include "xlsx/sheet.h"

#include "reading.h"

#define PART "xl/worksheets/sheet1.xml"

static void read_sheet(lm_book *book, bool from_1904) {
  static const char nulls[4 + LM_SLACK] = "#N/A";
  const lm_cell null = lm_text(nulls, 4);
  lm_sheet_options options = {.styles = lm_text("\0dmce\5\36", 7),
                              .from_1904 = from_1904,
                              .first_line = 2,
                              .totals_line = 9,
                              .nulls = &null,
                              .null_count = 1};
  lm_sheet *sheet;
  lm_error err;
  for (bool more = lm_sheet_open(book, PART, options, &sheet, &err) == LM_OK; more;) {
    lm_batch *batch = lm_batch_new(2);
    require(batch);
    more = lm_sheet_read(sheet, batch, 1000, &err) == LM_OK && batch->rows;
    if (more)
      require_typable(batch);
    lm_release(batch);
  }
  lm_release(sheet);
}

static void read_book(const void *bytes, size_t size) {
  lm_input *input = input_of(bytes, size);
  lm_book *book;
  lm_error err;
  if (lm_book_open(input, "fuzz", &book, &err) == LM_OK) {
    lm_buffer rows = {.arena = &book->shared.arena};
    if (lm_book_load_strings(book, PART, &err) == LM_OK)
      require(lm_book_elements(book, PART, "sheetData", "row", &rows, &err) == LM_OK);
    read_sheet(book, size % 2);
  }
  lm_release(book);
  lm_release(input);
}

static void read_packed(const uint8_t *bytes, size_t size) {
  zip_source_t *archive = zip_source_buffer_create(NULL, 0, 0, NULL);
  zip_source_keep(archive);
  zip_t *zip = zip_open_from_source(archive, ZIP_TRUNCATE, NULL);
  require(zip && zip_file_add(zip, PART, zip_source_buffer(zip, bytes, size, 0), 0) == 0 &&
          !zip_set_file_compression(zip, 0, ZIP_CM_STORE, 0) && !zip_close(zip));
  size_t room = size + 1024;
  char *packed = malloc(room);
  require(packed && !zip_source_open(archive));
  read_book(packed, (size_t)zip_source_read(archive, packed, room));
  free(packed);
  zip_source_free(archive);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  if (size && *bytes == 'P')
    read_book(bytes, size);
  else
    read_packed(bytes, size);
  return 0;
}
