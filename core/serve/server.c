#include "serve/server.h"

#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CONNECTIONS = 512, IDLE_SECONDS = 15, HEAD_BYTES = 32 << 10 };

static void *borrow(lm_server *server) {
  pthread_mutex_lock(&server->lock);
  while (server->lent == LM_SERVER_WORKERS)
    pthread_cond_wait(&server->returned, &server->lock);
  void *worker = server->workers[server->lent++];
  pthread_mutex_unlock(&server->lock);
  return worker;
}

static void give_back(lm_server *server, void *worker) {
  pthread_mutex_lock(&server->lock);
  server->workers[--server->lent] = worker;
  pthread_mutex_unlock(&server->lock);
  pthread_cond_signal(&server->returned);
}

static bool has_body(struct MHD_Connection *connection) {
  const char *length = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Content-Length");
  return (length && strcmp(length, "0") != 0) ||
         MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Transfer-Encoding");
}

/* Called once when the head has come and again when the request is whole. Answering the first call
 * ends the connection, which is how a body goes unread. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *upload,
                                  size_t *upload_size, // NOLINT(readability-non-const-parameter)
                                  void **seen) {
  (void)version, (void)upload, (void)upload_size;
  lm_server *server = context;
  lm_asking asking = {connection, method, path, has_body(connection)};
  if (!*seen && !asking.has_body) {
    *seen = server;
    return MHD_YES;
  }
  unsigned status = 0;
  void *worker = borrow(server);
  struct MHD_Response *response =
      server->stopping ? NULL : server->answer(server, &worker, &asking, &status);
  give_back(server, worker);
  if (!response)
    return MHD_NO;
  enum MHD_Result queued = MHD_queue_response(connection, status, response);
  MHD_destroy_response(response);
  return queued;
}

static void close_server(void *object) {
  lm_server *server = object;
  server->stopping = true;
  if (server->daemon)
    MHD_stop_daemon(server->daemon);
  for (size_t i = 0; i < LM_SERVER_WORKERS; i++)
    if (server->workers[i])
      server->dismiss(server->workers[i]);
}

lm_server *lm_server_new(lm_answer *answer, void (*dismiss)(void *worker)) {
  lm_server *server = lm_shared_new(sizeof *server, close_server);
  if (server) {
    server->answer = answer;
    server->dismiss = dismiss;
    server->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    server->returned = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
  }
  return server;
}

/* A listening socket, or -1 with errno set. */
static int listen_on(unsigned *port) {
  struct sockaddr_in address = {.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)*port),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  socklen_t size = sizeof address;
  int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (listener < 0)
    return -1;
  if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
      bind(listener, (struct sockaddr *)&address, size) || listen(listener, MOST_CONNECTIONS) ||
      getsockname(listener, (struct sockaddr *)&address, &size)) {
    int reason = errno;
    close(listener);
    errno = reason;
    return -1;
  }
  *port = ntohs(address.sin_port);
  return listener;
}

lm_status lm_server_listen(lm_server *server, unsigned port, lm_error *err) {
  char reason[128];
  server->port = port;
  int listener = listen_on(&server->port);
  if (listener < 0)
    return lm_fail(err, errno == EADDRINUSE ? LM_EBUSY : LM_EIO,
                   "cannot listen on port %u: %s; name another with --port", port,
                   strerror_r(errno, reason, sizeof reason));
  /* Signals stay with the caller's thread. */
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  server->daemon = MHD_start_daemon(
      MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
      on_request, server, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
      (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
      MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HEAD_BYTES, MHD_OPTION_END);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return server->daemon ? LM_OK : lm_fail(err, LM_EIO, "cannot start the server's threads");
}
