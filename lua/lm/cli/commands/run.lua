---@type lm.Command
return { summary = "Reads the log of runs." }
