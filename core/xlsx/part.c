#include "xlsx/part.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <utf8proc.h>

enum { BLOCK = 256 << 10, MAX_DEPTH = 100, MAX_TAG = 8 << 20 };

void lm_part_pause(lm_part *part) {
  part->paused = true;
  XML_StopParser(part->parser, true);
}

void lm_part_fail(lm_part *part, const char *format, ...) {
  char words[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(words, sizeof words, format, arguments);
  va_end(arguments);
  if (part->failure.status == LM_OK)
    lm_describe(&part->failure, LM_EINPUT, "%s %s", part->book->name, words);
  XML_StopParser(part->parser, false);
}

void lm_part_no_memory(lm_part *part) {
  (void)lm_no_memory(&part->failure);
  XML_StopParser(part->parser, false);
}

static void on_start(void *context, const char *name, const char **attributes) {
  lm_part *part = context;
  part->parsed = part->unpacked;
  if (++part->depth > MAX_DEPTH)
    lm_part_fail(part, "is damaged: its XML lies more than 100 deep");
  if (part->failure.status == LM_OK)
    part->start(part, lm_local_name(name), attributes);
}

static void on_end(void *context, const char *name) {
  lm_part *part = context;
  part->depth--;
  if (part->failure.status == LM_OK)
    part->end(part, lm_local_name(name));
}

static void on_text(void *context, const char *text, int size) {
  lm_part *part = context;
  part->parsed = part->unpacked;
  if (part->collecting && part->text.size + (size_t)size > LM_MAX_CELL)
    lm_part_fail(part, "has a text longer than the 64 MiB that a cell may hold");
  else if (part->collecting)
    lm_append(&part->text, text, (size_t)size);
}

static void on_doctype(void *context, const char *name, const char *system, const char *id,
                       int inner) {
  (void)name, (void)system, (void)id, (void)inner;
  lm_part_fail(context, "is damaged: its XML has a DOCTYPE, which no spreadsheet writes");
}

static lm_status damaged(const lm_part *part, const char *cause, lm_error *err) {
  return lm_fail(err, LM_EINPUT, "%s is damaged: %s", part->book->name, cause);
}

static void unpack(lm_job *job) {
  lm_block_ahead *ahead = (lm_block_ahead *)job;
  pthread_mutex_lock(&ahead->book->lock);
  ahead->size = zip_fread(ahead->file, ahead->bytes, BLOCK);
  pthread_mutex_unlock(&ahead->book->lock);
}

static lm_status open_file(lm_part *part, const char *name, lm_error *err) {
  lm_book *book = part->book;
  if ((part->ahead.file = zip_fopen(book->zip, name, ZIP_FL_NOCASE)))
    return LM_OK;
  if (zip_error_code_zip(zip_get_error(book->zip)) != ZIP_ER_NOENT)
    return damaged(part, zip_strerror(book->zip), err);
  return lm_fail(err, LM_EINPUT, "%s is not a whole workbook: it has no %s; save it as .xlsx",
                 book->name, name);
}

lm_status lm_part_open(lm_part *part, lm_book *book, const char *name, lm_error *err) {
  part->book = lm_retain(book);
  part->text.arena = &book->shared.arena;
  part->ahead = (lm_block_ahead){.job.run = unpack, .book = book, .bytes = malloc(BLOCK)};
  pthread_mutex_lock(&book->lock);
  lm_status status = open_file(part, name, err);
  pthread_mutex_unlock(&book->lock);
  LM_TRY(status);
  if (!part->ahead.bytes || !(part->parser = XML_ParserCreate(NULL)))
    return lm_no_memory(err);
  XML_SetUserData(part->parser, part);
  XML_SetElementHandler(part->parser, on_start, on_end);
  XML_SetCharacterDataHandler(part->parser, on_text);
  XML_SetStartDoctypeDeclHandler(part->parser, on_doctype);
  return LM_OK;
}

/* Sets *result to what expat makes of the next block. Sizes that the archive states may lie, so the
 * limit goes by what does come out. */
static lm_status feed(lm_part *part, enum XML_Status *result, lm_error *err) {
  /* expat may put off a long tag until twice as much has come. */
  if (part->unpacked - part->parsed > 2 * (uint64_t)MAX_TAG)
    return damaged(part, "its XML has a tag longer than 8 MiB", err);
  void *room = XML_GetBuffer(part->parser, BLOCK);
  if (!room)
    return lm_no_memory(err);
  lm_block_ahead *ahead = &part->ahead;
  (ahead->pending ? lm_pool_wait : unpack)(&ahead->job);
  zip_int64_t size = ahead->size;
  ahead->pending = size == BLOCK;
  if (size < 0)
    return damaged(part, zip_file_strerror(ahead->file), err);
  memcpy(room, ahead->bytes, (size_t)size);
  if (ahead->pending)
    lm_pool_submit_aside(&ahead->job);
  part->unpacked += (uint64_t)size;
  if (part->unpacked > LM_FREE_UNPACKED && part->unpacked / LM_MAX_RATIO > part->book->size)
    return lm_fail(err, LM_EINPUT, "%s unpacks to more than %d times its size, which is the limit",
                   part->book->name, LM_MAX_RATIO);
  *result = XML_ParseBuffer(part->parser, (int)size, size == 0);
  return LM_OK;
}

lm_status lm_part_run(lm_part *part, lm_error *err) {
  for (XML_ParsingStatus state = {0}; !part->done; part->done = state.parsing == XML_FINISHED) {
    enum XML_Status result;
    if (part->paused) {
      part->paused = false;
      result = XML_ResumeParser(part->parser);
    } else {
      LM_TRY(feed(part, &result, err));
    }
    if (part->failure.status != LM_OK)
      return (*err = part->failure).status;
    if (result == XML_STATUS_ERROR)
      return damaged(part, XML_ErrorString(XML_GetErrorCode(part->parser)), err);
    if (result == XML_STATUS_SUSPENDED)
      break;
    XML_GetParsingStatus(part->parser, &state);
  }
  return LM_OK;
}

void lm_part_close(lm_part *part) {
  if (part->ahead.pending)
    lm_pool_wait(&part->ahead.job);
  if (part->ahead.file) {
    pthread_mutex_lock(&part->book->lock);
    zip_fclose(part->ahead.file);
    pthread_mutex_unlock(&part->book->lock);
  }
  free(part->ahead.bytes);
  XML_ParserFree(part->parser);
  lm_release(part->book);
}

enum { ESCAPE = sizeof "_x000D_" - 1 };

/* The UTF-16 unit that an escape at `at` stands for, or -1. A NUL follows the text. */
static long escaped_unit(const char *at) {
  bool found =
      at[0] == '_' && at[1] == 'x' && strspn(at + 2, "0123456789ABCDEFabcdef") == 4 && at[6] == '_';
  return found ? strtol(at + 2, NULL, 16) : -1;
}

static char *unescape(char *text, const char *end) {
  char *to = memchr(text, '_', (size_t)(end - text));
  if (!to)
    return text + (end - text);
  for (const char *at = to; at < end;) {
    long code = escaped_unit(at), low;
    if (code < 0) {
      *to++ = *at++;
      continue;
    }
    at += ESCAPE;
    if (code >> 10 == 0xD800 >> 10 && (low = escaped_unit(at)) >= 0xDC00 && low <= 0xDFFF) {
      code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
      at += ESCAPE;
    }
    to += utf8proc_encode_char((utf8proc_int32_t)code, (utf8proc_uint8_t *)to);
  }
  return to;
}

lm_cell lm_part_take_text(lm_part *part, lm_arena *arena, bool may_escape) {
  size_t size = part->text.size;
  char *text = lm_arena_copy(arena, size ? part->text.bytes : "", size);
  part->text.size = 0;
  if (text && !part->text.failed)
    return lm_text_until(text, may_escape ? unescape(text, text + size) : text + size);
  lm_part_no_memory(part);
  return LM_NULL;
}
