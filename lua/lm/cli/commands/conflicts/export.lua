---@type lm.Command
return {
  summary = "Prints the decisions as JSON Lines, to keep in git and import.",
  example = "lm conflicts export Order > decisions.jsonl",
  arguments = { { "name", "An entity. Default: all.", count = "?" } },
  run = function(args, session)
    args.output = args.output or "jsonl"
    session:show(session:hub():listing("exported", args.name))
  end,
}
