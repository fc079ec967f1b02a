/* An HTTP server on loopback. Each connection has a thread, which borrows one of a few workers only
 * while its answer is being made, so a client that is slow to ask or to read holds up nobody. */
#ifndef LM_SERVER_H
#define LM_SERVER_H

#include "base/shared.h"
#include "base/status.h"

#include <microhttpd.h>
#include <pthread.h>

enum { LM_SERVER_WORKERS = 16 };

typedef struct {
  struct MHD_Connection *connection;
  const char *method, *path;
  bool has_body; /* It is never read. */
} lm_asking;

typedef struct lm_server lm_server;

/* Makes the response and its status, or gives NULL to drop the connection. *worker is the callee's
 * to keep between requests, and starts as NULL. */
typedef struct MHD_Response *lm_answer(lm_server *server, void **worker, const lm_asking *asking,
                                       unsigned *status);

struct lm_server {
  lm_shared shared;
  lm_answer *answer;
  void (*dismiss)(void *worker);
  void *context;        /* For `answer`. */
  atomic_bool stopping; /* Tells `answer` to give up. */
  unsigned port;

  struct MHD_Daemon *daemon;
  pthread_mutex_t lock;
  pthread_cond_t returned;
  void *workers[LM_SERVER_WORKERS];
  size_t lent; /* The workers from here on are idle. */
};

/* A server that is not listening yet, or NULL. Releasing it stops it and waits for its threads. */
lm_server *lm_server_new(lm_answer *answer, void (*dismiss)(void *worker));

/* Starts serving on 127.0.0.1. Port 0 takes any free one. */
LM_MUST_CHECK lm_status lm_server_listen(lm_server *server, unsigned port, lm_error *err);

#endif
