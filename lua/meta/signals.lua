---@meta lm.core.signals

local signals = {}

--- Makes the next Ctrl-C raise an error, so that all that is open gets closed; the one after it ends
--- the process at once. A closed pipe or a limit on a file's size no longer does.
---@param patient? boolean Without it, the process ends half a second after Ctrl-C, whatever it is doing.
function signals.catch(patient) end

--- Whether Ctrl-C was pressed since the last `catch`.
---@return boolean
function signals.interrupted() end

--- Waits until stdin can be read, or else until a signal comes.
---@return boolean readable
function signals.await_input() end

return signals
