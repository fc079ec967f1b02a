/* Comes first in each file of the extension that calls SQLite, so that it calls its host's. */
#ifndef LM_EXTENSION_API_H
#define LM_EXTENSION_API_H

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3

#endif
