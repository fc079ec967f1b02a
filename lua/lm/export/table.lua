--- Writes rows to a table of SQLite or PostgreSQL, in a transaction that it leaves open.
local deliver = require "lm.write.deliver"
local errors = require "lm.errors"
local names = require "lm.names"
local quote = require("lm.names").quote
local share_of = require "lm.export.writer"

local tables = {}

--- `pattern` for each column, with its quoted name for every @.
---@param columns { name: string }[]
---@param pattern string
---@param separator string
---@return string
local function each(columns, pattern, separator)
  local parts = {}
  for i, column in ipairs(columns) do
    parts[i] = pattern:gsub("@", { ["@"] = quote(column.name) })
  end
  return table.concat(parts, separator)
end

--- Raises unless the table may be written.
---@param request lm.ExportRequest
---@param writer lm.Writer
---@param found lm.TargetTable
local function expect_writable(request, writer, found)
  for _, node in ipairs(request.catalog.nodes) do
    local from = node.kind == "connector" and node.declaration.from
    if from and from._kind == request.database._kind and writer:feeds(found, from) then
      errors.raise(
        400,
        "cannot export to %s: it is an input of connector %s; choose another table",
        writer.name,
        node.name
      )
    end
  end
  local mode = request.options.mode
  if not (mode or request.options.force or request.job and found.ours) then
    local advice = request.job and 'set mode to "insert", "upsert" or "replace"'
      or "pass --force to replace its rows, or --mode insert or --mode upsert to keep them"
    errors.raise(409, "%s exists; %s", writer.name, advice)
  elseif found.cascades and (mode or "replace") == "replace" then
    local message = "%s: deleting its rows would change %s, which refers to them; use the mode upsert"
    errors.raise(409, message, writer.name, found.cascades)
  end
end

--- The flow's columns by which an upsert knows a row.
---@param request lm.ExportRequest
---@param flow lm.Flow
---@param found? lm.TargetTable
---@return lm.Column[]
local function key_of(request, flow, found)
  local primary, own, key = {}, {}, {}
  for _, column in ipairs(found and found.columns or {}) do
    primary[#primary + 1] = column.key and column.name or nil
  end
  for i, part in ipairs(require("lm.store.tables").identity(request.stored)) do
    own[i] = part.column
  end
  for i, name in ipairs(request.options.key or primary[1] and primary or own) do
    local message = "%s: the key's column %s is not among those written; write it, or name another key"
    key[i] = names.find(flow.columns, name) or errors.raise(400, message, request:name(), errors.show(name))
  end
  return key[1] and key or errors.raise(400, "%s: upsert needs a key; name its columns", request:name())
end

---@param request lm.ExportRequest
---@param writer lm.Writer
---@param flow lm.Flow
---@param key? lm.Column[]
---@return lm.TargetTable
local function create(request, writer, flow, key)
  local source, parts = assert(request.database), {}
  for i, column in ipairs(flow.columns) do
    parts[i] = quote(column.name) .. " " .. (writer.types[column.type] or "TEXT")
  end
  parts[#parts + 1] = key and ("PRIMARY KEY (%s)"):format(each(key, "@", ", "))
  writer:create(source, parts, (request.options.mode or "replace") == "replace")
  return assert(writer:find(source))
end

--- Gives the flow's columns the target's names and types. A table need not have `_conflicts`.
---@param request lm.ExportRequest
---@param flow lm.Flow
---@param found lm.TargetTable
local function fit(request, flow, found)
  local columns = {}
  for _, column in ipairs(flow.columns) do
    local there = names.find(found.columns, column.name)
    if there then
      columns[#columns + 1] = { name = there.name, type = column.type, slot = column.slot, declared = there.type }
    elseif column.type ~= "conflicts" or request.options.columns then
      local message = "%s has no column %s; add it there, or choose the columns to write"
      errors.raise(400, message, request:name(), errors.show(column.name))
    end
  end
  flow.columns = columns
end

--- Raises unless each staged row has a key of its own.
---@param writer lm.Writer
---@param key lm.Column[]
local function expect_keys(writer, key)
  local shown, listed = table.concat(names.of(key), ", "), each(key, "@", ", ")
  if writer:run(("SELECT 1 AS one FROM lm_stage WHERE %s LIMIT 1"):format(each(key, "@ IS NULL", " OR ")))[1] then
    errors.raise(400, "%s: a row has a null in its key (%s); filter it out, or name another key", writer.name, shown)
  end
  local sql = "SELECT %s AS spelled FROM lm_stage GROUP BY %s HAVING count(*) > 1 LIMIT 1"
  local twice = writer:run(sql:format(each(key, "CAST(@ AS TEXT)", " || ', ' || "), listed))[1]
  if twice then
    local message = "%s: several rows have %s as their key (%s); name a key that tells them apart"
    errors.raise(400, message, writer.name, errors.show(twice.spelled), shown)
  end
end

--- Unlike ON CONFLICT, this needs no unique index, and no value for the columns that it leaves alone.
---@param writer lm.Writer
---@param relation string
---@param columns lm.Column[]
---@param key lm.Column[]
local function merge(writer, relation, columns, key)
  expect_keys(writer, key)
  local same, others = each(key, "t.@ = s.@", " AND "), {}
  for _, column in ipairs(columns) do
    others[#others + 1] = not names.find(key, column.name) and column or nil
  end
  if others[1] then
    writer:run(
      ("UPDATE %s AS t SET %s FROM lm_stage AS s WHERE %s"):format(relation, each(others, "@ = s.@", ", "), same)
    )
  end
  local sql = "INSERT INTO %s (%s) SELECT %s FROM lm_stage AS s LEFT JOIN %s AS t ON %s WHERE t.%s IS NULL"
  writer:run(
    sql:format(relation, each(columns, "@", ", "), each(columns, "s.@", ", "), relation, same, quote(key[1].name))
  )
end

---@param request lm.ExportRequest
---@param writer lm.Writer
---@param found? lm.TargetTable
---@return integer rows
---@return lm.TargetTable
local function write(request, writer, found)
  local flow <close>, mode = request:rows(), request.options.mode
  if found and found.remakable and not mode then
    writer:run("DROP TABLE " .. found.relation)
    found = nil
  end
  found = found or create(request, writer, flow, mode == "upsert" and key_of(request, flow) or nil)
  fit(request, flow, found)
  local key = mode == "upsert" and key_of(request, flow, found)
  if mode ~= "insert" and writer.lock then
    writer:lock(found)
  end
  if mode ~= "insert" and not key then
    writer:run("DELETE FROM " .. found.relation)
  end
  if writer.insert and not key then
    return writer:insert(flow, found.relation), found
  end
  local rows, listed = writer:stage(flow), each(flow.columns, "@", ", ")
  if key then
    merge(writer, found.relation, flow.columns, key)
  else
    writer:run(("INSERT INTO %s (%s) SELECT %s FROM lm_stage"):format(found.relation, listed, listed))
  end
  writer:run "DROP TABLE lm_stage"
  return rows, found
end

--- Tells the chosen rows from any others.
---@param request lm.ExportRequest
---@return string
local function checksum(request)
  local flow = request:read()
  local step = require("lm.core.export").checksum(require("lm.flow").slots(flow.columns))
  flow:step(step)
  flow:finish()
  return ("%d %x"):format(step:counts())
end

--- A manifest's insert, which writes nothing if these very rows are the last that reached the table.
--- Whether they did is asked of the database if the last build ended before it could note it.
---@param request lm.ExportRequest
---@param writer lm.Writer
---@param found? lm.TargetTable
---@return integer rows
local function insert_once(request, writer, found)
  local job = request.job --[[@as lm.Job]]
  local state, sum = job.state, checksum(request)
  local last = state.inserting
  if last and found and writer:landed(found, last.receipt) then
    state.inserted = last.checksum
  end
  if found and state.inserted == sum then
    -- Within one transaction, the insert that was found has yet to be committed.
    state.inserting = state.unconfirmed == job.run.transaction and last or nil
    state.inserted = not state.inserting and sum or nil
    return 0
  end
  local rows, written = write(request, writer, found)
  state.inserted = found and state.inserted
  state.inserting = { checksum = sum, receipt = writer:receipt(written) }
  return rows
end

---@param request lm.ExportRequest
---@return lm.Pending
function tables.prepare(request)
  local share = share_of(request)
  local writer = share.writer
  return deliver.pending(share, function()
    local found = writer:find(request.database --[[@as lm.Declaration]])
    if found then
      expect_writable(request, writer, found)
    end
    local rows = (request.job and request.options.mode == "insert" and insert_once or write)(request, writer, found)
    writer:settle()
    return { rows = rows, guarded = 0 }
  end)
end

return tables
