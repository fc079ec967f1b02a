/* The one way each value is spelled. */
#ifndef LM_PRINT_H
#define LM_PRINT_H

#include "base/buffer.h"
#include "value/cell.h"

/* Room enough for any number, date, time or boolean. */
enum { LM_FIXED_PRINT = 32 };

/* Prints a value of a fixed type, and returns its end. */
char *lm_print_fixed(char *to, lm_type type, int64_t number);

/* Prints a time as conflicts and text columns hold it: 2026-07-03 09:00:00+00. */
char *lm_print_spaced_time(char *to, int64_t time);

/* Prints bytes as hexadecimal digits, of which `ten` is 'a' or 'A'. Returns their end. */
char *lm_print_hex(char *to, lm_cell bytes, char ten);

/* Appends any value. Null is nothing, but for conflicts. */
void lm_print(lm_buffer *out, lm_type type, lm_cell cell);

/* Gives any value as text, in `arena` if it is not text already. False without memory. */
bool lm_printed(lm_arena *arena, lm_type type, lm_cell cell, lm_cell *out);

/* Appends text as a JSON string, or null. Only what JSON requires is escaped. */
void lm_print_json_text(lm_buffer *out, lm_cell text);

#endif
