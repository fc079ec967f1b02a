---@type lm.Command
return {
  summary = "Lists the rows that were set aside and the cells that were emptied, as they were read.",
  example = "lm rejects erp -o csv",
  arguments = { { "name", "A connector. Default: all.", count = "?" } },
  run = function(args, session)
    session:show(session:hub():listing("rejects", args.name))
  end,
}
