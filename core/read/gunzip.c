#include "read/input.h"

#include <limits.h>
#include <zlib.h>

enum { PACKED_BLOCK = 64 << 10, GZIP_WINDOW = 16 + MAX_WBITS };

typedef struct {
  lm_input input;
  lm_input *from;
  const char *name;
  z_stream stream;
  uint64_t packed, unpacked;
  bool in_member; /* A file may be several gzip files, one after another. */
  char block[PACKED_BLOCK];
} gunzip_input;

static lm_status refill(gunzip_input *self, size_t wanted, lm_error *err) {
  size_t size;
  LM_TRY(lm_input_fill(self->from, self->block, wanted, &size, err));
  self->stream.next_in = (Bytef *)self->block;
  self->stream.avail_in = (uInt)size;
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
  self->stream.avail_in -= (uInt)*size;
  return LM_OK;
}

static lm_status unpack_some(gunzip_input *self, lm_error *err) {
  int result = inflate(&self->stream, Z_NO_FLUSH);
  self->in_member = result != Z_STREAM_END;
  if (result == Z_STREAM_END)
    result = inflateReset(&self->stream);
  if (result == Z_MEM_ERROR)
    return lm_no_memory(err);
  if (result != Z_OK)
    return lm_fail(err, LM_EINPUT, "%s is a damaged gzip file (%s); get it again", self->name,
                   self->stream.msg ? self->stream.msg : "it is cut short");
  return LM_OK;
}

static lm_status read_packed(lm_input *input, char *to, size_t capacity, size_t *size,
                             lm_error *err) {
  gunzip_input *self = (gunzip_input *)input;
  self->stream.next_out = (Bytef *)to;
  self->stream.avail_out = (uInt)lm_min(capacity, UINT_MAX);
  for (*size = 0; !*size; *size = (size_t)((char *)self->stream.next_out - to)) {
    if (!self->stream.avail_in)
      LM_TRY(refill(self, sizeof self->block, err));
    if (!self->stream.avail_in && !self->in_member)
      return LM_OK;
    LM_TRY(unpack_some(self, err));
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
  (void)inflateEnd(&self->stream);
  lm_release(self->from);
}

lm_status lm_input_gunzip(lm_input *from, const char *name, lm_input **out, lm_error *err) {
  static const char magic[] = {'\x1F', '\x8B'};
  gunzip_input *self = lm_shared_new(sizeof *self, close_gunzip);
  if (!(*out = (lm_input *)self))
    return lm_no_memory(err);
  self->from = lm_retain(from);
  self->input.read = read_plain;
  LM_TRY(refill(self, sizeof magic, err));
  if (memcmp(self->block, magic, sizeof magic) != 0)
    return LM_OK;
  self->input.read = read_packed;
  self->name = lm_arena_copy(&self->input.shared.arena, name, strlen(name));
  return self->name && inflateInit2(&self->stream, GZIP_WINDOW) == Z_OK ? LM_OK : lm_no_memory(err);
}
