---@type lm.Command
return {
  summary = "Says where each value of an entity's row came from, and why it won.",
  example = "lm explain Order SO-1001",
  arguments = { { "name", "An entity." }, { "key", "The row's key, with commas between its parts." } },
  run = function(args, session)
    session:show(session:hub():explanation(args.name, args.key), true)
  end,
}
