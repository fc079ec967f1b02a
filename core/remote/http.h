/* One HTTP request, whose answer's body is an input. It follows no redirect and never tries again:
 * those are the caller's to decide. */
#ifndef LM_HTTP_H
#define LM_HTTP_H

#include "base/buffer.h"
#include "read/input.h"

#include <curl/curl.h>

/* All but `url` and `name` may be NULL. Nothing here need outlast lm_http_send. */
typedef struct {
  const char *url;
  const char *name; /* What messages call it. */
  const char *method;
  const char *const *headers; /* Each "Name: value", ending in NULL. */
  const char *body;
  size_t body_size;
  const char *ca_file;
  const char *signing; /* "aws:amz:REGION:s3" signs the request with `key` and `secret`. */
  const char *key, *secret;
  int timeout; /* How many seconds may pass with nothing sent or received. */
} lm_request;

typedef struct {
  lm_input input;
  const char *name;
  int timeout;
  CURLM *loop;
  CURL *transfer;
  struct curl_slist *headers;
  lm_buffer received; /* What has come, of which `taken` bytes were read. */
  size_t taken;
  bool ended;
  CURLcode result;
  char detail[CURL_ERROR_SIZE];
} lm_response;

/* Waits until the body starts or the answer ends. A failure is LM_EIO if it may pass.
 * The caller releases *out, whatever the status. */
LM_MUST_CHECK lm_status lm_http_send(const lm_request *request, lm_response **out, lm_error *err);

#endif
