--- The hub's methods that find, explain and settle disagreements.
local Catalog = require "lm.store.catalog"
local collect = require "lm.api.collect"
local field = require "lm.manifest.field"
local shared = require "lm.api.options"

---@class lm.Hub
local Hub = require "lm.api.class"

local checked, LINE = shared.checked, shared.LINE
local FILES = { { "files", field.list(field.shape("a path", field.path.fits)), "", required = true } }
local ENCODING = { { "encoding", field.list(field.name, 0), "" } }

--- How an entity's sources overlap, how far they agree, and why their totals differ.
---@param name string
---@return lm.EntityReport
function Hub:report(name)
  local session <close> = self.store:read()
  return require("lm.report.compute")(session, Catalog.load(session), name)
end

--- Fuses files with no manifest, and stores nothing.
---@param files string[]
---@param options table `encoding`, and the fields of lm.FileFusion.
---@return table[] rows
---@return lm.EntityStats stats
function Hub:fuse(files, options)
  local own = { { "match", field.columns, "", required = true }, { "fold", field.fold, "" } }
  local rows
  files, options = checked("fuse", { files = files }, FILES).files, checked("fuse", options, own, ENCODING)
  local sources = require("lm.direct.files").sources(files, options.encoding)
  local stats = require("lm.direct.fuse")(sources, options, self.notify, function(flow)
    rows = collect(flow)
  end)
  return rows, stats
end

--- The text of a manifest that fuses files, with a CHECK comment on all that they leave open.
---@param files string[]
---@param options? { encoding: string[]? }
---@return string
function Hub:init(files, options)
  files, options = checked("init", { files = files }, FILES).files, checked("init", options, ENCODING)
  return require("lm.draft.draft")(files, options.encoding, self.notify)
end

--- One row for each key that has a conflict.
---@param name? string Default: every entity.
---@return table[]
function Hub:conflicts(name)
  return collect(self:listing("conflicts", name))
end

--- The cells in conflict as a flow, largest gap first.
---@param name? string Default: every entity.
---@param asked? lm.CellsQuery
---@return lm.Flow
function Hub:worklist(name, asked)
  asked = checked("cells", asked, { { "columns", field.columns, "" }, { "source", field.name, "" } })
  return self:reading(function(session, catalog)
    return require("lm.conflicts.listing").cells(session, catalog, name, asked)
  end)
end

---@param name? string
---@param asked? lm.CellsQuery
---@return table[]
function Hub:cells(name, asked)
  return collect(self:worklist(name, asked))
end

--- Settles a cell, for as long as its sources say what they say now.
---@param name string
---@param key any A value, or a list of them.
---@param column string
---@param options lm.DecideOptions
---@return lm.Decision
function Hub:decide(name, key, column, options)
  local fields = { { "source", field.name, "" }, { "value", field.value, "" }, { "reason", LINE, "", required = true } }
  options = checked("decide", options, fields, { { "by", LINE, "" } })
  return require("lm.conflicts.deciding").decide(self, name, key, tostring(column), options)
end

--- Takes back a decision.
---@param name string
---@param key any
---@param column string
function Hub:undo(name, key, column)
  require("lm.conflicts.deciding").undo(self, name, key, tostring(column))
end

---@param name? string Default: every entity.
---@return table[]
function Hub:decisions(name)
  return collect(self:listing("decisions", name))
end

--- Takes the decisions in a filled-in worklist, or in an export: all or none.
---@param path string
---@param options? lm.ImportOptions
---@return lm.Imported
function Hub:import_decisions(path, options)
  local import = require "lm.conflicts.import"
  return import.run(self, path, checked("import_decisions", options, import.fields))
end

--- Where each value of a row came from, and why it won, as a flow.
---@param name string
---@param key any
---@return lm.Flow
function Hub:explanation(name, key)
  return self:reading(function(session, catalog)
    return require "lm.conflicts.explain"(session, catalog, name, key)
  end)
end

---@param name string
---@param key any
---@return table[]
function Hub:explain(name, key)
  return collect(self:explanation(name, key))
end
