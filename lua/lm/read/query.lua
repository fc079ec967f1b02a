--- What the sources that read a database share.
local declare = require "lm.manifest.declare"
local errors = require "lm.errors"
local names = require "lm.names"

local query = {}

--- Such a source can also be asked for some of its rows, over one connection.
---@class lm.DatabaseDefinition: lm.SourceDefinition
---@field connect fun(source: lm.Declaration): any The caller closes it.
---@field select fun(source: lm.Declaration, connection: any): string The statement that reads its `table`.
---@field read fun(source: lm.Declaration, db: any, sql: string, zones: lm.Zones, parameters?: string[]): lm.Flow

---@param source lm.Declaration
---@param report fun(path: string, message: string)
function query.check(source, report)
  if (source.table == nil) == (source.query == nil) then
    report("", source.table and "has both table and query; give one" or "has no table or query; give one")
  end
end

--- Raises unless each column of a result has a name of its own.
---@param source lm.Declaration
---@param columns { name: string }[]
function query.check_columns(source, columns)
  local seen, where = {}, declare.where(source)
  if #columns == 0 then
    errors.raise(400, "%s: the query gives no columns; use a SELECT", where)
  end
  for i, column in ipairs(columns) do
    if column.name == "" or not utf8.len(column.name) then
      errors.raise(400, "%s: column %d has no name in UTF-8; give it one in a query, with AS", where, i)
    elseif seen[names.caseless(column.name)] then
      errors.raise(
        400,
        "%s: two columns are called %s; rename one in a query, with AS",
        where,
        errors.show(column.name)
      )
    end
    seen[names.caseless(column.name)] = true
  end
end

return query
