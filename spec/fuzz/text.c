/* The quick check of text may pass only what utf8proc would leave as it is, wherever in a block of
 * 64 bytes a character falls. */
#include "value/text.h"

#include "reading.h"

#include <utf8proc.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint8_t *normal = NULL;
  utf8proc_ssize_t normal_size =
      utf8proc_map(data, (utf8proc_ssize_t)size, &normal, UTF8PROC_STABLE | UTF8PROC_COMPOSE);
  bool is_normal = normal_size == (utf8proc_ssize_t)size && !memcmp(normal, data, size);
  free(normal);

  enum { BLOCK = 64 };
  lm_arena arena = {0};
  char *text = lm_alloc(&arena, BLOCK + size + LM_SLACK, 1);
  require(text != NULL);
  memset(text, ' ', BLOCK);
  memset(mempcpy(text + BLOCK, data, size), 0x80, LM_SLACK);
  bool passes = lm_text_is_normal(text + BLOCK, size);
  require(is_normal || !passes);
  for (size_t before = 1; before < BLOCK; before++)
    require(lm_text_is_normal(text + BLOCK - before, before + size) == passes);
  lm_arena_free(&arena);
  return 0;
}
