/* Large pieces of memory, within a limit for the process.
 *
 * Sorts and joins keep under the memory budget by themselves. What cannot be taken apart, such as a
 * million rows with one key, goes past it: those pieces are then mapped from temporary files, and
 * taken out of memory whenever the process holds more than its budget. That is slow, but safe. */
#ifndef LM_PAGES_H
#define LM_PAGES_H

#include <stddef.h>

enum { LM_PIECE = 2 << 20 };

/* Sets the budget for the whole process, and the part of it that these pieces may take. */
void lm_pages_limit(size_t whole, size_t part);

/* `size` is a multiple of LM_PIECE. NULL when there is neither memory nor room on disk. */
void *lm_pages_new(size_t size);

void lm_pages_free(void *pages, size_t size);

#endif
