---@type lm.Command
return { summary = "Reads the log of runs.", elsewhere = "to run a connector: lm connector run NAME" }
