/* A typed value in a column that another source holds as text. */
#ifndef LM_SPELL_H
#define LM_SPELL_H

#include "table/step.h"

/* A time reads 2026-07-03 09:00:00+00, and a decimal has at least four places. */
lm_map_cell lm_spell_as_text;

#endif
