/* Prints how libcsv alone reads standard input: each cell ends in 0x1F, and each row in 0x1E. */
#include <csv.h>

static void print_cell(void *text, size_t size, void *out) {
  if (size)
    (void)fwrite(text, 1, size, out);
  (void)fputc(0x1F, out);
}

static void print_row_end(int byte, void *out) {
  (void)byte;
  (void)fputc(0x1E, out);
}

int main(void) {
  struct csv_parser parser;
  char block[4096];
  if (csv_init(&parser, 0))
    return 1;
  for (size_t size = sizeof block; size == sizeof block;) {
    size = fread(block, 1, sizeof block, stdin);
    if (csv_parse(&parser, block, size, print_cell, print_row_end, stdout) != size)
      return 1;
  }
  int failed = csv_fini(&parser, print_cell, print_row_end, stdout);
  csv_free(&parser);
  return failed;
}
