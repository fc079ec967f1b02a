--- Sends a flow's rows to a stream or a file, in one of the formats.
local errors = require "lm.errors"
local formats = require "lm.write.formats"
local names = require "lm.names"
local paths = require "lm.paths"
local system = require "lm.core.system"
local write = require "lm.core.write"

local deliver = {}

---@class lm.Target
---@field to string An absolute path.
---@field format? string Default: the one that the extension names.
---@field verbatim? boolean
---@field title? string

--- What is written but not yet in its place.
---@class lm.Pending: lm.Written
---@field commit fun() Puts it there, durably.
---@field close fun() Discards it, unless it was committed. So does leaving a `<close>` variable's scope.
local Pending = {}

function Pending:__close()
  self.close()
end

---@param name string
---@return lm.Format? format
---@return string? message
local function format_named(name)
  local format = formats.named(name)
  if not format then
    return nil, ("there is no format %s; %s"):format(errors.show(name), names.advice(name, formats.names()))
  end
  return format
end

---@param target lm.Target
---@param others? string[] More extensions that the caller knows.
---@return lm.Format? format
---@return string? message
function deliver.format(target, others)
  if target.format then
    return format_named(target.format)
  end
  local format = formats.with_extension(target.to:lower():match "%.(%w+)$")
  if not format then
    local known = formats.extensions()
    table.move(others or {}, 1, #(others or {}), #known + 1, known)
    local message = "cannot tell the format of %s; end it in one of: .%s"
    return nil, message:format(paths.show(target.to), table.concat(known, ", ."))
  end
  return format
end

--- What is wrong with a local file's name or format, if anything.
---@param target lm.Target
---@return string? message
function deliver.check(target)
  if target.to == "-" or paths.is_url(target.to) then
    return ("cannot write to %s; name a file"):format(target.to == "-" and '"-"' or paths.show(target.to))
  end
  return (select(2, deliver.format(target)))
end

--- Writes to an open file such as io.stdout. It stops quietly when the reader of a pipe leaves.
---@param flow lm.Flow
---@param name string Of the format.
---@param file file*
---@param options? lm.WriteOptions
---@return lm.Written
function deliver.stream(flow, name, file, options)
  local _flow <close> = flow
  local format, message = format_named(name)
  if not format then
    error(errors.new(400, message --[[@as string]]))
  end
  local output <close> = write.stream(file, "the output")
  return format.write(flow, output, options or {})
end

--- Has `fill` write a draft, which is discarded if that fails.
---@param draft { commit: function, close: function }
---@param fill fun(): lm.Written
---@return lm.Pending
function deliver.pending(draft, fill)
  local ok, written = xpcall(fill, errors.traced)
  if not ok then
    draft:close()
    error(written, 0)
  end
  local pending = { rows = written.rows, guarded = written.guarded, version = written.version }
  function pending.commit()
    draft:commit()
    draft:close()
  end
  function pending.close()
    draft:close()
  end
  return setmetatable(pending, Pending)
end

--- Writes everything beside the target, which stays as it is until the result is committed.
---@param flow lm.Flow
---@param target lm.Target
---@param draft? lm.Output Default: that of a local file.
---@return lm.Pending
function deliver.prepare(flow, target, draft)
  local _flow <close> = flow
  local format, message = deliver.format(target)
  if not format then
    error(errors.new(400, message --[[@as string]]))
  end
  draft = draft or write.draft(system.real_path(target.to) or target.to, paths.show(target.to))
  return deliver.pending(draft, function()
    local written = format.write(flow, draft, { verbatim = target.verbatim, title = target.title })
    written.version = draft:finish()
    return written
  end)
end

return deliver
