---@type lm.Command
return {
  summary = "Shows to what a source's row has been linked, by which rule, and who decided.",
  example = "lm entity history Customer t_crm K2",
  arguments = {
    { "name", "The entity, or its table." },
    { "source", "One of its sources." },
    { "identity", "The row's value in that source's identity column." },
  },
  run = function(args, session)
    session:show(session:hub():review("history", args.name, args.source, args.identity))
  end,
}
