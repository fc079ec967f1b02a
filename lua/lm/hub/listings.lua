--- What a store can list about itself, each as a flow.
local Flow = require "lm.flow"
local errors = require "lm.errors"
local log = require "lm.store.log"
local paths = require "lm.paths"
local rejects = require "lm.store.rejects"
local steps = require "lm.core.step"

---@type table<string, fun(session: lm.Session, catalog: lm.Catalog, argument?: string): lm.Flow>
local listings = {}

--- Columns from a spelling such as "name rows:bigint".
---@param spelled string
---@return { name: string, type: lm.Type }[]
local function columns(spelled)
  local list = {}
  for name, type in spelled:gmatch "([%w_]+):?(%a*)" do
    list[#list + 1] = { name = name, type = type == "" and "text" or type }
  end
  return list
end

--- The node of that name, or with no name all nodes, of one kind.
---@param catalog lm.Catalog
---@param name? string
---@param kind? string
---@return lm.Node[]
local function chosen(catalog, name, kind)
  local nodes = {}
  for _, node in ipairs(name and { catalog:find(name, kind) } or catalog.nodes) do
    nodes[#nodes + 1] = (not kind or node.kind == kind) and node or nil
  end
  return nodes
end

function listings.nodes(_, catalog, kind)
  local rows = {}
  for i, node in ipairs(chosen(catalog, nil, kind)) do
    local declaration = node.declaration
    rows[i] = {
      name = node.kind == "export" and paths.show(node.place) or node.name,
      kind = node.kind,
      table = node.kind == "export" and select(2, next(node.inputs)) or node.place,
      rows = (node.state.table or node.state.stats or {}).rows,
      scopes = table.concat(declaration.scopes or {}, ","),
      description = declaration.description,
    }
  end
  return Flow.of_rows(
    "nodes",
    columns("name " .. (kind and "" or "kind ") .. "table rows:bigint scopes description"),
    rows
  )
end

function listings.runs(session)
  local counts = "milliseconds:bigint read:bigint landed:bigint filtered:bigint rejected:bigint"
  local rows = log.runs(session)
  for _, row in ipairs(rows) do
    row.message = row.message and errors.escaped(row.message:match "[^\n]*")
  end
  return Flow.of_rows("runs", columns("id:bigint connector status started:timestamp " .. counts .. " message"), rows)
end

function listings.rejects(session, catalog, name)
  local spelled = "table file line:bigint action column value reason raw"
  return Flow.chain("rejects", columns(spelled), chosen(catalog, name), function(node)
    local stored = rejects.read(session, node.place)
    local pull = stored:pull()
    local flow = Flow.new("rejects", columns(spelled), function()
      local batch <close> = pull()
      local page = batch and rejects.list(batch, stored.columns)
      for _, reject in ipairs(page or {}) do
        ---@cast reject table
        reject.table, reject.file = node.place, reject.file and paths.show(reject.file)
      end
      return page and Flow.batch_of(columns(spelled), page)
    end)
    flow:own(stored)
    return flow
  end)
end

function listings.changes(session, catalog, name)
  return (require("lm.change.listing").flow(session, catalog, name))
end

function listings.decisions(session, catalog, name)
  return require("lm.conflicts.listing").decisions(session, catalog, name)
end

function listings.exported(session, catalog, name)
  return require("lm.conflicts.listing").exported(session, catalog, name)
end

function listings.conflicts(session, catalog, name)
  local shape = columns "entity key columns sources"
  return Flow.chain("conflicts", shape, chosen(catalog, name, "entity"), function(node)
    local stored = node.state.table
    if not stored then
      return nil
    end
    local shown, sources, seen = {}, {}, {}
    for i, part in ipairs(stored.key) do
      shown[i] = part.column
    end
    shown[#shown + 1] = "_conflicts"
    for _, input in ipairs(require("lm.nodes.entity").inputs(node.declaration)) do
      sources[#sources + 1] = not seen[node.inputs[input]] and node.inputs[input] or nil
      seen[node.inputs[input]] = true
    end
    local flow = require("lm.query").run(session, stored, { columns = shown, filter = "_conflicts!=" })
    local conflicts, key = table.remove(flow.columns), {}
    for i, column in ipairs(flow.columns) do
      key[i] = flow:add(steps.cast(column.slot, "text"))
    end
    local entity, joined = flow:add(steps.constant("text", node.name)), flow:add(steps.concat(key, "text", ","))
    local parties = flow:step(require("lm.core.fuse").parties(conflicts.slot, sources), 2)
    flow:step(steps.select { entity, joined, parties, parties + 1 })
    return flow
  end)
end

return listings
