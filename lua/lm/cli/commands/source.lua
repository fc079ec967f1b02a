---@type lm.Command
return { summary = "Describes the tables." }
