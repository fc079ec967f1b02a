---@meta lm.core.signals

local signals = {}

--- Makes the next Ctrl-C raise an error, so that all that is open gets closed; the one after it ends
--- the process at once. A closed pipe no longer does.
function signals.catch() end

--- Whether Ctrl-C was pressed since the last `catch`.
---@return boolean
function signals.interrupted() end

--- Waits until stdin can be read, or else until a signal comes.
---@return boolean readable
function signals.await_input() end

return signals
