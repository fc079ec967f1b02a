#include "remote/http.h"

#include "base/clock.h"

static void close_response(void *object) {
  lm_response *response = object;
  if (response->loop && response->transfer)
    curl_multi_remove_handle(response->loop, response->transfer);
  curl_easy_cleanup(response->transfer);
  curl_multi_cleanup(response->loop);
  curl_slist_free_all(response->headers);
}

static size_t on_body(char *bytes, size_t unit, size_t count, void *context) {
  lm_response *response = context;
  lm_append(&response->received, bytes, unit * count);
  return response->received.failed ? 0 : unit * count;
}

static lm_status failure(const lm_response *response, lm_error *err) {
  const char *detail = *response->detail ? response->detail : curl_easy_strerror(response->result);
  switch (response->result) {
  case CURLE_PEER_FAILED_VERIFICATION:
    return lm_fail(err, LM_EINPUT,
                   "%s: %s; to trust a private authority, name its certificate in ca_file",
                   response->name, detail);
  case CURLE_SSL_CACERT_BADFILE:
    return lm_fail(err, LM_EINPUT, "%s: ca_file cannot be read as PEM certificates",
                   response->name);
  case CURLE_URL_MALFORMAT:
  case CURLE_UNSUPPORTED_PROTOCOL:
    return lm_fail(err, LM_EINPUT, "%s is not a valid web address; write a space as %%20",
                   response->name);
  case CURLE_PARTIAL_FILE:
    return lm_fail(err, LM_EIO, "%s: the download was cut short; run again", response->name);
  default:
    return lm_fail(err, LM_EIO, "%s: %s", response->name, detail);
  }
}

/* Runs the transfer until some of the body has come, or it has ended. Sending counts as progress.
 */
static lm_status receive(lm_response *response, lm_error *err) {
  double deadline = lm_seconds() + response->timeout;
  for (curl_off_t sent = 0, sent_now = 0;; sent = sent_now) {
    int running, queued;
    if (curl_multi_perform(response->loop, &running) != CURLM_OK)
      return lm_no_memory(err);
    const CURLMsg *message = curl_multi_info_read(response->loop, &queued);
    if (message) {
      response->ended = true;
      response->result = message->data.result;
    }
    if (response->ended || response->received.size)
      return response->result == CURLE_OK ? LM_OK : failure(response, err);
    curl_easy_getinfo(response->transfer, CURLINFO_SIZE_UPLOAD_T, &sent_now);
    if (sent_now != sent)
      deadline = lm_seconds() + response->timeout;
    if (lm_seconds() > deadline)
      return lm_fail(err, LM_EIO,
                     "%s: the server sent nothing for %d s; to wait longer, raise timeout",
                     response->name, response->timeout);
    if (curl_multi_poll(response->loop, NULL, 0, 100, NULL) != CURLM_OK)
      return lm_no_memory(err);
  }
}

static lm_status read_body(lm_input *input, char *to, size_t capacity, size_t *size,
                           lm_error *err) {
  lm_response *response = (lm_response *)input;
  if (response->taken == response->received.size) {
    response->taken = response->received.size = 0;
    LM_TRY(receive(response, err));
  }
  *size = lm_min(capacity, response->received.size - response->taken);
  if (*size)
    memcpy(to, response->received.bytes + response->taken, *size);
  response->taken += *size;
  return LM_OK;
}

/* False without memory. */
static bool configure(lm_response *response, const lm_request *request) {
  CURL *transfer = response->transfer;
  for (const char *const *header = request->headers; header && *header; header++) {
    struct curl_slist *longer = curl_slist_append(response->headers, *header);
    if (!longer)
      return false;
    response->headers = longer;
  }
  const struct {
    CURLoption option;
    const char *text;
  } texts[] = {{CURLOPT_URL, request->url},        {CURLOPT_PROTOCOLS_STR, "http,https"},
               {CURLOPT_USERAGENT, "lm"},          {CURLOPT_CUSTOMREQUEST, request->method},
               {CURLOPT_CAINFO, request->ca_file}, {CURLOPT_AWS_SIGV4, request->signing},
               {CURLOPT_USERNAME, request->key},   {CURLOPT_PASSWORD, request->secret}};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    if (texts[i].text && curl_easy_setopt(transfer, texts[i].option, texts[i].text))
      return false;
  if (request->body &&
      (curl_easy_setopt(transfer, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_size) ||
       curl_easy_setopt(transfer, CURLOPT_COPYPOSTFIELDS, request->body)))
    return false;
  /* The path goes as it is, because an S3 key may hold "..". */
  return !(curl_easy_setopt(transfer, CURLOPT_PATH_AS_IS, (long)(request->signing != NULL)) ||
           curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L) ||
           curl_easy_setopt(transfer, CURLOPT_BUFFERSIZE, 256L << 10) ||
           curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, response->headers) ||
           curl_easy_setopt(transfer, CURLOPT_ERRORBUFFER, response->detail) ||
           curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, on_body) ||
           curl_easy_setopt(transfer, CURLOPT_WRITEDATA, response));
}

lm_status lm_http_send(const lm_request *request, lm_response **out, lm_error *err) {
  lm_response *response = *out = lm_shared_new(sizeof *response, close_response);
  if (!response)
    return lm_no_memory(err);
  lm_arena *arena = response->received.arena = &response->input.shared.arena;
  response->input.read = read_body;
  response->timeout = request->timeout;
  if (!(response->name = lm_arena_copy(arena, request->name, strlen(request->name))) ||
      !(response->transfer = curl_easy_init()) || !(response->loop = curl_multi_init()) ||
      !configure(response, request) || curl_multi_add_handle(response->loop, response->transfer))
    return lm_no_memory(err);
  return receive(response, err);
}
