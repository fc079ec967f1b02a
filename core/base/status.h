/* How the core reports failure: a status, and a message in memory the caller owns. */
#ifndef LM_STATUS_H
#define LM_STATUS_H

#define LM_MUST_CHECK __attribute__((warn_unused_result))

typedef enum {
  LM_OK,
  LM_EINPUT,   /* The request or the data is wrong. */
  LM_EMISSING, /* No such thing. */
  LM_EBUSY,    /* Not now. */
  LM_EIO,      /* The system or the store failed. */
  LM_ENOMEM,
} lm_status;

typedef struct {
  lm_status status;
  char message[1024];
} lm_error;

/* Fills `err`. */
__attribute__((format(printf, 3, 4))) void lm_describe(lm_error *err, lm_status status,
                                                       const char *format, ...);

/* Fills `err` and gives `status`, for `return lm_fail(err, LM_EINPUT, "...", ...)`. */
#define lm_fail(err, status, ...) (lm_describe(err, status, __VA_ARGS__), status)

#define lm_no_memory(err) lm_fail(err, LM_ENOMEM, "out of memory")

/* Returns from the calling function unless `call` gives LM_OK. */
#define LM_TRY(call)                                                                               \
  do {                                                                                             \
    lm_status tried = (call);                                                                      \
    if (tried != LM_OK)                                                                            \
      return tried;                                                                                \
  } while (0)

#endif
