---@type lm.Command
return { summary = "Runs, lists and deletes connectors." }
