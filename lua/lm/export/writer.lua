--- A transaction in a database, shared by the exports of one run that go there. Each with its own
--- would wait for the other's locks for ever.
local errors = require "lm.errors"

--- A table that exists.
---@class lm.TargetTable
---@field relation string Its name as SQL.
---@field columns { name: string, type: string, key: boolean }[] With the database's own types.
---@field ours boolean An export made it, to hold nothing but what it last wrote.
---@field remakable? boolean Dropping it would lose nothing but its rows.
---@field cascades? string A table whose rows would change if its own were deleted.

--- A column of a flow, under the name and with the type that it has in the target.
---@class lm.TargetColumn: lm.Column
---@field declared string

--- What each kind of database gives. `source` is a declaration of the table; `name` is what
--- messages call it.
---@class lm.Writer
---@field name string
---@field types table<string, string> The declared type for each of ours that is not text.
---@field run fun(self: lm.Writer, sql: string): table[] Rows by column name.
---@field find fun(self: lm.Writer, source: lm.Declaration): lm.TargetTable?
---@field create fun(self: lm.Writer, source: lm.Declaration, parts: string[], ours: boolean)
---@field feeds fun(self: lm.Writer, found: lm.TargetTable, from: lm.Declaration): boolean Whether a source reads it.
---@field lock? fun(self: lm.Writer, found: lm.TargetTable) Keeps other writers out, if the transaction does not.
---@field stage fun(self: lm.Writer, flow: lm.Flow): integer Fills the temporary table lm_stage; counts the rows.
---@field insert? fun(self: lm.Writer, flow: lm.Flow, relation: string): integer The same, straight into a table.
---@field settle fun(self: lm.Writer) Raises what the commit would.
---@field receipt fun(self: lm.Writer, found: lm.TargetTable): table What will show that an insert was committed.
---@field landed fun(self: lm.Writer, found: lm.TargetTable, receipt: table): boolean
---@field commit fun(self: lm.Writer)
---@field close fun(self: lm.Writer) Undoes what was not committed.

--- One export's share in a transaction.
---@class lm.Share
---@field writer lm.Writer
---@field commit fun() Commits the work of all.
---@field close fun() Undoes the work of all, unless it was committed.

---@type table<string, lm.Share>
local shares = setmetatable({}, { __mode = "v" })

---@param request lm.ExportRequest
---@return lm.Share
return function(request)
  local source, name = assert(request.database), request:name()
  local kind = require("lm.export." .. source._kind)
  local key = request.job and request.job.run.transaction .. kind.identity(source, name) or tostring(request)
  if shares[key] then
    shares[key].writer.name = name
    return shares[key]
  end
  local share, state = { writer = kind.begin(request) }, "open"
  function share.commit()
    if state == "undone" then
      errors.raise(500, "%s was not written, because another export to that database failed; build again", name)
    elseif state == "open" then
      share.writer:commit()
      state = "committed"
      share.close()
    end
  end
  function share.close()
    state = state == "open" and "undone" or state
    if shares[key] == share then
      shares[key] = nil
      share.writer:close()
    end
  end
  shares[key] = share
  return share
end
