/* Dates and times written as one number: spreadsheets' serial days, and counts from 1970. */
#ifndef LM_SERIAL_H
#define LM_SERIAL_H

#include "value/cell.h"

typedef struct {
  const char *name;
  int64_t unit;     /* What 1 stands for, in microseconds. Days are clock readings; the rest UTC. */
  int64_t zero_day; /* What 0 stands for. */
  bool has_time;
} lm_serial;

/* The format of that name, or NULL. */
const lm_serial *lm_serial_find(lm_cell name);

/* Reads microseconds since 1970. `finer` tells that the text goes on below them. False when the
 * text is no such number. */
bool lm_serial_read(const lm_serial *serial, lm_cell text, int64_t *out, bool *finer);

#endif
