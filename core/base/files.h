/* Writing that goes on after a short write. Functions return 0 or an errno. */
#ifndef LM_FILES_H
#define LM_FILES_H

#include <stddef.h>
#include <stdint.h>

/* An offset for where the descriptor stands. */
#define LM_HERE SIZE_MAX

int lm_write_at(int file, const char *bytes, size_t size, size_t offset);

#endif
