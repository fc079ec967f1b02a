---@type lm.Command
return { summary = "Works with the disagreements between sources." }
