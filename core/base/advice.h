/* The words with which a refusal points to a manifest's field. A command that has no manifest puts
 * its own in their place, and gets these from lm.core.advice. */
#ifndef LM_ADVICE_H
#define LM_ADVICE_H

#define LM_FOLD_ADVICE                                                                             \
  "say fold = \"number\" if they are one thing, or fold = \"exact\" if they are two"
#define LM_TOTALS_ADVICE "set totals = \"skip\", or \"keep\" if it is data"

/* The name of an encoding follows, in quotes. */
#define LM_ENCODING_ADVICE "as in encoding = "

#endif
