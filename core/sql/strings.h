/* SQLite's functions on text, for lm_scalar_run. They count in code points, and fail rather than
 * give text that is not in NFC. */
#ifndef LM_SQL_STRINGS_H
#define LM_SQL_STRINGS_H

#include "sql/scalars.h"

/* Returns NULL for text in NFC, or a reason. */
const char *lm_sql_check_normal(lm_arena *arena, lm_cell text);

/* As in SQLite, these two see nothing past a NUL. */
lm_scalar_cell lm_sql_length, lm_sql_substr;

lm_scalar_cell lm_sql_concat, lm_sql_instr, lm_sql_replace, lm_sql_upper, lm_sql_lower;

/* Gives what NOCASE compares, and fails on a NUL. */
lm_scalar_cell lm_sql_nocase;

/* Gives what LM_AGGREGATE_JOIN made, without so many of its first bytes. */
lm_scalar_cell lm_sql_joined;

lm_scalar_cell lm_sql_hex, lm_sql_unicode;

/* The text comes first, then the pattern, and then any escape. */
lm_scalar_cell lm_sql_glob, lm_sql_like, lm_sql_like_escaped;

/* These take off only ASCII characters. */
lm_scalar_cell lm_sql_ltrim, lm_sql_rtrim, lm_sql_trim;

#endif
