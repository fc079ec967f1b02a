local errors = require "lm.errors"
local status = require "lm.cli.status"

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

--- A gate must not open for want of anything to look at, as in the wrong folder.
---@param hub lm.Hub
---@param name? string
local function expect_rows(hub, name)
  local entities, wanted = hub:list "entity", name and hub:find(name, "entity").place
  if #entities == 0 then
    errors.raise(
      404,
      "%s has no entity to check; lm build a manifest, or name another store with --store",
      hub.store.name
    )
  end
  for _, entity in ipairs(entities) do
    if not entity.rows and (wanted or entity.table) == entity.table then
      errors.raise(409, "%s has no rows yet; run the source connectors first, or lm build its manifest", entity.name)
    end
  end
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
    if args.fail then
      expect_rows(session:hub(), args.name)
    end
    local flow <close> = listed(args, session)
    -- The gate holds even if nobody reads the rows.
    local any = false
    flow:each(function(batch)
      any = any or batch:size() > 0
    end)
    session:show(flow)
    return args.fail and any and status.GATE_CLOSED or nil
  end,
}
