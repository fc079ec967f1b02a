--- The program's exit statuses.
return { DONE = 0, FAILED = 1, WRONG_USAGE = 2, GATE_CLOSED = 3, INTERRUPTED = 130 }
