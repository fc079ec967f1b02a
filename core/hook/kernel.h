/* The steps of the text hooks: each adds a column made cell by cell from another, which it reads as
 * it is printed. */
#ifndef LM_KERNEL_H
#define LM_KERNEL_H

#include "hook/dictionary.h"
#include "table/step.h"
#include "value/letters.h"

typedef struct lm_kernel lm_kernel;

/* Returns NULL, or the reason why the cell is bad. */
typedef const char *lm_kernel_cell(const lm_kernel *kernel, lm_arena *arena, lm_cell text,
                                   lm_cell *out);

/* Either `rewrite` or `apply` is set, and of the options only those that it reads. */
struct lm_kernel {
  lm_map map;
  lm_rewrite *rewrite;
  lm_kernel_cell *apply;
  size_t length, keep_first, keep_last;
  lm_cell with;
  lm_dictionary dictionary;
};
lm_map_cell lm_kernel_convert;

lm_rewrite lm_trim_text;

/* Undoes the reading of UTF-8 as Windows-1252 or Latin-1, if all of the text bears that out. */
lm_rewrite lm_repair_mojibake;

/* Gives the address in `a@b.org`, `mailto:a@b.org` or `Name <a@b.org>`, in lower case. */
lm_rewrite lm_parse_email;

/* Leads a code of ASCII letters and digits with zeros, up to `length`. */
lm_kernel_cell lm_pad_zeros;

/* Keeps `length` characters, as people count them. */
lm_kernel_cell lm_truncate;

/* Puts `with` for each character but `keep_first` and `keep_last`; for all, if that would hide
 * none. */
lm_kernel_cell lm_mask;

/* Decodes numbered references, and the named ones in `dictionary`. */
lm_kernel_cell lm_decode_html;

#endif
