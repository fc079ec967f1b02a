---@type lm.Command
return {
  summary = "Lists the decisions, and whether each still holds.",
  example = "lm conflicts decisions Order",
  arguments = { { "name", "An entity. Default: all.", count = "?" } },
  run = function(args, session)
    session:show(session:hub():listing("decisions", args.name))
  end,
}
