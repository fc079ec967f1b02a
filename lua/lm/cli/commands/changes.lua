---@type lm.Command
return {
  summary = "Lists what a table's last update added, removed and changed, one row a key.",
  example = "lm changes Order",
  arguments = { { "name", "A table." } },
  run = function(args, session)
    session:show(session:hub():listing("changes", args.name))
  end,
}
