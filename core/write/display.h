/* Text as a terminal should get it. */
#ifndef LM_DISPLAY_H
#define LM_DISPLAY_H

#include "base/buffer.h"
#include "value/cell.h"

/* Appends `text` so that it stays on its line and commands nothing: control characters, marks that
 * reorder a line and bytes that are not UTF-8 become escapes such as \n and \x1B. Returns how many
 * columns it takes. */
size_t lm_display(lm_buffer *out, lm_cell text, bool upper_case);

#endif
