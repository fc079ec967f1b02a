#include "export/whole.h"

#include <zip.h>

/* More than ever comes before the rows, or after them. */
enum { PIECE = 2 << 20 };

/* Reads up to `size` bytes, and ends them in NUL. */
static size_t read_piece(zip_file_t *sheet, char *to, size_t size) {
  zip_int64_t got = zip_fread(sheet, to, size);
  size = got > 0 ? (size_t)got : 0;
  to[size] = '\0';
  return size;
}

static bool is_whole(zip_file_t *sheet, size_t row_bytes, char *piece) {
  static const char before[] = "<sheetData>", after[] = "</sheetData>";
  size_t size = read_piece(sheet, piece, PIECE);
  const char *start = strstr(piece, before);
  if (!start)
    return false;
  size_t end = (size_t)(start - piece) + sizeof before - 1 + row_bytes;
  for (; size && end >= size; size = read_piece(sheet, piece, PIECE))
    end -= size;
  if (!size)
    return false;
  read_piece(sheet, piece + size, PIECE);
  return !strncmp(piece + end, after, sizeof after - 1) && strstr(piece + end, "</worksheet>");
}

bool lm_sheet_is_whole(const char *path, size_t row_bytes, lm_arena *arena) {
  char *piece = lm_alloc(arena, 2 * PIECE + 1, 1);
  zip_t *book = piece ? zip_open(path, ZIP_RDONLY, NULL) : NULL;
  if (!book)
    return false;
  zip_file_t *sheet = zip_fopen(book, "xl/worksheets/sheet1.xml", 0);
  bool whole = sheet && is_whole(sheet, row_bytes, piece);
  if (sheet)
    zip_fclose(sheet);
  zip_discard(book);
  return whole;
}
