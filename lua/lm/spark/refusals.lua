--- Finds what a Spark job cannot do as one machine would.
local decisions = require "lm.store.decisions"
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local lfs = require "lfs"
local paths = require "lm.paths"
local target = require "lm.export.target"

local FILES = { csv = true, json = true, jsonl = true, xlsx = true }

---@alias lm.SparkRefuse fun(found: any, what: string, ...: any)

--- By kind of node. Each calls `refuse` with whether the node has a thing, and what that is.
---@type table<string, fun(declaration: lm.Declaration, refuse: lm.SparkRefuse)>
local CHECKS = {}

---@param declared { on_error: string? }
---@param refuse lm.SparkRefuse
local function check_policy(declared, refuse)
  refuse((declared.on_error or "stop") ~= "stop", "on_error = %q, whose rejects need a store", declared.on_error)
end

function CHECKS.connector(connector, refuse)
  local from = connector.from
  refuse(not FILES[from._kind], "lm.%s", from._kind)
  if FILES[from._kind] then
    local mode = lfs.attributes(from.path, "mode") or "file"
    local is_stream = from.path == "-" or mode ~= "file" and mode ~= "directory"
    refuse(is_stream or paths.is_url(from.path), "reading %s, which is not a file", paths.show(from.path))
  end
  refuse(connector.mode ~= "replace", "mode = %q", connector.mode)
  refuse(connector.key, "a connector's `key`")
  check_policy(connector, refuse)
  for _, hook in ipairs(connector.hooks or {}) do
    refuse(hook._kind == "lookup", "the lookup hook")
    check_policy(hook, refuse)
  end
end

function CHECKS.entity(entity, refuse)
  refuse(entity.resolution, "`resolution`")
end

function CHECKS.join(join, refuse)
  refuse(not join.left.key, "a join without a key")
  refuse(type(join.left.key) == "function" or type(join.right.key) == "function", "a key that is a function")
  refuse(type(join.right.table) == "table", "a join with a database")
  check_policy(join, refuse)
  for _, column in ipairs(join.columns or {}) do
    refuse(not column.type, "`into` with no type for the column %s", errors.show(column.name))
  end
end

function CHECKS.export(export, refuse)
  local kind = target.kind(export --[[@as lm.ExportOptions]])
  refuse(kind ~= "file", "an export to %s", kind == "s3" and "S3" or "a database")
  if kind == "file" and lfs.attributes(export.to, "mode") == "directory" then
    for _, name in ipairs { "sort", "limit", "offset" } do
      refuse(export[name], "`%s` in a folder of parts", name)
    end
  end
end

--- Raises all of it at once.
---@param declarations lm.Declared[]
---@param store lm.Store The one that a build on one machine would use.
return function(declarations, store)
  local session <close> = store:read()
  local mistakes, exports = {}, false
  for _, declared in ipairs(declarations) do
    local declaration = declared.declaration
    local function refuse(found, what, ...)
      if found then
        local name, message = declaration.name or paths.show(declared.place), "%s %s: --spark does not cover %s"
        mistakes[#mistakes + 1] = message:format(declare.where(declaration), name, what:format(...))
      end
    end
    local check = CHECKS[declaration._kind]
    refuse(not check, "lm.%s", declaration._kind)
    if check then
      check(declaration, refuse)
    end
    refuse(declaration._looks_up, "lm.index")
    refuse(decisions.count(session, declared.place) > 0, "the decisions that %s holds on it", store.name)
    exports = exports or declaration._kind == "export"
  end
  if not exports then
    mistakes[#mistakes + 1] = "--spark fills no store, and the manifest exports nothing; add an lm.export"
  end
  errors.raise_all(mistakes)
end
