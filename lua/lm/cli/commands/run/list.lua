---@type lm.Command
return {
  summary = "Lists the runs of connectors.",
  example = "lm run list",
  run = function(_, session)
    session:show(session:hub():listing "runs")
  end,
}
