#include "read/input.h"

#include "base/wide.h"

#include <isa-l/igzip_lib.h>
#include <limits.h>

enum { PACKED_BLOCK = 64 << 10 };

typedef struct {
  lm_input input;
  lm_input *from;
  const char *name;
  struct inflate_state stream;
  struct isal_gzip_header header;
  uint64_t packed, unpacked;
  enum { BETWEEN, IN_HEADER, IN_DATA } place; /* A file may be several, one after another. */
  char block[PACKED_BLOCK];
} gunzip_input;

static lm_status refill(gunzip_input *self, size_t wanted, lm_error *err) {
  size_t size;
  LM_TRY(lm_input_fill(self->from, self->block, wanted, &size, err));
  self->stream.next_in = (uint8_t *)self->block;
  self->stream.avail_in = (uint32_t)size;
  self->packed += size;
  return LM_OK;
}

static lm_status read_plain(lm_input *input, char *to, size_t capacity, size_t *size,
                            lm_error *err) {
  gunzip_input *self = (gunzip_input *)input;
  if (!self->stream.avail_in)
    return self->from->read(self->from, to, capacity, size, err);
  *size = lm_min(capacity, self->stream.avail_in);
  memcpy(to, self->stream.next_in, *size);
  self->stream.next_in += *size;
  self->stream.avail_in -= (uint32_t)*size;
  return LM_OK;
}

static lm_status damaged(const gunzip_input *self, const char *cause, lm_error *err) {
  return lm_fail(err, LM_EINPUT, "%s is a damaged gzip file (%s); get it again", self->name, cause);
}

static lm_status read_header(gunzip_input *self, lm_error *err) {
  if (self->place == BETWEEN && !*self->stream.next_in) { /* Some programs pad with zeros. */
    self->stream.next_in++;
    self->stream.avail_in--;
    return LM_OK;
  }
  if (self->place == BETWEEN) {
    isal_inflate_reset(&self->stream);
    isal_gzip_header_init(&self->header);
    self->stream.crc_flag = ISAL_GZIP_NO_HDR_VER;
  }
  int result = isal_read_gzip_header(&self->stream, &self->header);
  self->place = result == ISAL_DECOMP_OK ? IN_DATA : IN_HEADER;
  return result < 0 ? damaged(self, "a header is wrong", err) : LM_OK;
}

static lm_status unpack_some(gunzip_input *self, lm_error *err) {
  int result = isal_inflate(&self->stream);
  lm_leave_wide_code();
  self->place = self->stream.block_state == ISAL_BLOCK_FINISH ? BETWEEN : IN_DATA;
  return result < 0 ? damaged(self, "its data fails a check", err) : LM_OK;
}

static lm_status read_packed(lm_input *input, char *to, size_t capacity, size_t *size,
                             lm_error *err) {
  gunzip_input *self = (gunzip_input *)input;
  self->stream.next_out = (uint8_t *)to;
  self->stream.avail_out = (uint32_t)lm_min(capacity, UINT_MAX);
  for (*size = 0; !*size; *size = (size_t)((char *)self->stream.next_out - to)) {
    if (!self->stream.avail_in)
      LM_TRY(refill(self, sizeof self->block, err));
    bool ended = !self->stream.avail_in;
    if (ended && self->place == BETWEEN)
      return LM_OK;
    LM_TRY(self->place == IN_DATA ? unpack_some(self, err) : read_header(self, err));
    if (ended && self->place != BETWEEN && (char *)self->stream.next_out == to)
      return damaged(self, "it is cut short", err);
  }
  self->unpacked += *size;
  if (self->unpacked > LM_FREE_UNPACKED && self->unpacked / LM_MAX_RATIO > self->packed)
    return lm_fail(err, LM_EINPUT,
                   "%s unpacks to over %d MiB and over %d times its size, which is the limit; "
                   "if that is right, unpack it first",
                   self->name, LM_FREE_UNPACKED >> 20, LM_MAX_RATIO);
  return LM_OK;
}

static void close_gunzip(void *object) {
  gunzip_input *self = object;
  lm_release(self->from);
}

lm_status lm_input_gunzip(lm_input *from, const char *name, lm_input **out, lm_error *err) {
  static const char magic[] = {'\x1F', '\x8B'};
  gunzip_input *self = lm_shared_new(sizeof *self, close_gunzip);
  if (!(*out = (lm_input *)self))
    return lm_no_memory(err);
  self->from = lm_retain(from);
  self->input.read = read_plain;
  isal_inflate_init(&self->stream);
  LM_TRY(refill(self, sizeof magic, err));
  if (memcmp(self->block, magic, sizeof magic) != 0)
    return LM_OK;
  self->input.read = read_packed;
  self->name = lm_arena_copy(&self->input.shared.arena, name, strlen(name));
  return self->name ? LM_OK : lm_no_memory(err);
}
