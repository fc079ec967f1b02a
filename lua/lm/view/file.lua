--- Writes the page, with its data inside, to a file.
local about = require "lm.view.about"
local errors = require "lm.errors"
local lfs = require "lfs"
local page = require "lm.view.page"
local paths = require "lm.paths"
local protect = require "lm.export.protect"
local system = require "lm.core.system"
local window = require "lm.view.window"
local write = require "lm.core.write"

---@class lm.PageOptions: lm.Query
---@field to string
---@field force? boolean Replace a file that is not such a page.

---@class lm.PageWritten
---@field rows integer
---@field total integer How many rows met the filter.
---@field disputed integer How many of those have disagreements...
---@field disputed_kept integer ...and how many of these the page has.

local ROWS = 5000

--- The ids of the rows to keep. If that is not all, the disputed ones come first.
---@param viewing lm.Viewing
---@param options lm.PageOptions
---@param limit integer
---@return string[] ids
---@return lm.PageWritten
local function choose(viewing, options, limit)
  local function find(conditions, most)
    return window.find(viewing, { filter = conditions, sort = options.sort, limit = most })
  end
  local ids, total = find(options.filter, limit)
  local first, disputed = {}, 0
  if window.conflicts(viewing.stored) then
    first, disputed = find(window.narrowed(options.filter, true), limit)
  end
  local counts = { rows = #ids, total = total, disputed = disputed, disputed_kept = #first }
  if #ids < total and #first > 0 then
    local rest = #first < limit and find(window.narrowed(options.filter, false), limit - #first) or {}
    ids = table.move(rest, 1, #rest, #first + 1, first)
  end
  return ids, counts
end

--- As many rows as were asked for, or as fit.
---@param viewing lm.Viewing
---@param options lm.PageOptions
---@param columns lm.StoredColumn[]
---@param limit integer
---@return lm.Window
---@return lm.PageWritten
local function fill(viewing, options, columns, limit)
  local ids, counts = choose(viewing, options, limit)
  local fits, rows = xpcall(window.read, errors.traced, viewing, ids, columns, true)
  if fits then
    return rows, counts
  elseif errors.parts(rows) ~= 413 then
    error(rows, 0)
  end
  return fill(viewing, options, columns, #ids // 2)
end

--- Whether writing there would lose something that cannot be made again.
---@param path string
---@return boolean
local function is_precious(path)
  local file <close> = lfs.attributes(path, "mode") == "file" and io.open(path, "rb") or nil
  return lfs.attributes(path, "mode") == "file" and (not file or file:read(#page.START) ~= page.START)
end

---@param viewing lm.Viewing
---@param options lm.PageOptions
---@return lm.PageWritten
return function(viewing, options)
  local to, node = options.to, viewing.node
  if to == "-" or paths.is_url(to) then
    errors.raise(400, "cannot write a page to %s; name a file", to == "-" and '"-"' or paths.show(to))
  elseif options.offset then
    errors.raise(400, "offset: a page keeps the rows that matter most; choose others with a filter")
  end
  protect(viewing.session.store, viewing.catalog, to)
  if not options.force and is_precious(to) then
    errors.raise(409, "%s exists and is not a page of lm; pass --force to replace it", paths.show(to))
  end
  local columns = window.columns(viewing.stored, options.columns)
  local shown, counts = fill(viewing, options, columns, options.limit or ROWS)
  local data = { about = about.table(viewing, columns), rows = shown.rows, details = shown.details, counts = counts }
  data.made = os.date "!%Y-%m-%d %H:%M UTC"
  -- The figures of the whole table would tell of the rows that a filter leaves out.
  if options.filter then
    data.about.rows, data.about.conflicts, data.filtered = counts.total, nil, true
  elseif node.kind == "entity" and node.state.fingerprint == node.fingerprint then
    data.report = about.report(viewing, columns)
  end
  local draft <close> = write.draft(system.real_path(to) or to, paths.show(to))
  draft:write((page.make(data)))
  draft:commit()
  return counts
end
