local GATE_CLOSED = 3

local TO_FILL_IN = 4

---@param args table<string, any>
---@param session lm.CliSession
---@return lm.Flow
local function listed(args, session)
  if not args.cells then
    if args.column[1] or args.source then
      session:misused "--column and --source go with --cells"
    end
    return session:hub():listing("conflicts", args.name)
  end
  local flow = session:hub():worklist(args.name, { columns = args.column[1] and args.column, source = args.source })
  flow.columns = { table.unpack(flow.columns, 1, #flow.columns - (session:data_format() and 0 or TO_FILL_IN)) }
  return flow
end

---@type lm.Command
return {
  summary = "Lists the rows on which sources disagree.",
  example = "lm conflicts list Order --fail",
  arguments = { { "name", "An entity. Default: all.", count = "?" } },
  options = {
    { "--fail", "Exit with status 3 if there are any." },
    { "--cells", "One line for each cell, largest gap first. With -o csv, a worklist to fill in and import." },
    { "--column", "With --cells: only this column's.", value = "COLUMN", count = "*" },
    { "--source", "With --cells: only those in which this source has a value.", value = "TABLE" },
  },
  run = function(args, session)
    local flow <close> = listed(args, session)
    -- The gate holds even if nobody reads the rows.
    local any = false
    flow:each(function(batch)
      any = any or batch:size() > 0
    end)
    session:show(flow)
    return args.fail and any and GATE_CLOSED or nil
  end,
}
