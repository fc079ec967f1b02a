---@type lm.Command
return {
  summary = "Lists the rows that a resolution left alone for a tie or a doubt, with their candidates.",
  example = "lm entity ambiguous Customer",
  arguments = { { "name", "The entity, or its table." } },
  run = function(args, session)
    session:show(session:hub():review("ambiguous", args.name))
  end,
}
