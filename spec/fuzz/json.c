/* Reads any bytes as JSON Lines, as an array, and as an array under two members. */
#include "json/members.h"
#include "json/records.h"

#include "reading.h"

static void read_all(lm_records *records, bool by_lines) {
  lm_members members = {.name = "fuzz", .by_lines = by_lines};
  for (bool more = true; more;) {
    lm_batch *batch = lm_batch_new(3);
    lm_error err;
    require(batch);
    more = lm_records_read(records, batch, 1000, &err) == LM_OK && batch->rows &&
           lm_members_run(&members.step, batch, &err) == LM_OK;
    if (more)
      require_typable(batch);
    lm_release(batch);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  const lm_cell path[] = {lm_text("a", 1), lm_text("b", 1)};
  for (size_t way = 0; way < 3; way++) {
    lm_input *input = input_of(bytes, size);
    lm_records *records;
    lm_error err;
    require((way ? lm_records_of_array(input, "fuzz", path, 2 * (way - 1), &records, &err)
                 : lm_records_of_lines(input, "fuzz", &records, &err)) == LM_OK);
    read_all(records, !way);
    lm_release(records);
    lm_release(input);
  }
  return 0;
}
