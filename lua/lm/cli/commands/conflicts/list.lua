local GATE_CLOSED = 3

---@type lm.Command
return {
  summary = "Lists the rows on which sources disagree.",
  example = "lm conflicts list Order --fail",
  arguments = { { "name", "An entity. Default: all.", count = "?" } },
  options = { { "--fail", "Exit with status 3 if there are any." } },
  run = function(args, session)
    local flow <close> = session:hub():listing("conflicts", args.name)
    -- The gate holds even if nobody reads the rows.
    local any = false
    flow:each(function(batch)
      any = any or batch:size() > 0
    end)
    session:show(flow)
    return args.fail and any and GATE_CLOSED or nil
  end,
}
