/* Spells the binary floats that other programs store, whatever the locale. */
#ifndef LM_FLOATS_H
#define LM_FLOATS_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { LM_FLOAT_PRINT = 32 };

/* Prints `digits` significant digits, or with 0 the fewest that give the same float back. There may
 * be an exponent. `to` needs LM_FLOAT_PRINT bytes. Returns the end. */
char *lm_print_float(char *to, double value, int digits);

/* False unless all of the text is one finite float. */
bool lm_read_float(const char *text, size_t size, double *out);

#ifdef __cplusplus
}
#endif

#endif
