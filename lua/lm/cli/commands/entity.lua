---@type lm.Command
return { summary = "Works with entities." }
