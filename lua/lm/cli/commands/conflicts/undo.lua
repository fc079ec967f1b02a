---@type lm.Command
return {
  summary = "Takes back a decision.",
  example = "lm conflicts undo Order SO-1001 amount",
  arguments = {
    { "name", "An entity." },
    { "key", "The row's key, with commas between its parts." },
    { "column", "The column." },
  },
  run = function(args, session)
    session:hub():undo(args.name, args.key, args.column)
    session:print "Took back 1 decision.\n"
  end,
}
