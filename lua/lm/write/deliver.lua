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

--- A file that is written but not yet in its place.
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
---@return lm.Format? format
---@return string? message
local function format_for(target)
  if target.to == "-" or paths.is_url(target.to) then
    return nil, ("cannot write to %s; name a file"):format(target.to == "-" and '"-"' or paths.show(target.to))
  elseif target.format then
    return format_named(target.format)
  end
  local format = formats.with_extension(target.to:lower():match "%.(%w+)$")
  if not format then
    local known = table.concat(formats.extensions(), ", .")
    return nil, ("cannot tell the format of %s; end it in one of: .%s"):format(paths.show(target.to), known)
  end
  return format
end

--- What is wrong with a target's name or format, if anything.
---@param target lm.Target
---@return string? message
function deliver.check(target)
  return (select(2, format_for(target)))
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

--- Writes everything beside the target, which stays as it is until the result is committed.
---@param flow lm.Flow
---@param target lm.Target
---@return lm.Pending
function deliver.prepare(flow, target)
  local _flow <close> = flow
  local format, message = format_for(target)
  if not format then
    error(errors.new(400, message --[[@as string]]))
  end
  local draft = write.draft(system.real_path(target.to) or target.to, paths.show(target.to))
  local ok, written = pcall(function()
    local counted = format.write(flow, draft, { verbatim = target.verbatim })
    draft:finish()
    return counted
  end)
  if not ok then
    draft:close()
    error(written, 0)
  end
  local pending = { rows = written.rows, guarded = written.guarded }
  function pending.commit()
    draft:commit()
    draft:close()
  end
  function pending.close()
    draft:close()
  end
  return setmetatable(pending, Pending)
end

return deliver
