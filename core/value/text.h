/* The door through which all text enters: it is checked to be UTF-8, and put in NFC. */
#ifndef LM_TEXT_H
#define LM_TEXT_H

#include "base/arena.h"
#include "value/cell.h"

/* Functions on one cell return NULL, or the reason why the cell is bad. This reason, compared by
 * address, is the one that is not the cell's fault. */
extern const char lm_out_of_memory[];

/* The reason given for bytes that are not UTF-8. */
extern const char lm_not_utf8[];

/* Whether these bytes, followed by LM_SLACK, are UTF-8 and surely in NFC. It is quick, and meant
 * for whole blocks of input; false leaves the question to lm_text_normalize. */
bool lm_text_is_normal(const char *bytes, size_t size);

/* Gives `bytes` as valid text: the same cell, or its NFC form in `arena`. */
const char *lm_text_normalize(lm_arena *arena, lm_cell bytes, lm_cell *out);

#endif
