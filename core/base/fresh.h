/* Memory straight from the system, because malloc would keep large pieces when they are freed. */
#ifndef LM_FRESH_H
#define LM_FRESH_H

#include <stdbool.h>
#include <stddef.h>

/* `size` is a multiple of LM_PIECE. Free it with munmap. NULL without memory. With `may_be_huge`, a
 * single piece may be one huge page. */
void *lm_fresh_pages(size_t size, bool may_be_huge);

#endif
