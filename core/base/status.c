#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>

void lm_describe(lm_error *err, lm_status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(err->message, sizeof err->message, format, arguments);
  va_end(arguments);
  err->status = status;
}
